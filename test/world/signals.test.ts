import { describe, expect, test } from 'vitest';
import { component, type Entity, prefab, protocol, Replicated, t, type World } from 'replicore';
import { expectError, logOf, start, treesOf } from './net.js';

const Health = component('Health', { hp: t.int({ default: 5 }) });
const Shield = component('Shield', { points: t.int() });
const Note = component('Note', { text: t.string() }, { replicated: false });
const Orc = prefab('Orc', { components: [Replicated, Health, Shield.optional()] });
const Rider = prefab('Rider', { components: [Replicated, Health], children: { orc: Orc } });
const game = protocol({ name: 'signals', prefabs: [Orc, Rider] });

test('onSpawn and onAdd also run for what is there, parents first, until they are stopped', () => {
  const { world } = start(game);
  const child = world.spawn(Orc);
  child.setParent(world.spawn(Rider));
  const log: string[] = [];
  const stops = [
    world.onSpawn(Health, ({ name }) => log.push(name)),
    world.onSpawn(Rider, () => log.push('a rider')),
    world.onAdd(Shield, () => log.push('a shield')),
  ];
  child.add(Shield);
  stops.push(world.onAdd(Shield, () => log.push('the same shield')));
  expect(log).toEqual(['Rider', 'Orc', 'orc', 'a rider', 'a shield', 'the same shield']);
  for (const stop of [...stops, ...stops]) stop();
  world.spawn(Rider).child('orc')!.add(Shield);
  expect(log.length).toBe(6);
});

test('a despawn runs its callbacks children first, while everything can be read', () => {
  const { net, world, joined } = start(game);
  const rider = world.spawn(Rider);
  const logs = [world, joined().world].map((side) => {
    const log: string[] = [];
    const note = (what: string, entity: Entity) =>
      log.push(`${what} ${entity.name} ${entity.alive} ${(entity.parent ?? entity.child('orc'))!.get(Health)!.hp}`);
    side.onSpawn((entity) => () => note('unspawn', entity));
    side.onAdd(Health, (entity) => () => note('unadd', entity));
    side.onDespawn((entity) => note('despawn', entity));
    side.onRemove(Health, (entity) => note('remove', entity));
    return log;
  });
  rider.despawn();
  net.step();
  const steps = (name: string) => ['despawn', 'unspawn', 'remove', 'unadd'].map((what) => `${what} ${name} false 5`);
  for (const log of logs) expect(log).toEqual([...steps('orc'), ...steps('Rider')]);
});

test('a listener that is stopped or added during a signal runs no more than it should', () => {
  const { world } = start(game);
  const log: string[] = [];
  const stopFirst = world.onSpawn(() => {
    stopFirst();
    stopSecond();
    world.onSpawn(() => log.push('third'));
  });
  const stopSecond = world.onSpawn(() => log.push('second'));
  world.spawn(Orc);
  expect(log).toEqual(['third']);
});

describe.each([Shield, Note])('while $name is being removed', (kind) => {
  function removing(meddle: (entity: Entity) => void) {
    const { net, world, joined } = start(game);
    const client = joined();
    const orc = world.spawn(Orc);
    const log: string[] = [];
    world.onAdd(kind, () => () => log.push('clean'));
    const stop = world.onRemove(kind, (entity) => {
      stop();
      meddle(entity);
    });
    world.onRemove(kind, (_, value) => log.push(`remove ${Object.keys(value).length}`));
    orc.add(kind);
    net.step();
    orc.remove(kind);
    net.step();
    return { orc, log, world, client };
  }

  test('a despawn loses no listener and no clean-up', () => {
    expect(removing((entity) => entity.despawn()).log).toEqual(['remove 1', 'clean']);
  });

  test('removing it again signals it once', () => {
    expect(removing((entity) => entity.remove(kind)).log).toEqual(['remove 1', 'clean']);
  });

  test('one that is added in its place stays', () => {
    const { orc, log, world, client } = removing((entity) => {
      entity.remove(kind);
      entity.add(kind);
    });
    expect([log, world.query(kind)]).toEqual([['remove 1', 'clean'], [orc]]);
    expect(client.world.query(kind).length).toBe(Number(kind === Shield));
    orc.despawn();
    expect(log).toEqual(['remove 1', 'clean', 'remove 1', 'clean']);
  });
});

test('a component that is replaced inside onAdd is signalled once to later listeners', () => {
  const { world } = start(game);
  const log: string[] = [];
  world.onAdd(Shield, (entity, { points }) => {
    if (points === 0) {
      entity.remove(Shield);
      entity.add(Shield, { points: 1 });
    }
    return () => log.push(`clean ${points}`);
  });
  world.onAdd(Shield, (_, { points }) => log.push(`add ${points}`));
  world.spawn(Orc).add(Shield);
  expect(log).toEqual(['add 1', 'clean 0']);
});

test('a materialize hook may despawn the entity that its component is being added to', () => {
  const Curse = component('Curse', {}, { materialize: (_, { entity }) => entity.despawn() });
  const Dust = prefab('Dust', { components: [Curse.optional()] });
  const Mote = prefab('Mote', { components: [Note] });
  const { world } = start(game);
  for (const kind of [Dust, Mote]) (world.spawn(kind as typeof Mote) as Entity).add(Curse);
  expect([world.spawn(Dust).has(Curse), world.spawn(Mote).has(Curse), world.query(Curse)]).toEqual([false, false, []]);
});

type Meddler = (entity: Entity) => void;

const PHASES: Record<string, (world: World, meddle: Meddler) => unknown> = {
  onAdd: (world, meddle) => world.onAdd(Health, meddle),
  onMaterialized: (world, meddle) => world.onMaterialized(meddle),
  onSpawn: (world, meddle) => world.onSpawn(meddle),
  onParentChange: (world, meddle) => world.onParentChange(meddle),
  onOwnerChange: (world, meddle) => world.onOwnerChange(meddle),
  onRemove: (world, meddle) => world.onRemove(Shield, meddle),
  onDespawn: (world, meddle) => world.onDespawn(meddle),
  "onSpawn's clean-up": (world, meddle) => world.onSpawn((entity) => () => meddle(entity)),
  "onAdd's clean-up": (world, meddle) => world.onAdd(Shield, (entity) => () => meddle(entity)),
};

const DEEDS: Record<string, (entity: Entity, world: World) => unknown> = {
  spawns: (entity, world) => world.spawn(Rider, { parent: entity.alive ? entity : null }),
  'despawns its entity': (entity) => entity.despawn(),
  'despawns everything': (_, world) => world.query().forEach((entity) => entity.despawn()),
  adds: (_, world) => world.query().forEach((entity) => entity.has(Note) || entity.add(Note)),
  removes: (entity, world) => [entity, ...world.query()].forEach((other) => other.remove(Shield)),
  detaches: (_, world) => world.query().forEach((entity) => entity.setParent(null)),
  throws: () => expect.unreachable('on purpose'),
};

/** Checks that what begins ends exactly once, with its clean-up. @returns What has not ended. */
function audit(world: World): Set<string> {
  const open = new Set<string>();
  const begin = (key: string) => {
    expect(open.has(key)).toBe(false);
    open.add(key);
    return () => expect(open.delete(key)).toBe(true);
  };
  world.onSpawn(({ id }) => begin(`${id}`));
  for (const kind of [Health, Shield, Note]) {
    world.onAdd(kind, ({ id }) => begin(`${id} ${kind.name}`));
    world.onRemove(kind, (_, value) => expect(Object.values(value).length).toBe(1));
  }
  return open;
}

const CASES = Object.keys(PHASES).flatMap((phase) => Object.keys(DEEDS).map((deed) => [phase, deed]));

test.each(CASES)('the world stays whole when %s %s', (phase, deed) => {
  // Meddles with the first call of the callback, then with the second.
  for (const turn of [1, 2]) {
    const { net, world, joined, errors } = start(game);
    const client = joined();
    let calls = 0;
    const meddle: Meddler = (entity) => void (++calls === turn && DEEDS[deed](entity, world));
    const before = audit(world);
    PHASES[phase](world, meddle);
    const audits = [before, audit(world), audit(client.world)];
    const steps: Meddler[] = [
      (orc) => orc.has(Shield) || orc.add(Shield),
      (orc) => orc.setParent(world.spawn(Rider)),
      (orc) => orc.node!.give(net.connectionOf(client)),
      (orc) => orc.remove(Shield),
      (orc) => (orc.parent ?? orc).despawn(),
    ];
    for (const orc of [world.spawn(Orc), world.spawn(Orc)]) {
      for (const step of steps) {
        if (orc.alive) step(orc);
        net.step();
        expect(treesOf(client.world)).toEqual(treesOf(world));
        expect(client.world.query(Shield).length).toBe(world.query(Shield).length);
      }
    }
    for (const entity of world.query()) entity.despawn();
    net.step();
    expect(calls).toBeGreaterThan(0);
    expect(audits.map((open) => [...open])).toEqual([[], [], []]);
    if (deed === 'throws') expect(errors.splice(0)).toMatchObject([{ code: 'HANDLER_FAILED' }]);
  }
});

test("a client's callbacks may throw, spawn and despawn local entities, and the frame goes on", () => {
  const { net, world, joined, errors } = start(game);
  const client = joined();
  const Bar = prefab('Bar', { components: [Note] });
  client.world.onSpawn(Health, () => expect.unreachable('on purpose'));
  client.world.onDespawn(Health, () => expect.unreachable('on purpose'));
  client.world.onSpawn(Health, (parent) => {
    const [above, apart] = [client.world.spawn(Bar, { parent }), client.world.spawn(Bar)];
    return () => {
      expect(above.alive).toBe(false);
      apart.despawn();
    };
  });
  const rider = world.spawn(Rider);
  net.step();
  expect(client.world.query(Note).length).toBe(4);
  rider.despawn();
  net.step();
  expect(client.world.query()).toEqual([]);
  expect(errors.splice(0).map(({ message }) => /of (\w+) threw/.exec(message)![1])).toEqual([
    'onSpawn',
    'onSpawn',
    'onDespawn',
    'onDespawn',
  ]);
});

test('what is being despawned takes no new child, component or parent', () => {
  const { world } = start(game);
  const [orc, other] = [world.spawn(Orc), world.spawn(Orc)];
  const log = logOf(world);
  world.onDespawn((entity) => {
    expectError(() => world.spawn(Orc, { parent: entity }), 'BAD_PARENT', 'being despawned');
    expectError(() => entity.setParent(other), 'BAD_PARENT', 'being despawned');
    expectError(() => entity.add(Note), 'DEAD_HANDLE');
    log.push('checked');
  });
  orc.despawn();
  expect(log).toEqual(['despawn Orc', 'checked']);
});

test('a signal checks its arguments', () => {
  const { world } = start(game);
  expectError(() => world.onSpawn('Orc' as never, () => {}), 'BAD_ARGUMENT', 'world.onSpawn', 'prefab or a component');
  expectError(() => world.onDespawn(Orc, undefined as never), 'BAD_ARGUMENT', 'onDespawn needs a function');
  expectError(() => world.onAdd(Orc as never, () => {}), 'BAD_ARGUMENT', 'world.onAdd needs a component');
  expectError(() => world.onChange(Health, 'hq' as never, () => {}), 'BAD_ARGUMENT', 'no field "hq"', 'hp');
});
