import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { bind, room } from 'replicore';
import { serve } from 'replicore/node';
import { BoxGeometry, Group, Mesh, MeshStandardMaterial } from 'three';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Project, revisionOf } from '../../src/inspector/editor/project.js';
import { OF_MEANING, OF_SHAPE, OF_SYNTAX } from '../assets/mistakes.js';
import { edited, FOLDER, problemsOf } from '../assets/rig.js';
import { replicore } from '../cli/run.js';
import { askHost } from '../inspector/ask.js';
import { makeProject } from './project.js';

const GATE = 'Gate.prefab.jsonc';
const CART = 'carts/Cart.prefab.json';

async function start(project = makeProject(), setup = (_server, _assets) => {}, root = project.root) {
  const { game, assets } = await project.load();
  const kind = room(game, { permanent: true }, (server) => setup(server, assets));
  const host = await serve(kind, { port: 0, inspector: { root } });
  onTestFinished(() => host.close());
  const ask = (name: string, args = {}) => askHost(host, `editor.${name}`, args);
  const change = async (file: string, from: string, to: string, more = {}) => {
    const { text, revision } = await ask('read', { file });
    expect(text).toContain(from);
    return ask('save', { file, revision, text: text.replace(from, to), ...more });
  };
  return { ...project, ask, change };
}

const everything = (folder: string) => fs.readdirSync(folder, { recursive: true }).sort();

test('it lists asset files and configs, and nothing hidden, installed, built or linked', async () => {
  const { ask, write, root, outside } = await start();
  for (const folder of ['.git', 'node_modules/x', 'dist', '..']) write(`${folder}/A.prefab.json`, '{}');
  for (const file of ['package.json', '.#Gate.prefab.json', 'ui/tank.replication.jsonc']) write(file, '{}');
  fs.symlinkSync(outside, join(root, 'up'));
  expect((await ask('list')).files.map(({ file }) => file)).toEqual([
    'Chest.prefab.json',
    GATE,
    CART,
    'carts/Fast.prototype.json',
    'carts/Racer.prefab.json',
    'carts/Slow.prototype.json',
    'ui/tank.replication.jsonc',
    'yard.map.json',
  ]);
});

describe('checking', () => {
  test('a text that is not saved has the problems that loading it would have', async () => {
    const { ask } = await start();
    const paths = (await ask('list')).files.map(({ file }) => file);
    const brief = ({ file, line, column, message }) => [basename(file), line, column, message.replace('carts/', '')];
    for (const [name, from, to] of [...OF_SHAPE, ...OF_MEANING, ...OF_SYNTAX]) {
      const files = edited(name, from, to);
      const { problems } = await ask('check', { file: paths.find((path) => path.endsWith(name)), text: files[name] });
      expect(problems).not.toEqual([]);
      expect(problems.map(brief).sort()).toEqual(problemsOf(files).map(brief).sort());
    }
  });

  test('replicore check and the editor find the same in a config', async () => {
    const { ask, write, root } = await start();
    const text = `{ "version": 1, "entries": [
      { "property": "a", "field": "Health.hpp" },
      { "property": "b", "field": "Health.hp", "type": "float" },
      { "property": "c", "field": "Door.open", "isAngle": true },
      { "property": "d", "field": "Engine.fuel" }] }`;
    const { problems } = await ask('check', { file: 'a.replication.json', text });
    expect(problems.map(({ line, message }) => `${line} ${message}`)).toEqual([
      expect.stringMatching(/^2 .* no "Health.hpp" to bind. Did you mean "Health.hp"/),
      expect.stringMatching(/^3 .* Health.hp is int/),
      expect.stringMatching(/^4 .* has isAngle, but the type bool/),
    ]);
    write('a.replication.json', text);
    const { code, err } = await replicore('check', join(FOLDER, '../components.ts'), root);
    expect(code).toBe(1);
    expect(err).toContain('Found 3 problems.');
    for (const { line, column, message } of problems) expect(err).toContain(`:${line}:${column}: error: ${message}`);
  });

  test.each([
    [
      'carts/Racer.prefab.json',
      '"Racer"',
      '"Runner"',
      'The game calls assets.prefab("Racer", Engine). The files have no',
    ],
    [CART, '"interpolated"', '"predicted"', 'The protocol sample has no simulation for Cart'],
  ])("it finds what the game's code would refuse in %s", async (file, from, to, message) => {
    const { change, write } = await start();
    write('unrelated.replication.json', '{');
    expect(await change(file, from, to)).toMatchObject({
      outcome: 'refused',
      problems: [{ message: expect.stringContaining(message) }],
    });
  });

  test('it offers a component that no prefab uses yet, and leaves out what a file may not set', async () => {
    const { ask, read } = await start();
    const { catalog } = await ask('check', { file: GATE, text: read(GATE) });
    const fieldsOf = (name) => catalog.components.find((one) => one.name === name).fields.map((field) => field.name);
    expect([fieldsOf('Lamp'), fieldsOf('Door')]).toEqual([['lit'], ['open']]);
    expect(catalog.prefabs).toEqual(['Cart', 'Coffre-doré', 'Coin', 'Gate', 'Racer']);
  });

  test('what the game loaded from outside the root may be named', async () => {
    const project = makeProject();
    const { ask, read } = await start(project, undefined, join(project.root, 'carts'));
    expect((await ask('check', { file: 'Cart.prefab.json', text: read(CART) })).problems).toEqual([]);
  });

  test('a large map is checked only to save', async () => {
    const project = makeProject();
    project.write('yard.map.json', project.read('yard.map.json') + ' '.repeat(300_000));
    const { ask, read, change } = await start(project);
    const text = read(GATE).replace('"lever"', '"handle"');
    expect(await ask('check', { file: GATE, text })).toMatchObject({ problems: [], skipsMaps: true });
    expect((await change(GATE, '"lever"', '"handle"')).problems[0].file).toBe('yard.map.json');
  });
});

describe('saving', () => {
  const utf16 = (text: string) => Buffer.from(text, 'utf16le');
  const crlf = (text: string) => text.replaceAll('\n', '\r\n');
  test.each([
    ['UTF-8', (text) => Buffer.from(text)],
    ['a BOM and CRLF', (text) => Buffer.from(`\ufeff${crlf(text)}`)],
    ['CR', (text) => Buffer.from(text.replaceAll('\n', '\r'))],
    ['mixed line ends', (text) => Buffer.from(text.replace('1,\n', '1,\r\n').replace('} },\n', '} },\r\n'))],
    ['UTF-16LE', (text) => utf16(`\ufeff${crlf(text)}`)],
    ['UTF-16BE with no BOM', (text) => utf16(text).swap16()],
  ])('a file in %s changes only where it was edited', async (_name, encode) => {
    const { root, read, write, change } = await start();
    const text = `// Clé 🗝\n${read(GATE)}`;
    write(GATE, encode(text));
    fs.chmodSync(join(root, GATE), 0o640);
    if (process.geteuid?.() === 0) fs.chownSync(join(root, GATE), 1234, 1234);
    const { mode, uid, gid } = fs.statSync(join(root, GATE));
    const before = everything(root);
    const expected = encode(text.replace('40', '55'));
    expect(await change(GATE, '40', '55')).toEqual({ outcome: 'saved', revision: revisionOf(expected) });
    expect(fs.readFileSync(join(root, GATE))).toEqual(expected);
    expect(fs.statSync(join(root, GATE))).toMatchObject({ mode, uid, gid });
    expect(everything(root)).toEqual(before);
  });

  test('lines keep their mixed endings when one is added', async () => {
    const { read, write, change } = await start();
    const text = read(GATE).replace('"Gate",\n', '"Gate",\r\n');
    write(GATE, text);
    await change(GATE, '// A gate', '// More.\n// A gate');
    expect(read(GATE)).toBe(`// More.\n${text}`);
  });

  test('the old file is replaced whole, so one who is reading it gets all of it', async () => {
    const { root, read, change } = await start();
    const [old, reader] = [read(GATE), fs.openSync(join(root, GATE), 'r')];
    await change(GATE, '40', '5');
    expect(fs.readFileSync(reader, 'utf8')).toBe(old);
    fs.closeSync(reader);
  });

  test('a file with a problem is written only when that is asked for', async () => {
    const { read, change } = await start();
    const old = read(GATE);
    expect(await change(GATE, '40', '140')).toMatchObject({ outcome: 'refused', problems: [{ file: GATE, line: 5 }] });
    expect(read(GATE)).toBe(old);
    expect((await change(GATE, '40', '140', { despiteProblems: true })).outcome).toBe('saved');
    expect(read(GATE)).toContain('140');
  });

  test('a problem that another file had already does not stand in the way', async () => {
    const { write, change } = await start();
    write('Broken.prefab.json', '{ "version": 1, "prefab": "Broken", "extends": "Nothing" }');
    expect((await change(GATE, '40', '41')).outcome).toBe('saved');
    expect((await change(GATE, '"Gate"', '"Portal"')).outcome).toBe('refused');
  });

  test('a file that changed, went or came meanwhile is left alone', async () => {
    const { ask, root, read, write } = await start();
    const { text, revision } = await ask('read', { file: GATE });
    const saving = { file: GATE, text: text.replace('40', '41'), revision, despiteProblems: true };
    write(GATE, `// Theirs.\n${text}`);
    expect(await ask('save', saving)).toEqual({ outcome: 'changed' });
    expect(await ask('save', { ...saving, revision: null })).toEqual({ outcome: 'changed' });
    // As when it changes while the text is being checked.
    expect(new Project(root).write(GATE, Buffer.from('{}'), revision)).toBe(false);
    expect(read(GATE)).toBe(`// Theirs.\n${text}`);
    fs.rmSync(join(root, GATE));
    expect(await ask('save', saving)).toEqual({ outcome: 'changed' });
    expect(fs.readdirSync(root).sort()).toEqual(['Chest.prefab.json', 'carts', 'yard.map.json']);
  });

  test('of two saves at once, one wins', async () => {
    const { ask, read } = await start();
    const { text, revision } = await ask('read', { file: GATE });
    const texts = ['41', '42'].map((hp) => text.replace('40', hp));
    const outcomes = await Promise.all(
      texts.map(async (text) => (await ask('save', { file: GATE, text, revision })).outcome),
    );
    expect(outcomes.toSorted()).toEqual(['changed', 'saved']);
    expect(read(GATE)).toBe(texts[outcomes.indexOf('saved')]);
  });

  test('a read-only file, a text that is too long and wrong arguments are refused', async () => {
    const { ask, root, read, change } = await start();
    const old = read(GATE);
    await expect(change(GATE, '40', `40${' '.repeat(2 ** 21)}`)).rejects.toThrow('at most 2 MiB');
    await expect(change(GATE, 'A gate', '\ud83d')).rejects.toThrow('half of a character');
    await expect(ask('save', { file: GATE, text: old })).rejects.toThrow('needs text for the revision');
    await expect(ask('read', { file: [GATE] })).rejects.toThrow("needs text for a file's name");
    fs.chmodSync(join(root, GATE), 0o444);
    await expect(change(GATE, '40', '41')).rejects.toThrow('is read-only');
    expect(read(GATE)).toBe(old);
  });

  test('nothing but an asset file inside the project is read or written', async () => {
    const { ask, root, outside, read, write } = await start();
    for (const file of ['package.json', '../Out.prefab.json', 'node_modules/x/A.prefab.json']) write(file, '{}');
    fs.symlinkSync(outside, join(root, 'up'));
    fs.symlinkSync('../Out.prefab.json', join(root, 'Out.prefab.json'));
    fs.symlinkSync('../Absent.prefab.json', join(root, 'Dangling.prefab.json'));
    fs.symlinkSync('package.json', join(root, 'Package.prefab.json'));
    fs.symlinkSync('node_modules', join(root, 'modules'));
    const before = [fs.readdirSync(outside), fs.readdirSync(root)];
    const names = [
      ...[
        'package.json',
        'tsconfig.json',
        'A.prefab.json.js',
        'A.prefab.json/',
        'A.prefab.json\0.js',
        '',
        '.prefab.json',
      ],
      ...['../Out.prefab.json', 'carts/../../New.prefab.json', '..\\New.prefab.json', join(outside, 'New.prefab.json')],
      ...['C:/New.prefab.json', 'package.json:A.prefab.json', 'package.json/A.prefab.json', '.git/A.prefab.json'],
      ...['node_modules/x/A.prefab.json', 'Node_Modules/A.prefab.json', 'modules/x/A.prefab.json'],
      ...[
        'up/New.prefab.json',
        'up/new/New.prefab.json',
        'Out.prefab.json',
        'Dangling.prefab.json',
        'Package.prefab.json',
      ],
    ];
    for (const file of names) {
      await expect(ask('read', { file }), file).rejects.toThrow('The editor does not touch');
      await expect(ask('check', { file, text: '' }), file).rejects.toThrow('The editor does not touch');
      for (const revision of [null, revisionOf(Buffer.from('{}'))]) {
        const saving = ask('save', { file, text: '[]', revision, despiteProblems: true });
        await expect(saving, file).rejects.toThrow('The editor does not touch');
      }
    }
    expect([fs.readdirSync(outside), fs.readdirSync(root)]).toEqual(before);
    expect(['package.json', '../Out.prefab.json', 'node_modules/x/A.prefab.json'].map(read)).toEqual([
      '{}',
      '{}',
      '{}',
    ]);
  });
});

test('the paths and properties of bound objects are found, with their types', async () => {
  class Tank {
    hp = 3;
    turret = { yaw: 0, aim: { x: 0, y: 0 } };
    self = this;
    get broken() {
      throw new Error('Not yet.');
    }
    lock() {}
  }
  const { ask } = await start(undefined, ({ world }, assets) => {
    const lamp = Object.assign(new Mesh(new BoxGeometry(), new MeshStandardMaterial()), { name: 'lamp' });
    bind(world.spawn(assets.prefab('Gate')), new Tank());
    bind(world.spawn(assets.prefab('Cart')), new Group().add(Object.assign(new Group(), { name: 'mast' }).add(lamp)));
  });
  const [tank, model] = await ask('objects');
  expect(tank).toMatchObject({
    name: 'Tank of Gate',
    parts: [
      { path: '', properties: [{ name: 'hp', type: 'float' }], methods: ['lock'] },
      {
        path: 'turret',
        properties: [{ name: 'yaw' }, { name: 'aim', type: 'vec2' }, { name: 'aim.x' }, { name: 'aim.y' }],
      },
    ],
  });
  expect(model.parts.map(({ path }) => path)).toEqual(['', 'mast', 'mast/lamp']);
  expect(Object.fromEntries(model.parts[2].properties.map(({ name, type }) => [name, type]))).toMatchObject({
    visible: 'bool',
    position: 'vec3',
    quaternion: 'quat',
    'rotation.y': 'float',
    'material.color': 'color',
  });
});
