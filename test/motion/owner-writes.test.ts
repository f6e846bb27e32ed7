import { component, prefab, protocol, Replicated, t, Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { expectError, start } from '../world/net.js';
import { drawnX, frames, held, LANES, xOf } from './game.js';

const Look = component('Look', {
  hat: t.string({ ownerWrites: true }),
  badges: t.list(t.int(), { ownerWrites: true }),
  friend: t.ref({ ownerWrites: true }),
  gold: t.int(),
});
const Avatar = prefab('Avatar', { components: [Replicated, Transform2D, Look], ownerWrites: [Transform2D] });
const game = protocol({ name: 'party', prefabs: [Avatar] });

function party(link: object = { latencyMs: 75 }) {
  const rig = start(game, { link });
  const [owner, other] = [rig.join(), rig.join()];
  const connection = rig.net.connectionOf(owner);
  const avatar = rig.world.spawn(Avatar, { owner: connection });
  rig.net.step(60);
  return { ...rig, owner, other, connection, avatar, mine: held(owner, avatar), theirs: held(other, avatar) };
}

test.each(LANES)("N10: an owner's writes reach everyone, and no echo pulls them back, over %s", (_, link) => {
  const { net, owner, avatar, mine, theirs } = party({ ...link, loss: 0.2 });
  const echoes: unknown[] = [];
  owner.world.onChange(Look, 'badges', (_, value) => echoes.push(value));
  for (let tick = 1; tick <= 60; tick++) {
    mine.get(Transform2D).position.x = tick * 0.123;
    if (tick % 10 === 0) mine.get(Look).badges.push(tick);
    net.step();
    expect([xOf(mine), drawnX(mine), mine.get(Look).badges.length]).toEqual([
      tick * 0.123,
      tick * 0.123,
      Math.floor(tick / 10),
    ]);
  }
  expect(mine.confirmed(Transform2D).position.x).toBeLessThan(xOf(mine));
  net.step(60);
  for (const entity of [avatar, theirs]) {
    expect([xOf(entity), entity.read(Look).badges]).toEqual([7.38, [10, 20, 30, 40, 50, 60]]);
  }
  expect(echoes).toEqual([]);
});

test('N10: nobody else may write them, and the owner no other field', () => {
  const { mine, theirs } = party();
  expectError(() => (theirs.get(Look).hat = 'cap'), 'NOT_AUTHORITY');
  expectError(() => theirs.get(Look).badges.push(1), 'NOT_AUTHORITY');
  mine.get(Look).hat = 'cap';
  expectError(() => (mine.get(Look).gold = 1), 'NOT_AUTHORITY');
});

test.each(LANES)('the server can refuse a write or store another value, and the owner is told, over %s', (_, link) => {
  const { net, connection, avatar, mine, theirs } = party(link);
  net.server.onWrite(Look, (_entity, { hat }, from) => from === connection && hat !== 'crown');
  net.server.onWrite(Transform2D, (_entity, { position }) =>
    position && position.x > 10 ? { position: { x: 10 } } : true,
  );
  const changes: string[][] = [];
  mine.onChange(Look, 'hat', (value, previous) => changes.push([previous, value]));
  mine.get(Look).hat = 'cap';
  net.step(20);
  mine.get(Look).hat = 'crown';
  mine.get(Transform2D).position = { x: 99, y: 2 };
  net.step(20);
  for (const entity of [avatar, mine, theirs]) {
    expect([entity.get(Look).hat, entity.read(Transform2D).position]).toEqual(['cap', { x: 10, y: 2 }]);
  }
  expect([changes, connection.stats.refusedWrites]).toEqual([[['crown', 'cap']], 1]);
  mine.get(Look).hat = 'hood';
  net.step(20);
  expect(theirs.get(Look).hat).toBe('hood');
});

test.each(LANES)("the server's own write beats those that were on their way, over %s", (_, link) => {
  const { net, avatar, mine } = party(link);
  for (let tick = 0; tick < 60; tick++, net.step()) {
    mine.get(Transform2D).position.x += 0.1;
    if (tick === 30) avatar.teleport({ position: { x: -100, y: 0 } });
    if (tick >= 30) expect(xOf(avatar)).toBeLessThan(-90);
  }
  net.step(20);
  expect(xOf(avatar)).toBeGreaterThan(-99);
  expect(xOf(mine)).toBeCloseTo(xOf(avatar), 2);
});

test('writes end with ownership', () => {
  const { net, other, connection, avatar, mine, theirs } = party();
  mine.get(Look).hat = 'cap';
  avatar.node!.give(net.connectionOf(other));
  net.step(20);
  expect([mine.get(Look).hat, avatar.get(Look).hat, connection.stats.refusedWrites]).toEqual(['', '', 1]);
  expectError(() => (mine.get(Look).hat = 'cap'), 'NOT_AUTHORITY');
  theirs.get(Look).hat = 'hood';
  net.step(20);
  expect(mine.get(Look).hat).toBe('hood');
});

test('a write may refer only to what the client holds, and a hook that throws refuses', () => {
  const { net, world, owner, connection, avatar, mine, errors } = party();
  const friend = world.spawn(Avatar);
  net.step(10);
  mine.get(Look).friend = held(owner, friend);
  connection.view.hide(friend);
  net.step(20);
  mine.get(Look).friend = owner.world.spawn(Avatar);
  net.step(20);
  net.server.onWrite(Look, () => {
    throw new Error('no hats');
  });
  mine.get(Look).hat = 'cap';
  net.step(20);
  expect(errors.splice(0).map(({ code }) => code)).toEqual(['BAD_REFERENCE', 'HANDLER_FAILED']);
  for (const entity of [avatar, mine]) expect(entity.read(Look)).toMatchObject({ friend: null, hat: '' });
  expectError(() => net.server.onWrite(Replicated, () => true), 'BAD_ARGUMENT', 'ownerWrites');
});

test.each(LANES)("an owner's teleport is one jump for others, and the walk after it is smooth, over %s", (_, link) => {
  const { net, mine, theirs } = party({ ...link, jitterMs: 0, loss: 0 });
  const xs = [drawnX(theirs)];
  mine.teleport({ position: { x: 100, y: 0 } });
  frames(net, 60, (frame) => {
    if (frame % 2 === 1) mine.get(Transform2D).position.x += 0.5;
    xs.push(drawnX(theirs));
  });
  const after = xs.filter((x) => x !== 0);
  expect(after[0]).toBeGreaterThanOrEqual(100);
  expect(new Set(after).size).toBe(after.length);
});
