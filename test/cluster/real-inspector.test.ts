/** The inspector of one server of a cluster. */
import { expect, test } from 'vitest';
import { askHost } from '../inspector/ask.js';
import { arena, game, post } from '../inspector/game.js';
import { brokerOf, client, member } from './real-rig.js';

const PATIENCE = { timeout: 40_000, interval: 100 };

test('the map names the server of each cell, and ticks and bytes are measured', async () => {
  const broker = await brokerOf();
  const place = (container: string) => (container.startsWith('cell:-') ? 'west' : 'east');
  const start = (name: string) => {
    const { def } = arena({}, (server) => [-55, -5, 55].map((x) => post(server, x)));
    return member(broker, def, { name, place }, { inspector: true });
  };
  const east = await start('east');
  await start('west');
  const { identity: connection } = await client(east.url, { join: {} }, game);
  const [{ id: room, isShared }] = await askHost(east, 'rooms.list');
  const ask = (name: string) => askHost(east, name, { room, connection });
  const owners = async () => Object.fromEntries((await ask('map.get')).tiles.map(({ x, server }) => [x, server]));
  expect(isShared).toBe(true);
  await expect.poll(owners, PATIENCE).toMatchObject({ '-6': 'west', '-1': 'west', 0: 'east', 5: 'east' });
  expect((await ask('map.get')).cluster.servers).toMatchObject([
    { name: 'east', isThis: true },
    { name: 'west', isThis: false },
  ]);
  await expect.poll(async () => (await ask('twin.bytes')).series.length, PATIENCE).toBeGreaterThan(0);
  await expect.poll(async () => (await ask('load.get')).tick?.meanMs ?? 0, PATIENCE).toBeGreaterThan(0);
});
