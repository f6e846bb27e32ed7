/** JSON peers of a cluster. */
import { room } from 'replicore';
import { expect, test } from 'vitest';
import { until } from '../hosts/loopback.js';
import { game, setUp } from '../json/game.js';
import { joinedPeer, Peer } from '../json/peer.js';
import { brokerOf, member } from './real-rig.js';

test('a peer is sent on to the server that has its room', async () => {
  const broker = await brokerOf();
  const [a, b] = await Promise.all([0, 1].map(() => member(broker, room(game, {}, setUp))));
  const { id } = await a.rooms.create('json', { private: true });
  const { code, reason } = await new Peer(b.url, `&id=${id}`).closed;
  expect(code).toBe(4307);
  expect((await joinedPeer(reason.replace(/\/$/, ''), {}, `&id=${id}&hops=1`)).welcome.roomId).toBe(id);
});

test('peers of two servers share a world without its secrets, and one resumes elsewhere when its server drains', async () => {
  const broker = await brokerOf();
  // A press that comes late runs with the slot of a later input, which must not have run out by then.
  const limits = { inputRepeatMs: 60_000 };
  const shared = () => member(broker, room(game, { permanent: true, reconnectMs: 60_000 }, setUp), {}, { limits });
  const [a, b] = await Promise.all([shared(), shared()]);
  const [ada, bob] = [await joinedPeer(a.url), await joinedPeer(b.url)];
  const { identity, roomId, resumeToken } = ada.welcome;
  const pocketSeenBy = ({ model }: Peer) =>
    [...model.entities.values()].find(({ owner }) => owner === identity)?.components.Pocket;
  await until(() => pocketSeenBy(ada) !== undefined && pocketSeenBy(bob) !== undefined);
  ada.send({ type: 'input', simulation: 'Hero', input: { fire: true, slot: 1 } });
  await until(() => pocketSeenBy(bob).shots.length === 1);
  expect([pocketSeenBy(ada).secret, pocketSeenBy(bob).secret]).toEqual([`secret of ${identity}`, '']);

  const drained = a.drain(30_000);
  expect((await ada.closed).code).not.toBe(4000);
  const again = await joinedPeer(b.url, { resume: resumeToken }, `&id=${roomId}`);
  expect(again.welcome.identity).toBe(identity);
  await drained;
  await until(() => pocketSeenBy(again) !== undefined);
  again.send({ type: 'input', simulation: 'Hero', input: { fire: true, slot: 2 } });
  await until(() => pocketSeenBy(bob).shots.length === 2);
  expect([pocketSeenBy(bob).shots, a.errors, b.errors]).toEqual([[1, 2], [], []]);
});
