/** What the inspector's requests for recordings may touch, and their limits. */
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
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

const PATIENCE = { timeout: 30_000 };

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
  const read = async (name) => {
    let [all, size] = [Buffer.alloc(0), 1];
    while (all.length < size) {
      const { base64, bytes } = await ask('recordings.read', { name, from: all.length });
      [all, size] = [Buffer.concat([all, Buffer.from(base64, 'base64')]), bytes];
    }
    return all;
  };
  return { outside, folder, ask, at, read, enter };
}

test('only plain files in the recordings folder are listed or read', async () => {
  const { outside, folder, ask, at } = await start(countingRoom, { 'notes.txt': '' });
  const other = join(outside, 'other.replay');
  writeFileSync(other, recordCounting());
  symlinkSync(other, join(folder, 'link.replay'));
  mkdirSync(join(folder, 'folder.replay'));
  expect((await ask('recordings.list')).files).toEqual([]);
  for (const name of [
    '../../other.replay',
    other,
    'link.replay',
    'folder.replay',
    'notes.txt',
    'gone.replay',
    7,
    undefined,
  ])
    await expect(at(name)).rejects.toThrow('There is no recording');

  rmSync(folder, { recursive: true });
  symlinkSync(outside, folder);
  await expect(at('other.replay')).rejects.toThrow('leads out of the project');
  expect((await ask('recordings.list')).folderProblem).toContain('leads out of the project');
});

test('16 recordings run at once and end whole with their room, and no file is written', async () => {
  const { outside, ask, read, enter } = await start(countingRoom);
  const client = await enter();
  const names = [];
  for (let i = 0; i < 16; i++) names.push(await ask('recordings.start', { room: client.roomId }));
  await expect(ask('recordings.start', { room: client.roomId })).rejects.toThrow('16 recordings are running');
  await expect(read(names[0])).rejects.toThrow('not complete yet');
  const [{ tick }] = await ask('rooms.list');
  await expect.poll(() => countOf(client), PATIENCE).toBeGreaterThan(tick);
  await ask('rooms.stop', { room: client.roomId });
  await expect.poll(async () => (await ask('recordings.list')).kept.length, PATIENCE).toBe(16);
  for (const name of names) expect((await open(counting, await read(name))).cutOff).toBe(false);
  expect(readdirSync(outside, { recursive: true })).toEqual(['project', join('project', 'recordings')]);
});

test('when the memory is full a recording ends whole and says so, and discarding makes room', async () => {
  const { ask, at, enter } = await start(countingRoom);
  const room = (await enter()).roomId;
  const { mostBytes } = await ask('recordings.list');
  await expect(ask('recordings.expect', { title: 'a', bytes: mostBytes + 1 })).rejects.toThrow('recordings folder');
  await ask('recordings.expect', { title: 'a', bytes: mostBytes - 9 });
  await expect(ask('recordings.expect', { title: 'b', bytes: 10 })).rejects.toThrow('no room for b');
  const name = await ask('recordings.start', { room });
  await expect.poll(async () => (await ask('recordings.list')).kept.length, PATIENCE).toBe(1);
  expect((await ask('recordings.list')).problem).toMatch(/256 MiB .* ends here/);
  await expect(ask('recordings.start', { room })).rejects.toThrow('Download and discard one first');
  const { cutOff, world } = await at(name);
  expect(cutOff).toBe(false);

  await ask('recordings.discard', { name });
  await expect(ask('world.rows', { world, tree: 'nodes' })).rejects.toThrow(world);
  await expect(at(name)).rejects.toThrow('It was discarded');
  await ask('recordings.start', { room });
});

test('a file from the browser comes and goes in pieces, and one of the wrong size is dropped', async () => {
  const { ask, at, read } = await start(countingRoom);
  const bytes = randomBytes(2 ** 21 + 5);
  const append = (name, piece) => ask('recordings.append', { name, base64: piece.toString('base64') });
  const { name, pieceBytes } = await ask('recordings.expect', { title: 'noise.replay', bytes: bytes.length });
  for (let from = 0; from < bytes.length; from += pieceBytes)
    await append(name, bytes.subarray(from, from + pieceBytes));
  expect((await read(name)).equals(bytes)).toBe(true);
  await expect(at(name)).rejects.toThrow('noise.replay does not start with');

  const short = await ask('recordings.expect', { title: 'b', bytes: 3 });
  await expect(append(short.name, bytes.subarray(0, 4))).rejects.toThrow('does not have the 3 bytes');
  expect((await ask('recordings.list')).keptBytes).toBe(bytes.length);
  await expect(ask('recordings.expect', { title: 'b', bytes: 0 })).rejects.toThrow('b is empty');
  for (let i = 1; i < 64; i++) await ask('recordings.expect', { title: 'b', bytes: 1 });
  await expect(ask('recordings.expect', { title: 'b', bytes: 1 })).rejects.toThrow('64 recordings at most');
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
