import type { Entity, Snapshot } from 'replicore';
import { describe, expect, test } from 'vitest';
import { holds, LINKS, proxyOf, withCode } from '../calls/watched-net.js';
import { Bow, Bush, Collar, deepValues, Deer, FAR, Leash, Letter, Notes, Quest, start } from './game.js';

/** What each of the references in `deepValues` is, compared by identity. */
function referents({ plain, list, set, keys, nested, custom }: Snapshot<typeof Notes>, who: Entity): unknown[] {
  const all = [plain, list[0], [...set][0], [...keys.keys()][0], nested.get('a')![0].choice!.value, custom!.who];
  return all.map((one) => (one === who ? 'own' : one));
}
const OWN = Array<string>(6).fill('own');

describe.each(LINKS)('on %s', (_, options) => {
  test("F1: references at any depth become the receiver's own, in fields, RPCs and messages, both ways", () => {
    const { net, server, a, hunter, deer, move } = start(options);
    move(deer, 5);
    const [me, seen] = [proxyOf(a.client, hunter), proxyOf(a.client, deer)];
    const got: unknown[] = [];
    a.client.handle(Notes.rpcs.down, (_, args) => got.push(referents(args, seen)));
    a.client.handle(Letter, (args) => got.push(referents(args, seen)));
    server.handle(Notes.rpcs.up, (_, args) => got.push(referents(args, deer)));
    server.handle(Letter, (args) => got.push(referents(args, deer)));
    Object.assign(hunter.get(Notes), deepValues(deer));
    hunter.call(Notes.rpcs.down, deepValues(deer));
    server.send(Letter, deepValues(deer));
    me.call(Notes.rpcs.up, deepValues(seen));
    a.client.send(Letter, deepValues(seen));
    net.settle();
    expect([referents(me.read(Notes), seen), ...got]).toEqual(Array(5).fill(OWN));
  });

  test('F2: references at any depth read null while the referent is away, and signal each coming and going', () => {
    const { net, a, hunter, deer, move } = start(options);
    Object.assign(hunter.get(Notes), deepValues(deer));
    net.settle();
    const me = proxyOf(a.client, hunter);
    const fields = ['plain', 'list', 'set', 'keys', 'nested', 'custom'] as const;
    const changed: string[] = [];
    for (const field of fields) me.onChange(Notes, field, () => changed.push(field));
    for (let visit = 0; visit < 2; visit++) {
      expect(referents(me.read(Notes), deer)).toEqual([null, null, undefined, undefined, null, null]);
      expect([me.get(Notes).set.size, me.get(Notes).keys.size]).toEqual([0, 0]);
      move(deer, 5);
      expect(referents(me.read(Notes), proxyOf(a.client, deer))).toEqual(OWN);
      expect(changed.splice(0).sort()).toEqual([...fields].sort());
      move(deer, FAR);
      expect(changed.splice(0).sort()).toEqual([...fields].sort());
    }
  });

  test('F2: a reference never expires, and never resolves to another entity', () => {
    const { net, a, hunter, deer, move, spawnDeer } = start(options);
    hunter.get(Bow).target = deer.child('antlers')!;
    net.step(400);
    move(deer, 5);
    const bow = proxyOf(a.client, hunter).get(Bow);
    expect(bow.target).toBe(proxyOf(a.client, deer).child('antlers'));
    deer.despawn();
    net.step();
    spawnDeer(5);
    net.settle();
    expect([bow.target, hunter.get(Bow).target]).toEqual([null, null]);
  });

  test('F3: a wait reference holds back its whole component, and nothing else', () => {
    const { net, a, hunter, deer, move } = start(options);
    const me = proxyOf(a.client, hunter);
    const stages: unknown[] = [];
    me.onChange(Quest, 'stage', (stage) => stages.push([stage, me.get(Quest).goal?.id]));
    Object.assign(hunter.get(Quest), { stage: 1, goal: deer });
    move(hunter, 2);
    hunter.get(Quest).stage = 2;
    net.settle();
    expect([me.get(Quest).stage, me.worldTransform.position.x]).toEqual([0, 2]);
    move(deer, 5);
    expect(stages).toEqual([[2, deer.id]]);
  });

  test('F3: a wait reference gives up after the time limit, and says so', () => {
    const { net, a, hunter, deer } = start(options);
    Object.assign(hunter.get(Quest), { stage: 1, goal: deer });
    net.step(99);
    expect(proxyOf(a.client, hunter).get(Quest).stage).toBe(0);
    net.step(30);
    expect(proxyOf(a.client, hunter).read(Quest)).toEqual({ stage: 1, goal: null });
    expect(net.takeErrors()).toEqual([withCode('WAIT_EXPIRED', 'Quest of Hunter')]);
  });

  test('F3: a wait reference to something destroyed does not wait', () => {
    const { net, a, hunter, deer } = start(options);
    Object.assign(hunter.get(Quest), { stage: 1, goal: deer });
    deer.despawn();
    net.settle();
    expect(proxyOf(a.client, hunter).read(Quest)).toEqual({ stage: 1, goal: null });
  });

  test('F4: pulled referents come and go with their holder, through chains and cycles', () => {
    const { net, a, deer, spawnDeer, move } = start(options);
    const [second, third] = [spawnDeer(2 * FAR), spawnDeer(3 * FAR)];
    deer.get(Leash).pets.push(second);
    second.get(Leash).pets.push(third.child('antlers')!);
    third.get(Leash).pets.push(deer, second);
    const resolved: boolean[] = [];
    a.world.onSpawn(Leash, (one) => void resolved.push(one.get(Leash).pets.every((pet) => pet !== null)));
    const held = (): boolean[] => [deer, second, third].map((one) => holds(a.client, one));
    net.settle();
    expect(held()).toEqual([false, false, false]);
    move(deer, 5);
    expect(resolved).toEqual([true, true, true, true]);
    move(third, -FAR);
    expect(held()).toEqual([true, true, true]);
    move(deer, FAR);
    expect(held()).toEqual([false, false, false]);
  });
});

test('F4: a pull brings in its referent alone, until the reference or its holder goes', () => {
  const { net, a, hunter, deer, spawnDeer } = start();
  const neighbour = spawnDeer();
  const held = (act: () => unknown): boolean[] => (act(), net.step(), [deer, neighbour].map((e) => holds(a.client, e)));
  expect(held(() => hunter.get(Leash).pets.push(deer))).toEqual([true, false]);
  expect(held(() => (hunter.get(Leash).pets[0] = neighbour))).toEqual([false, true]);
  expect(held(() => hunter.despawn())).toEqual([false, false]);
});

test('F4: a pull does not get past hide, an audience or a rule', () => {
  const { net, server, a, hunter, spawnDeer } = start();
  const herd = [spawnDeer(), spawnDeer(), spawnDeer()];
  hunter.get(Leash).pets = herd;
  herd[0].node!.audiences = ['rangers'];
  const stops = [a.view.hide(herd[1]), server.visibility(herd[2], () => false)];
  net.step();
  expect(herd.map((one) => holds(a.client, one))).toEqual([false, false, false]);
  a.view.join('rangers');
  for (const stop of stops) stop();
  net.step();
  expect(herd.map((one) => holds(a.client, one))).toEqual([true, true, true]);
});

test('F4: a hidden field pulls only for those who see it', () => {
  const { net, a, hunter, deer } = start();
  const b = net.seat();
  b.view.follow(hunter, { radius: 20 });
  hunter.get(Leash).secret = deer;
  net.step();
  expect([holds(a.client, deer), holds(b.client, deer)]).toEqual([true, false]);
  hunter.node!.give(b.connection);
  net.step();
  expect([holds(a.client, deer), holds(b.client, deer)]).toEqual([false, true]);
});

test('F1, F2: a reference to a component reads null while that is switched off, and signals it', () => {
  const { net, a, hunter, deer, move } = start();
  move(deer, 5);
  deer.add(Collar);
  hunter.get(Bow).tagged = deer as never;
  net.step();
  const me = proxyOf(a.client, hunter);
  const ids: unknown[] = [];
  me.onChange(Bow, 'tagged', (tagged) => ids.push(tagged?.id));
  deer.remove(Collar);
  net.step();
  expect(me.read(Bow).tagged).toBeNull();
  deer.add(Collar);
  net.step();
  expect(me.read(Bow).tagged).toBe(proxyOf(a.client, deer));
  expect(ids).toEqual([undefined, deer.id]);
});

test('F1: what cannot be referred to throws, names the fix, and leaves the old value', () => {
  const { server, a, hunter, deer, spawnDeer } = start();
  const bow = hunter.get(Bow);
  bow.target = deer;
  const dead = spawnDeer();
  dead.despawn();
  const refused: [unknown, Error][] = [
    [proxyOf(a.client, hunter), withCode('BAD_REFERENCE', 'world.byId')],
    [server.world.spawn(Bush), withCode('BAD_REFERENCE', 'Add Replicated')],
    [deer.child('shadow'), withCode('BAD_REFERENCE', 'addressable')],
    [dead, withCode('DEAD_HANDLE', 'Bow.target')],
    [deer.id, withCode('BAD_VALUE', 'must be an entity')],
  ];
  for (const [value, error] of refused) expect(() => (bow.target = value as never)).toThrow(error);
  expect(() => (bow.tagged = deer as never)).toThrow(withCode('BAD_REFERENCE', 'has no Collar'));
  expect(bow.target).toBe(deer);
});

test("F1: a client cannot send the server's handle, or a local entity", () => {
  const { a, deer } = start();
  const local = a.world.spawn(Deer);
  expect(() => a.client.send(Letter, deepValues(deer))).toThrow(withCode('BAD_REFERENCE', 'another world'));
  expect(() => a.client.send(Letter, deepValues(local))).toThrow(withCode('BAD_REFERENCE', 'local entity'));
});
