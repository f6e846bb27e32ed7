import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import type { Page } from 'playwright-core';
import { bind, parseReplicationConfig, room, World } from 'replicore';
import { connect } from 'replicore/client';
import { serve } from 'replicore/node';
import { expect, onTestFinished, test } from 'vitest';
import { Engine, Everything, Health, Switch } from '../assets/sample/components.js';
import { Lamp, makeProject } from '../editor/project.js';
import { PATIENCE, useInspector } from './inspector.js';

const GATE = 'Gate.prefab.jsonc';
const inspect = useInspector();

function handsOn(page: Page) {
  const input = (label: string) => page.getByLabel(label, { exact: true });
  const click = (name: string) => page.getByRole('button', { name, exact: true }).click();
  return {
    page,
    input,
    click,
    pick: (label: string, choice: string) => input(label).selectOption({ label: choice }),
    sees: (label: string, text: string) => expect.poll(() => input(label).innerText(), PATIENCE).toContain(text),
    text: () => input('Text of the file').inputValue(),
    open: (file: string) => page.getByTitle(file, { exact: true }).click(),
    choose: (entity: string) => input('Entities').getByText(entity, { exact: true }).first().click(),
    async type(label: string, text: string) {
      await input(label).fill(text);
      await input(label).press('Enter');
    },
    async save() {
      await click('Save');
      await expect.poll(() => input('State of the file').innerText(), PATIENCE).toBe('Saved');
    },
  };
}

async function start(project = makeProject(), setup = (_server, _assets) => {}) {
  const { game, assets } = await project.load();
  const kind = room(game, { permanent: true }, (server) => setup(server, assets));
  const { page, host, join } = await inspect(kind, { view: 'assets', root: project.root });
  return { ...project, ...handsOn(page), host, join, game };
}

async function spawned(load, name: string) {
  const { game, assets } = await load();
  return new World(game).spawn(assets.prefab(name));
}

test("a prefab's values, components, children and references are edited, and the rest of the file stays", async () => {
  const { input, click, pick, type, open, choose, save, read, load } = await start();
  await open(GATE);
  await type('Health.hp', '75');
  await type('Transform2D.position.y', '2.5');
  await pick('Add a component', 'Lamp');
  await input('Lamp.lit').check();
  await click('Add a child');
  await pick('Add a component', 'Door');
  await choose('lever');
  expect(await input('Switch.target').locator('option').allInnerTexts()).toEqual(['none', '/', 'child']);
  await pick('Switch.target', 'child');
  await choose('child');
  await type('Name', 'wicket');
  await save();
  expect(read(GATE)).toBe(`// A gate with its own lever.
{
  "version": 1,
  "prefab": "Gate",
  "components": { "Replicated": {}, "Transform2D": { "position": { "y": 2.5 } }, "Door": {}, "Health": { "$optional": true, "hp": 75 }, "Lamp": { "lit": true } },
  "children": {
    "lever": { "components": { "Switch": { "target": "wicket" } } },
    "wicket": { "components": { "Door": {} } },
  },
}
`);
  const gate = await spawned(load, 'Gate');
  expect([gate.get(Lamp).lit, gate.children[0].get(Switch).target.name]).toEqual([true, 'wicket']);
});

test('a saved edit reaches a client of the restarted server, and the editor carries on', async () => {
  const setup = ({ world }, assets) => void world.spawn(assets.prefab('Gate'), { with: { Health: {} } });
  const { open, type, save, read, load, root, host, join, game } = await start(makeProject(), setup);
  const healthsOn = (client) => [...client.world.query(Health)].map((one) => one.get(Health).hp);
  const sees = (client, hp: number) => expect.poll(() => healthsOn(client), PATIENCE).toEqual([hp]);
  const first = await join(game);
  await sees(first, 40);
  first.close();
  await open(GATE);
  await type('Health.hp', '75');
  await save();
  await type('Health.hp', '76');

  const port = Number(new URL(host.url).port);
  const next = await load();
  const kind = room(next.game, { permanent: true }, (server) => setup(server, next.assets));
  await host.close();
  const restarted = await serve(kind, { port, inspector: { root } });
  onTestFinished(() => restarted.close());
  const second = await connect(next.game, restarted.url);
  onTestFinished(() => second.close());
  await sees(second, 75);
  await save();
  expect(read(GATE)).toContain('"hp": 76');
});

test('a variant shows what it inherits, and writes only what is changed', async () => {
  const { input, click, pick, type, open, choose, save, text, load } = await start();
  await open('carts/Racer.prefab.json');
  const values = ['Transform2D.position.x', 'Transform2D.position.y', 'Engine.fuel', 'Engine.power'];
  expect(await Promise.all(values.map((label) => input(label).inputValue()))).toEqual(['5', '2', '10', '3']);
  await pick('Engine.upgrade', 'Slow');
  await click('Reset Transform2D');
  await choose('boot');
  await pick('Everything.drops[0][0]', 'Gate');
  await type('Everything.at.z', '7');
  expect(await text()).toContain('"components": { "Engine": { "$prototype": "Fast", "upgrade": "Slow" } },');
  expect(await text()).toContain(
    '{ "extends": "Coffre-doré", "components": { "Everything": { "drops": { "Gate": 3, "Coffre-doré": 1 }, "at": { "z": 7 } } } }',
  );
  await save();
  const racer = await spawned(load, 'Racer');
  expect([racer.get(Engine).fuel, racer.children[0].read(Everything).at]).toEqual([10, { x: 1.5, y: 2, z: 7 }]);
});

test('a problem shows at its field before saving, and the file is written only if that is insisted on', async () => {
  const { page, input, click, type, open, sees, text, read } = await start();
  const old = read(GATE);
  await open(GATE);
  await type('Health.hp', '140');
  await sees('Health', 'Health.hp must be from 0 to 100, but got 140');
  await sees('Problems', 'line 5');
  await click('Save');
  await sees(GATE, 'Not saved: with a problem');
  expect(read(GATE)).toBe(old);
  await click('Save anyway');
  // Not the disk, which is written before the page is ready to save again.
  await sees('State of the file', 'Saved');
  expect(read(GATE)).toBe(old.replace('40', '140'));

  await input('Text of the file').fill(old.replace('"Door": {}', '"Door": {'));
  await sees(GATE, 'The form returns');
  await input('Text of the file').fill(old);
  await sees('Problems', 'No problems');
  await input('Health.hp').fill('41');
  await page.keyboard.press('Control+s');
  await expect.poll(() => read(GATE), PATIENCE).toBe(old.replace('40', '41'));
  await input('Health.hp').fill('400');
  await input('Door.open').check();
  await sees('Problems', 'but got 400');
  expect(await text()).toContain('"open": true');
});

test('the editor follows the disk, unless it would lose an edit', async () => {
  const { click, type, open, sees, text, read, write } = await start();
  const old = read(GATE);
  await open(GATE);
  await expect.poll(text, PATIENCE).toBe(old);
  write(GATE, `// First.\n${old}`);
  await expect.poll(text, PATIENCE).toContain('// First.');
  await type('Health.hp', '41');
  write(GATE, `// Second.\n${old}`);
  await click('Save');
  await sees(GATE, 'has changed on disk');
  expect(read(GATE)).toBe(`// Second.\n${old}`);
  await click('Load it');
  expect(await text()).toBe(read(GATE));
  await click('Undo');
  expect(await text()).toBe(`// First.\n${old.replace('40', '41')}`);
});

test('a config is made from the paths and properties of a bound object', async () => {
  const tank = { hp: 3, label: '', turret: { yaw: 0 } };
  let binding;
  const project = makeProject();
  project.write(
    'Tank.prefab.json',
    '{ "version": 1, "prefab": "Tank", "components": { "Replicated": {}, "Properties": {}, "Health": {} } }',
  );
  const { page, input, click, pick, type, sees, save, read } = await start(project, ({ world }, assets) => {
    binding = bind(world.spawn(assets.prefab('Tank')), tank);
  });
  const offers = (label: string) => input(label).evaluate(({ list }) => [...list.options].map(({ value }) => value));
  await click('New');
  await pick('Kind of file', 'Replication config');
  await input('Folder').fill('../up');
  await type('Name of the new file', 'tank');
  await sees('Files', 'not a path inside');
  await type('Folder', 'configs');
  await click('Add an entry');
  await expect.poll(() => offers('Path of entry 1'), PATIENCE).toEqual(['turret']);
  await type('Path of entry 1', 'turret');
  expect(await offers('Property of entry 1')).toEqual(['yaw']);
  await type('Property of entry 1', 'yaw');
  await input('Angle of entry 1').check();
  await type('Interval of entry 1', '-1');
  await sees('Problems', 'a number from 0 to 10000 for intervalMs');
  await type('Interval of entry 1', '100');
  await click('Add an entry');
  await type('Property of entry 2', 'hp');
  await pick('Field of entry 2', 'Health.hp');
  await click('Add an entry');
  await type('Property of entry 3', 'label');
  await pick('Type of entry 3', 'float');
  await input('Interpolation of entry 3').uncheck();
  await pick('Type of entry 3', 'string');
  expect(existsSync(join(project.root, 'configs'))).toBe(false);
  await save();
  expect(read('configs/tank.replication.json')).toBe(`{
  "version": 1,
  "entries": [
    { "path": "turret", "property": "yaw", "type": "float", "isAngle": true, "intervalMs": 100 },
    { "property": "hp", "field": "Health.hp" },
    { "property": "label", "type": "string" }
  ]
}
`);
  binding.config = parseReplicationConfig(read('configs/tank.replication.json'));
  expect(binding.config.entries).toHaveLength(3);
  await page.getByText('No problems').waitFor();
});

test('names, values and comments are shown as text, whatever they hold', async () => {
  const { page, input, open, choose, sees, text, write } = await start();
  const html = '<img src=x onerror=alert(1)>';
  const children = { [html]: { components: { [html]: {}, View: { asset: html }, constructor: 1 } }, toString: null };
  const content = `// ${html}\n${JSON.stringify({ version: 1, prefab: '<b>', children })}`;
  write('a&lt;b.prefab.json', content);
  await open('a&lt;b.prefab.json');
  await choose('toString');
  await choose(html);
  await sees('Problems', `There is no component "${html}"`);
  expect([await input('View.asset').inputValue(), await text()]).toEqual([html, content]);
  expect(await page.locator('main img, main b').count()).toBe(0);
});

/** A value with each of its parts in turn replaced by one of another kind. */
function* spoilt(value) {
  yield* [null, 5, 'x', [[]], { a: {} }];
  if (typeof value !== 'object' || value === null) return;
  for (const key of Object.keys(value)) {
    for (const part of spoilt(value[key])) yield Object.assign(structuredClone(value), { [key]: part });
  }
}

test('no form breaks on what is typed into its text', { timeout: 180_000 }, async () => {
  const { page, input, open, read, write } = await start();
  const entry = { path: 'a', property: 'b', type: 'float', name: 'n', intervalMs: 1, getter: 'g' };
  write('a.replication.json', JSON.stringify({ version: 1, entries: [entry, { property: 'c', field: 'Health.hp' }] }));
  const deep = [
    '['.repeat(3000) + ']'.repeat(3000),
    `${'{"prefab":"a","children":{"a":'.repeat(300)}1${'}}'.repeat(300)}`,
  ];
  for (const file of [GATE, 'carts/Racer.prefab.json', 'carts/Fast.prototype.json', 'a.replication.json']) {
    await open(file);
    const form = input(file).locator('.details, .config');
    await form.waitFor();
    const texts = [...spoilt(parse(read(file)))].map((value) => JSON.stringify(value));
    await input('Text of the file').evaluate(
      async (area, texts) => {
        for (const text of texts) {
          area.value = text;
          area.dispatchEvent(new Event('input'));
          await new Promise((rendered) => setTimeout(rendered));
        }
      },
      [...texts, ...(file === GATE ? deep : []), read(file)],
    );
    await form.waitFor();
    await page.getByText('No problems').waitFor();
  }
});
