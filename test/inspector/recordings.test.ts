/** What the inspector's requests for recordings may touch, and their limits. */
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { component, prefab, protocol, Replicated, room, t, Transform2D } from 'replicore';
import { connect } from 'replicore/client';
import { serve } from 'replicore/node';
import { TestNet } from 'replicore/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { counting, countingRoom, countOf, recordCounting } from '../recordings/counting.js';
import { sample } from '../recordings/format-1/facts.js';
import { open, tape } from '../recordings/rig.js';
import { askHost } from './ask.js';

async function start(rooms, files = {}) {
  const outside = mkdtempSync(join(tmpdir(), 'replicore-replays-'));
  const [root, folder] = [join(outside, 'project'), join(outside, 'project', 'recordings')];
  mkdirSync(folder, { recursive: true });
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  const host = await serve(rooms, { port: 0, inspector: { root } });
  onTestFinished(async () => {
    await host.close();
    rmSync(outside, { recursive: true });
  });
  const ask = (name: string, args = {}) => askHost(host, name, args);
  const at = (name, args = {}) => ask('replays.at', { viewer: 'a', name, ...args });
  const enter = async () => {
    const client = await connect(counting, host.url);
    onTestFinished(() => client.close());
    return client;
  };
  return { host, outside, folder, ask, at, enter };
}

test('only plain files in the recordings folder are listed, read or written', async () => {
  const { outside, folder, ask, at, enter } = await start(countingRoom, { 'notes.txt': '' });
  const other = join(outside, 'other.replay');
  writeFileSync(other, recordCounting());
  symlinkSync(other, join(folder, 'link.replay'));
  mkdirSync(join(folder, 'folder.replay'));
  expect((await ask('recordings.list')).files).toEqual([]);
  for (const name of ['../../other.replay', other, 'link.replay', 'folder.replay', 'notes.txt', 'gone.replay', 7])
    await expect(at(name)).rejects.toThrow('There is no recording');

  rmSync(folder, { recursive: true });
  symlinkSync(outside, folder);
  await expect(at('other.replay')).rejects.toThrow('leads out of the project');
  await expect(ask('recordings.start', { room: (await enter()).roomId })).rejects.toThrow('leads out of the project');
  expect(readdirSync(outside).sort()).toEqual(['other.replay', 'project']);
});

test('16 recordings run at once, each in a file of its own that is whole when the host has closed', async () => {
  const { host, folder, ask, enter } = await start(countingRoom);
  const client = await enter();
  for (let i = 0; i < 16; i++) await ask('recordings.start', { room: client.roomId });
  await expect(ask('recordings.start', { room: client.roomId })).rejects.toThrow('16 recordings are running');
  const [{ tick }] = await ask('rooms.list');
  await expect.poll(() => countOf(client), { timeout: 30_000 }).toBeGreaterThan(tick);
  await host.close();
  const replays = await Promise.all(
    readdirSync(folder).map((name) => open(counting, readFileSync(join(folder, name)))),
  );
  expect(replays.map(({ cutOff }) => cutOff)).toEqual(Array(16).fill(false));
});

test('each page has a replay of its own, and four are open at most', async () => {
  const { ask, at } = await start(countingRoom, { 'a.replay': recordCounting() });
  const countIn = async ({ world, places }) =>
    (await ask('world.entity', { world, entity: places.dots[0][0] })).components.at(-1).fields[0].value;
  const moments = [];
  for (const tick of [0, 10, 20, 30, 99]) moments.push(await at('a.replay', { viewer: `page ${tick}`, tick }));
  expect(await Promise.all(moments.slice(1).map(countIn))).toEqual([10, 20, 30, 42]);
  await expect(countIn(moments[0])).rejects.toThrow('replay:page 0');
  expect(await countIn(await at('a.replay', { viewer: 'page 0' }))).toBe(3);
});

test("another game's recording is refused with what differs", async () => {
  const { at } = await start(countingRoom, { 'a.replay': sample('match').bytes });
  await expect(at('a.replay')).rejects.toThrow('a.replay was made with other definitions: protocol counting is not in');
});

test("a crowd is thinned on the map, and the game's hooks do not run", async () => {
  const materialize = vi.fn();
  const Ant = prefab('Ant', {
    components: [Replicated, Transform2D, component('Legs', { n: t.int() }, { materialize })],
  });
  const hill = protocol({ name: 'hill', prefabs: [Ant] });
  const net = new TestNet(hill);
  for (let x = 0; x < 5000; x++) net.server.world.spawn(Ant).get(Transform2D).position.x = x;
  const { stop } = tape(net.server);
  net.step();
  const { at } = await start({ counting: countingRoom, hill: room(hill, {}, () => {}) }, { 'a.replay': stop() });
  materialize.mockClear();
  const { places } = await at('a.replay');
  expect([places.stride, Math.round(places.dots.length / 100), places.extent]).toEqual([2, 25, [0, 0, 4999, 0]]);
  expect((await at('a.replay', { area: [0.5, -1, 10.5, 1] })).places.dots).toHaveLength(10);
  expect(materialize).not.toHaveBeenCalled();
});
