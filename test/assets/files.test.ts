import { mkdirSync, mkdtempSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'jsonc-parser';
import { map, prefab, protocol, Replicated, Transform2D } from 'replicore';
import { loadAssets, readAssetFiles } from 'replicore/assets';
import { expect, onTestFinished, test } from 'vitest';
import { expectError, start } from '../world/net.js';
import { FOLDER, hashOf, SAMPLE } from './rig.js';
import * as definitions from './sample/components.js';

const { Coin, Door, Engine, Everything, Health, Switch } = definitions;
const assets = loadAssets(SAMPLE, definitions);
const HASH = hashOf(SAMPLE);

test('files of version 1 give these values, on a client too', () => {
  const { world, joined } = start(protocol({ name: 'sample', ...assets }));
  world.load(assets.map('yard'));
  const { id } = world.spawn(assets.prefab('Racer', Engine));
  for (const side of [world, joined().world]) {
    const racer = side.byId(id)!;
    expect(racer.read(Transform2D)!.position).toEqual({ x: 5, y: 2 });
    const fast = assets.prototype('Fast', Engine);
    expect(racer.get(Engine)!.model).toBe(fast);
    expect(side.findPrototype(fast)).toEqual({ fuel: 10, model: null, power: 3, upgrade: fast });
    const { drops, levels, tags, ...rest } = racer.child('boot')!.read(Everything)!;
    expect([[...drops], [...levels], [...tags]]).toEqual([
      [
        [Coin, 3],
        [assets.prefab('Coffre-doré'), 1],
      ],
      [[2, 'two']],
      ['a', 'b'],
    ]);
    expect(rest).toEqual({
      label: '宝箱',
      mood: 'angry',
      flags: { wet: false, hot: true },
      tint: { r: 1, g: 0, b: 0.2, a: 1 },
      at: { x: 1.5, y: 2, z: -3 },
      seed: Uint8Array.of(1, 2, 3),
      pair: [
        { a: 1, b: 0.25 },
        { a: 7, b: 0 },
      ],
      order: { type: 'go', value: { x: 4, y: 0 } },
      spare: null,
      notes: { by: ['me'] },
    });
    const [north, south, cart] = ['north', 'süd', 'cart'].map((name) => side.query().find((one) => one.name === name)!);
    const { target, also } = north.child('lever')!.read(Switch)!;
    expect([target, ...also].map((one) => one?.id)).toEqual([north.id, south.id, cart.id]);
    expect([north.get(Health)?.hp, south.has(Health), south.get(Door)!.open]).toEqual([40, false, true]);
    expect([cart.get(Engine)!.fuel, side.findPrototype(cart.get(Engine)!.model)!.power]).toEqual([2, 3]);
  }
});

test('M1: files and the same definitions in code have one hash', () => {
  const Slow = Engine.with({ fuel: 10, upgrade: 'Fast' }).named('Slow');
  const Fast = Slow.with({ power: 3 }).named('Fast');
  const Gate = prefab('Gate', {
    components: [Replicated, Transform2D, Door, Health.with({ hp: 40 }).optional()],
    children: { lever: { components: [Switch.with({ target: '..' })] } },
  });
  const Cart = prefab('Cart', {
    components: [Replicated, Transform2D.with({ position: { x: 1, y: 2 } }), Slow],
    ownerWrites: [Transform2D],
    display: { owner: 'interpolated' },
    rewind: true,
    onOwnerLeave: 'keep',
  });
  const yard = map('yard', {
    entities: {
      north: {
        prefab: Gate,
        with: { Transform2D: { position: { y: 12.5 } }, Health: {} },
        children: { lever: { with: { Switch: { also: ['süd', 'cart'] } } } },
      },
      süd: { prefab: Gate, with: { Door: { open: true } } },
      cart: { prefab: Cart, with: { Engine: Fast.with({ fuel: 2 }) }, children: { tip: { prefab: Coin } } },
    },
  });
  const files = Object.entries(SAMPLE).filter(([name]) => !/^(Chest|Racer)/.test(name));
  expect(protocol({ name: 'sample', prefabs: [], prototypes: [Fast], maps: [yard] }).hash).toBe(hashOf(new Map(files)));
  expect(hashOf(new Map(files))).not.toBe(HASH);
});

const utf16 = (text: string) => Buffer.from(text, 'utf16le');

test.for<[string, (text: string) => unknown]>([
  ['a BOM', (text) => Buffer.from(`\ufeff${text}`)],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['UTF-16 with a BOM', (text) => utf16(`\ufeff${text}`)],
  ['big-endian UTF-16 without one', (text) => utf16(text).swap16()],
  ['trailing commas', (text) => text.replace(/(["\d\]e]) }/g, '$1, }')],
  ['comments', (text) => text.replaceAll('": ', '": /* é */ ').replaceAll('\n', ' // note\n')],
  [
    'escapes',
    (text) => text.replace(/[^ -~\n]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`),
  ],
  ['accents apart from their letters', (text) => text.normalize('NFD')],
  ['one line', (text) => JSON.stringify(parse(text))],
  ['an ArrayBuffer', (text) => new TextEncoder().encode(text).buffer],
  ['parsed JSON', (text) => parse(text)],
  ['a module of a bundler', (text) => ({ default: text })],
])('files with %s give the same hash', ([, change]) => {
  const changed = Object.entries(SAMPLE).map(([name, text]) => [name, change(text)] as const);
  expect(hashOf(new Map(changed))).toBe(HASH);
});

test('the names and the order of files do not change the hash', () => {
  expect(hashOf(Object.fromEntries(Object.values(SAMPLE).map((text, i) => [`${99 - i}`, text])))).toBe(HASH);
});

test('an entity named __proto__ is an entity like any other', () => {
  const text = '{ "version": 1, "map": "m", "entities": { "__proto__": { "prefab": "Coin" } } }';
  const loaded = loadAssets({ text }, definitions);
  const { world } = start(protocol({ name: 'proto', ...loaded }));
  expect(world.load(loaded.map('m')).find('__proto__')!.prefab).toBe(Coin);
});

test('asking for an asset that is not as the code expects says so', () => {
  expectError(() => assets.prefab('Gait'), 'NOT_FOUND', 'no prefab "Gait"');
  expectError(() => assets.map('Yard'), 'NOT_FOUND', 'Did you mean "yard"?');
  expectError(() => assets.prefab('Gate', Engine), 'NOT_FOUND', 'Gate has no Engine');
  expectError(() => assets.prefab('Gate', Health), 'NOT_FOUND', 'Health.optional()');
  expectError(() => assets.prototype('Fast', Door), 'NOT_FOUND', 'of Engine, and not of Door');
  expectError(() => loadAssets({ a: () => '' }), 'BAD_ARGUMENT', 'eager: true');
  expectError(() => loadAssets(readAssetFiles(FOLDER) as never), 'BAD_ARGUMENT', 'a promise');
  expectError(() => loadAssets({}, [undefined]), 'BAD_ARGUMENT', 'Check its import');
});

function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), 'replicore assets é-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test('a folder is read with those below it, less hidden files and what is no asset', async () => {
  const folder = scratch();
  mkdirSync(join(folder, 'deep'));
  for (const [name, text] of Object.entries(SAMPLE)) writeFileSync(join(folder, 'deep', name.toUpperCase()), text);
  for (const name of ['._a.prefab.json', 'atlas.json', 'a.prefab.json~']) writeFileSync(join(folder, name), '\0');
  symlinkSync(folder, join(folder, 'deep', 'loop'));
  symlinkSync(join(folder, 'gone'), join(folder, 'broken'));
  expect(hashOf(await readAssetFiles(pathToFileURL(folder), join(folder, 'deep')))).toBe(HASH);
});

test('all that cannot be read is named at once, and a file past the limit is not read', async () => {
  const [folder, empty] = [scratch(), scratch()];
  writeFileSync(join(folder, 'big.map.json'), '');
  truncateSync(join(folder, 'big.map.json'), 2 ** 26 + 1);
  const messages = ['the limit is 64 MiB', 'has no file that ends in', 'no such file'];
  await expect(readAssetFiles(folder, empty, join(empty, 'gone'))).rejects.toMatchObject({
    code: 'BAD_FILE',
    problems: messages.map((message) => ({ message: expect.stringContaining(message) })),
  });
});

test('files are fetched from a server', async () => {
  const server = createServer(({ url }, response) => {
    const text = SAMPLE[url!.slice(1)];
    response.writeHead(text ? 200 : 404).end(utf16(text ?? ''));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  const base = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  expect(hashOf(await readAssetFiles(...Object.keys(SAMPLE).map((name) => new URL(name, base))))).toBe(HASH);
  await expect(readAssetFiles(`${base}gone`)).rejects.toThrow('status 404');
});

test("a variant's child can change the child that it inherits", () => {
  const variant = (children: object) => ({
    ...SAMPLE,
    variant: { version: 1, prefab: 'Big', extends: 'Racer', children },
  });
  const boot = { inherit: true, components: { Everything: { at: { y: 9 } } } };
  const loaded = loadAssets(variant({ boot }), definitions);
  const child = start(protocol({ name: 'big', ...loaded }))
    .world.spawn(loaded.prefab('Big'))
    .child('boot')!;
  expect(child.prefab).toBe(loaded.prefab('Coffre-doré'));
  expect(child.read(Everything)).toMatchObject({ mood: 'angry', at: { x: 1.5, y: 9, z: -3 } });
  expect(() => loadAssets(variant({ trunk: boot }), definitions)).toThrow('no base has a child of that name');
});
