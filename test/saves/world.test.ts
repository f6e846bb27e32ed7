import { readFileSync } from 'node:fs';
import { component, map, prefab, protocol, Replicated, room, t, Transform2D, World } from 'replicore';
import { TestNet } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { Bag, Brain, Curse, failure, game, Gate, Health, Hero, populate } from './game.js';
import { Score, stateOf, Sword, town } from './game.js';

const known = { components: [Curse] };

describe('a world restored on a new server', () => {
  test('equals the saved one, ids included', () => {
    const old = new TestNet(game);
    populate(old.server.world);
    old.step(40);
    const { world } = new TestNet(game).server;
    expect(world.restore(old.server.world.save(), known)).toBeUndefined();
    expect(stateOf(world)).toEqual(stateOf(old.server.world));
    expect(world.tick).toBe(40);
  });

  test('is read from the sample of format 1', () => {
    const [world, expected] = [new World(game), new World(game)];
    populate(expected);
    const sample = new URL('format-1.save', import.meta.url);
    let version;
    world.restore(readFileSync(sample), { ...known, migrate: (save) => void (version = save.version) });
    expect([version, stateOf(world)]).toEqual([7, stateOf(expected)]);
  });

  test('leaves out persist: false and t.local', () => {
    const [old, world] = [new World(game), new World(game)];
    const { id } = old.spawn(Sword, { with: { Health: { hp: 3, flash: 1, body: {} } } });
    world.restore(old.save());
    expect(world.byId(id)!.read(Health)).toMatchObject({ hp: 3, flash: 0, body: undefined });
  });

  test('keeps the handles that its setup took', () => {
    const [old, world] = [new World(game), new World(game)];
    populate(old);
    const [score, loaded] = [world.single(Score), world.load(town)];
    const north = loaded.find('north')!;
    world.restore(old.save(), known);
    expect([score.get(Score).points, north.get(Health)!.hp, loaded.find('south/sign')]).toEqual([12, 1, undefined]);
    expect(stateOf(world)).toEqual(stateOf(old));
  });

  test('does not use the ids that the old one used after the save, however large they grow', () => {
    let world = new World(game);
    const { id } = world.spawn(Hero);
    let last = 0;
    for (let restart = 0; restart < 5; restart++) {
      const save = world.save();
      const lost = world.spawn(Sword).id;
      expect(lost).toBeGreaterThan(last);
      last = lost;
      (world = new World(game)).restore(save);
    }
    const net = new TestNet(game);
    net.server.world.restore(world.save(), { migrate: (save) => void Object.assign(save, { nextId: 2 ** 33 }) });
    const [client, sword] = [net.join(), net.server.world.spawn(Sword)];
    net.server.world.load(town);
    net.server.world.byId(id)!.get(Bag)!.held = sword;
    net.settle();
    expect(sword.id).toBeGreaterThan(2 ** 32);
    expect(client.world.byId(id)!.get(Bag)!.held!.id).toBe(sword.id);
    expect(client.world.query(Health).length).toBe(net.server.world.query(Health).length);
  });

  test('gives timers their remaining time, and clients the saved clock', () => {
    const old = new TestNet(game);
    old.step(3000);
    const ticks: number[] = [];
    const net = new TestNet(
      room(game, {}, (server) => {
        server.every(1000, () => ticks.push(server.tick));
        server.world.restore(old.server.world.save());
      }),
    );
    const client = net.join();
    net.step(60);
    expect([ticks, client.world.tick]).toEqual([[3030, 3060], 3060]);
  });

  test('costs a joiner no more than its untouched map did', () => {
    const entities = Object.fromEntries(Array.from({ length: 500 }, (_, i) => [`gate${i}`, { prefab: Gate }]));
    const wall = map('wall', { entities });
    const walled = protocol({ name: 'walled', prefabs: [], maps: [wall] });
    const joinBytes = (net: TestNet): number => {
      let bytes = 0;
      net.onPacket((packet) => packet.to === 'client' && (bytes += packet.bytes.length));
      const client = net.join();
      net.step();
      expect(
        client.world
          .query(Health)
          .map((gate) => gate.get(Health).hp)
          .filter((hp) => hp < 100),
      ).toEqual([5]);
      expect(client.world.query(Health)).toHaveLength(499);
      return bytes;
    };
    const old = new TestNet(walled);
    const loaded = old.server.world.load(wall);
    loaded.find('gate7')!.despawn();
    loaded.find('gate9')!.get(Health)!.hp = 5;
    const [save, before] = [old.server.world.save(), joinBytes(old)];
    for (const isLoaded of [false, true]) {
      const net = new TestNet(walled);
      if (isLoaded) net.server.world.load(wall);
      net.server.world.restore(save);
      expect(joinBytes(net)).toBe(before);
    }
    expect(before).toBeLessThan(100);
  });
});

describe('hooks and listeners', () => {
  let broken = false;
  const Body = component(
    'Body',
    { roll: t.int(), shape: t.local<string>() },
    {
      materialize(value, { entity }) {
        if (broken) throw new Error('no physics');
        value.shape = `at ${entity.get(Transform2D)!.position.x}`;
        value.roll = 6;
      },
    },
  );
  const Die = prefab('Die', { components: [Replicated, Transform2D, Body] });
  const table = map('table', { entities: { die: { prefab: Die } } });
  const dice = protocol({ name: 'dice', prefabs: [Die], maps: [table] });
  const saveOfDice = (): Uint8Array => {
    const old = new World(dice);
    for (const die of [old.load(table).find('die')!, old.spawn(Die)]) {
      die.get(Transform2D)!.position.x = 4;
      die.get(Body)!.roll = 0;
    }
    return old.save();
  };

  test('materialize sees the saved values and cannot replace them, and listeners come last', () => {
    const world = new World(dice);
    const seen: unknown[] = [];
    world.onAdd(Body, (_, body) => void seen.push([body.shape, body.roll, world.query(Body).length]));
    world.onMaterialized(() => seen.push('materialized'));
    world.onSpawn(() => void seen.push('spawn'));
    world.restore(saveOfDice());
    expect(seen).toEqual([['at 4', 0, 2], ['at 4', 0, 2], 'materialized', 'materialized', 'spawn', 'spawn']);
  });

  test('a materialize that throws leaves the world as it was, and the next try works', () => {
    const [save, net] = [saveOfDice(), new TestNet(dice)];
    const { world } = net.server;
    const before = world.save();
    broken = true;
    const error = failure(() => world.restore(save));
    broken = false;
    expect(error).toMatchObject({ code: 'HANDLER_FAILED', message: expect.stringContaining('no physics') });
    expect(world.save()).toEqual(before);
    world.restore(save);
    const client = net.join();
    net.settle();
    expect(
      client.world
        .query(Body)
        .map(({ id }) => id)
        .sort(),
    ).toEqual([1, 2]);
  });

  test('a world is not restored from inside a despawn', () => {
    const world = new World(game);
    const save = world.save();
    let error;
    world.onDespawn(() => (error = failure(() => world.restore(save))));
    world.spawn(Sword).despawn();
    expect(error).toMatchObject({ code: 'BAD_ARGUMENT', message: expect.stringContaining('server.after') });
  });
});

test('a client can neither save nor restore, and its world is still a World', () => {
  const net = new TestNet(game);
  const { world } = net.join();
  net.settle();
  const tries = [() => world.save(), () => world.single(Score).save(), () => world.restore(net.server.world.save())];
  expect(tries.map((run) => failure(run).code)).toEqual(Array(3).fill('NOT_AUTHORITY'));
  expect([world instanceof World, {} instanceof World]).toEqual([true, false]);
});

test('what only the server uses must be named to a world that has not met it', () => {
  const Director = prefab('Director', { components: [Brain] });
  const [old, world] = [new World(game), new World(game)];
  old.spawn(Director).add(Curse, { turns: 2 });
  const save = old.save();
  expect(failure(() => world.restore(save)).message).toMatch(/The prefab Director is unknown\. List it/);
  expect(failure(() => world.restore(save, { prefabs: [Director] })).message).toMatch(/Curse.*restore's components/);
  world.restore(save, { prefabs: [Director], components: [Curse] });
  expect(world.single(Curse).get(Curse).turns).toBe(2);
  old.spawn(prefab('Director', {}));
  expect(failure(() => old.save()).message).toMatch(/two different prefabs named Director/);
});

test('bad arguments are refused', () => {
  const world = new World(game);
  const save = world.save();
  const tries = [
    () => world.save({ version: 1.5 }),
    () => world.save({ name: 1 } as never),
    () => world.restore('save' as never),
    () => world.restore(save, { owner: { id: 1 } }),
    () => world.restore(save, { components: [Hero as never] }),
    () => world.restore(save, { migrate: 1 as never }),
    () => world.restore(save, { migrate: async () => {} }),
    () => world.restore(save, { migrate: (data) => void data.entities.push({} as never) }),
  ];
  expect(tries.map((run) => failure(run).code)).toEqual(tries.map(() => 'BAD_ARGUMENT'));
});
