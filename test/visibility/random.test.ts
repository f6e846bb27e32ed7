/** Random changes to everything that decides visibility, checked in each tick against the rules written out plainly. */
import { type Entity, type Stop, Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { holds } from '../calls/watched-net.js';
import { at, Cloak, Pack, start, Thief } from './game.js';

type Rogue = Entity<typeof Transform2D | typeof Pack>;

const rootOf = (entity: Entity): Entity => (entity.parent ? rootOf(entity.parent) : entity);

function play(seed: number): void {
  const { net, server, world, a } = start();
  const random = (count: number): number =>
    Math.floor(((seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32) * count);
  const pick = <T>(items: readonly T[]): T => items[random(items.length)];
  let all: Rogue[] = [];
  const marks = new Map<Entity, { shown: boolean; stop: Stop }>();
  const rules = new Map<Entity, { allows: boolean; stop: Stop }>();
  const asked: { red?: Stop; market?: Stop } = {};
  let piercesCloaks = false;
  server.visibility(Cloak, () => piercesCloaks);
  const called = new Set<number>();
  a.client.handle(Pack.rpcs.burst, ({ id }) => called.add(id));

  const acts: ((one: Rogue) => unknown)[] = [
    (one) => (one.get(Transform2D).position.x = one.parent ? 0 : pick([0, 5, -5, 100, -100])),
    (one) => (one.node!.container = pick([null, null, 'market'])),
    (one) => (one.node!.audiences = pick([[], [], ['red']])),
    (one) => (one.get(Pack).pet = pick([null, ...all])),
    (one) => ((one as Entity).has(Cloak) ? one.remove(Cloak) : one.add(Cloak)),
    (one) => one.node!.give(pick([null, a.connection])),
    (one) => one.despawn(),
    (one) => one.setParent(null),
    (one) => {
      const parent = pick(all);
      if (rootOf(parent) !== rootOf(one)) one.setParent(parent);
    },
    (one) => {
      marks.get(one)?.stop();
      const shown = random(2) === 0;
      if (!marks.delete(one)) marks.set(one, { shown, stop: shown ? a.view.show(one) : a.view.hide(one) });
    },
    (one) => {
      rules.get(one)?.stop();
      const allows = random(2) === 0;
      if (rules.delete(one)) return;
      rules.set(one, { allows, stop: server.visibility(one, () => allows, { manual: random(2) === 0 }) });
    },
    () => (piercesCloaks = !piercesCloaks),
    () => (asked.red = asked.red ? void asked.red() : a.view.join('red')),
    () => (asked.market = asked.market ? void asked.market() : a.view.subscribe('market')),
  ];

  const expected = (): Rogue[] => {
    const anyIn = (root: Entity, test: (one: Rogue) => unknown): boolean =>
      all.some((one) => rootOf(one) === root && test(one));
    const wanted = new Set<Entity>();
    const isWanted = (root: Entity): boolean => {
      if (anyIn(root, (one) => marks.get(one)?.shown === false)) return false;
      if (anyIn(root, (one) => marks.has(one))) return true;
      if (root.node!.audiences.length > 0 && !asked.red) return false;
      if (anyIn(root, (one) => rules.get(one)?.allows === false) || (!piercesCloaks && root.has(Cloak))) return false;
      if (root.node!.container === 'market' ? asked.market : Math.abs(root.worldTransform!.position.x) < 10)
        return true;
      return all.some((one) => wanted.has(rootOf(one)) && anyIn(root, (pet) => pet === one.get(Pack).pet));
    };
    for (let size = -1; size !== wanted.size;) {
      size = wanted.size;
      for (const root of all.map(rootOf)) if (isWanted(root)) wanted.add(root);
    }
    return all.filter((one) => wanted.has(rootOf(one)));
  };

  const ids = (entities: readonly Entity[]): number[] => entities.map(({ id }) => id).sort((x, y) => x - y);
  for (let tick = 0; tick < 150; tick++) {
    for (let left = random(5); left >= 0; left--) {
      while (all.length < 8) all.push(world.spawn(Thief, at(pick([0, 100]))));
      pick(acts)(pick(all));
      all = all.filter(({ alive }) => alive);
    }
    const before = new Map(all.map((one) => [one, a.world.byId(one.id)]));
    for (const one of all) one.call(Pack.rpcs.burst, {});
    called.clear();
    net.step();
    net.dropped.length = 0;
    const held = expected();
    expect(ids(all.filter((one) => holds(a.client, one))), `tick ${tick}`).toEqual(ids(held));
    expect([...called].sort((x, y) => x - y)).toEqual(ids(all.filter((one) => before.get(one) || held.includes(one))));
    for (const one of held) expect(before.get(one)?.alive).not.toBe(false);
    for (const one of all) expect(server.explain(a.connection, one)).not.toContain('next tick');
  }
}

test.each([1, 2, 3, 4, 5, 6, 7, 8])(
  'R2, F4: a client holds, and gets the calls of, just what it should (seed %i)',
  play,
);
