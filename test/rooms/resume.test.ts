import { expect, test } from 'vitest';
import { hosted, joined, until } from '../hosts/loopback.js';
import { failure } from '../sessions/game.js';
import { rawSocket, watched } from './rig.js';

async function dropped(reconnectMs: number) {
  const log: string[] = [];
  const kind = watched({ capacity: 1, reconnectMs, authenticate: () => log.push('authenticate') }, (server) =>
    server.onDrop(() => log.push('drop')),
  );
  const host = await hosted(kind.def);
  const { socket, client, join } = await rawSocket(host.url);
  await join();
  const resume = client.resumeToken!;
  socket.terminate();
  await until(() => log.includes('drop'));
  return { ...kind, host, log, resume };
}

test('a dropped player keeps its seat and its room, and resumes past a lock and a drain', async () => {
  const { host, made, disposed, log, resume } = await dropped(600_000);
  const [{ id, tick }] = made;
  await until(() => made[0].tick > tick + 3);
  await expect(joined(host.url, { id })).rejects.toEqual(failure('CONNECTION_FAILURE', 'full'));
  made[0].lock();
  const drained = host.drain(600_000);
  log.length = 0;
  await expect(joined(host.url, { resume: `${id}.${'0'.repeat(32)}` })).rejects.toEqual(failure('CONNECTION_FAILURE'));
  const page = await joined(host.url, { resume });
  expect([page.identity, page.roomId, log, disposed]).toEqual([1, id, [], []]);
  page.close();
  await drained;
  expect(disposed).toHaveLength(1);
});

test('its room ends when its time is up, and its token then makes no new one', async () => {
  const { host, made, disposed, resume } = await dropped(50);
  await until(() => disposed.length === 1);
  await expect(joined(host.url, { resume })).rejects.toEqual(failure('CONNECTION_FAILURE', 'may have ended'));
  expect(made).toHaveLength(1);
});

test('claiming a resume in the address passes no lock and no authentication', async () => {
  const { def } = watched({ authenticate: (token) => token });
  const { url, rooms } = await hosted(def);
  const { id } = await rooms.create(def, { locked: true });
  await expect(joined(`${url}?resume=1`, { id })).rejects.toEqual(failure('CONNECTION_FAILURE', 'not authenticated'));
  await expect(joined(`${url}?resume=1`, { id, token: 'ada' })).rejects.toEqual(
    failure('CONNECTION_FAILURE', 'locked'),
  );
});

test('garbage on a socket that resumed ends the session for good', async () => {
  const { host, made, disposed, resume } = await dropped(600_000);
  const { socket, join } = await rawSocket(`${host.url}?id=${made[0].id}`, {}, resume);
  await join();
  socket.send('text');
  await until(() => disposed.length === 1);
  expect([made[0].connections, await host.rooms.list()]).toEqual([[], []]);
});
