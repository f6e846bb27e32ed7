/** What a ghost has, what may be done to it, and what a client learns through it. */
import { type Codec, component, condition, type Entity, message, prefab, protocol, Replicated } from 'replicore';
import { room, type Server, t, Transform2D } from 'replicore';
import { expect, test } from 'vitest';

import type { ConnectionImpl } from '../../src/server/connection.js';
import { expectError } from '../world/net.js';
import { halves, realOf } from './game.js';
import { Sim, type SimOptions } from './sim.js';

const date: Codec<Date> = {
  write: (writer, value) => writer.writeInt(value.getTime()),
  read: (reader) => new Date(reader.readInt()),
};
const Rock = prefab('Rock', { components: [Replicated, Transform2D], rewind: true });
const fields = {
  bool: t.bool(),
  int: t.int(),
  float: t.float({ step: 0.5 }),
  angle: t.angle(),
  fixed: t.fixed(),
  deadline: t.deadline(),
  string: t.string(),
  bytes: t.bytes(),
  kind: t.enum(['x', 'y']),
  flags: t.flags(['p', 'q']),
  vec3: t.vec3(),
  quat: t.quat(),
  color: t.color(),
  ref: t.ref(),
  prefab: t.prefabRef(),
  list: t.list(t.struct({ at: t.vec2(), who: t.ref() })),
  array: t.array(t.int(), 2),
  map: t.map(t.ref(), t.list(t.string())),
  set: t.set(t.int()),
  union: t.union({ none: t.bool(), some: t.vec2() }),
  optional: t.optional(t.int()),
  json: t.json(),
  custom: t.custom(date),
};
const Open = component('Open', fields);
const Closed = component('Closed', fields, { replicated: false });
const Added = component('Added', fields, { replicated: false });
const Spare = component('Spare', { n: t.int() });
const Crate = prefab('Crate', { components: [Replicated, Transform2D, Open, Closed, Spare.optional()] });

const friends = condition('friends');
const Plan = component('Plan', { word: t.string({ condition: friends }) });
const Stealth = component('Stealth', { on: t.bool(), body: t.local() }, { replicated: false });
const Cloak = component('Cloak', {}, { replicated: false });
const Spy = prefab('Spy', { components: [Replicated, Transform2D, Plan, Stealth] });
const Thought = prefab('Thought', { components: [Stealth] });
const Hello = message('Hello', {}, { to: 'client' });
const game = protocol({
  name: 'ghosts',
  tickRate: 30,
  space: { cell: 10 },
  prefabs: [Rock, Crate, Spy],
  messages: [Hello],
});

const at = (x: number) => ({ with: { Transform2D: { position: { x } } } });

function start(more: (server: Server) => void = () => {}, options: SimOptions = {}) {
  const setup = (server: Server): void => {
    for (const x of [-5, 5]) server.world.spawn(Rock, at(x));
    server.condition(friends, () => true);
    server.onJoin((connection) => {
      connection.view.follow(server.world.spawn(Rock, { owner: connection, ...at(-3) }), { radius: 30 });
    });
    more(server);
  };
  const sim = new Sim(room(game, { reconnectMs: 5000 }, setup), {
    place: halves,
    components: [Added, Cloak],
    prefabs: [Thought],
    ...options,
  });
  const [a, b] = sim.start('a', 'b');
  sim.run(1500);
  /** As a's entity, which is a ghost if it is right of 0. */
  const onA = <C>({ id }: Entity<C>) => a.server.world.byId(id) as Entity<C>;
  return { sim, a, b, onA };
}

test('every type of field reaches a ghost, changes there, and survives a handover and a crash', () => {
  const { sim, a, b, onA } = start();
  const [rock] = b.server.world.query(Transform2D);
  const crate = b.server.world.spawn(Crate, at(5));
  const valuesOf = (n: number) => ({
    bool: n === 1,
    int: -(2 ** 40) * n,
    float: 0.1 * n,
    angle: 7.1 * n,
    fixed: n / 65_536,
    deadline: 1e6 * n + 0.5,
    string: `\u{1f600}${n}`,
    bytes: Uint8Array.of(n, 255),
    kind: n === 1 ? 'y' : 'x',
    flags: { p: n === 1, q: true },
    vec3: { x: 0.1, y: n, z: -1e-9 },
    quat: { x: 0, y: n === 1 ? 1 : 0.6, z: 0, w: n === 1 ? 0 : 0.8 },
    color: { r: 0.123 / n, g: 1, b: 0, a: 0.5 },
    ref: n === 1 ? rock : crate,
    prefab: n === 1 ? Rock : Spy,
    list: [{ at: { x: n / 3, y: 0 }, who: rock }],
    array: [n, 3],
    map: new Map([[rock, [`${n}`]]]),
    set: new Set([9, n]),
    union: { type: 'some', value: { x: n, y: 0.3 } },
    optional: n === 1 ? 0 : null,
    json: n === 1 ? 'text' : { $ref: 1, deep: [null, { n }] },
    custom: new Date(n),
  });
  const plain = (_: string, value: Entity) =>
    value instanceof Map || value instanceof Set
      ? [...value]
      : value?.alive
        ? value.id
        : [Rock, Spy].includes(value as never)
          ? value.name
          : value;
  const stateOf = (entity: Entity) =>
    JSON.stringify(
      [Open, Closed, Added, Spare].map((one) => entity.read(one as never)),
      plain,
    );
  crate.add(Added);
  let state = '';
  for (const n of [1, 2]) {
    sim.run(300);
    for (const one of [Open, Closed, Added]) Object.assign(crate.get(one as never)!, valuesOf(n));
    sim.run(100);
    expect(stateOf(onA(crate))).toBe(stateOf(crate));
    crate.get(Open).list[0].at.y++;
    crate.get(Closed).set.add(100);
    if (n === 1) crate.add(Spare, { n });
    sim.run(100);
    expect(stateOf(onA(crate))).toBe((state = stateOf(crate)));
  }
  expect(state).toContain('"custom":"1970-01-01T00:00:00.002Z"');
  crate.get(Transform2D).position.x = -5;
  sim.run(3000);
  expect([onA(crate).node!.role, stateOf(onA(crate))]).toEqual(['authority', state]);
  sim.kill(a);
  sim.start('c');
  sim.run(1000);
  expect(stateOf(realOf(sim, crate))).toBe(state);
});

test('a value that its codec cannot read on another server is reported, and the rest arrives', () => {
  let isBroken = false;
  const frail: Codec<number> = {
    write: (writer, value) => writer.writeInt(value),
    read: (reader) => (isBroken ? JSON.parse('') : reader.readInt()),
  };
  const Frail = component('Frail', { value: t.custom(frail), n: t.int() }, { replicated: false });
  const { sim, b, onA } = start(undefined, { components: [Frail] });
  const rock = b.server.world.spawn(Rock, at(-5));
  rock.add(Frail, { value: 1, n: 2 });
  isBroken = true;
  sim.run(200);
  expect(onA(rock).read(Frail)).toEqual({ value: null, n: 2 });
  expect(sim.errors.splice(0)[0].message).toContain('Frail.value from another server');
});

test('no part of a ghost can be changed or saved, but its local fields are free', () => {
  const { sim, a, b } = start();
  const spy = a.server.world.spawn(Spy, at(-5));
  const thought = a.server.world.spawn(Thought, { parent: spy });
  const crate = a.server.world.spawn(Crate, { parent: spy });
  const added = crate.add(Added)!;
  crate.get(Closed).int = added.int = 1;
  spy.get(Transform2D).position.x = 5;
  sim.run(200);
  realOf(sim, crate).get(Closed).float = 1;
  sim.run(200);
  for (const change of [
    () => crate.get(Closed).int++,
    () => crate.get(Closed).float++,
    () => crate.get(Closed).vec3.x++,
    () => crate.get(Closed).set.add(1),
    () => added.int++,
    () => (spy.get(Stealth).on = true),
    () => spy.add(Cloak),
    () => spy.remove(Stealth),
    () => thought.despawn(),
    () => thought.setParent(null),
    () => spy.save(),
  ])
    expectError(change, 'NOT_AUTHORITY', 'another server');
  spy.get(Stealth).body = {};
  expect(b.server.world.query(Stealth)).toHaveLength(2);
});

test('server-only state hides a ghost from a client, as it does the entity', () => {
  const { sim, a, b } = start((server) => {
    server.visibility(Spy, (spy) => !spy.get(Stealth)?.on);
    server.visibility(Cloak, () => false);
  });
  const client = sim.join(a);
  const spy = b.server.world.spawn(Spy, { with: { ...at(5).with, Stealth: { on: true } } });
  const isSeenAfter = (change: () => unknown): boolean => (change(), sim.run(300), !!client.world.byId(spy.id));
  const changes = [
    () => {},
    () => (spy.get(Stealth).on = false),
    () => spy.add(Cloak),
    () => spy.remove(Cloak),
    () => (spy.get(Stealth).on = true),
    () => spy.remove(Stealth),
  ];
  expect(changes.map(isSeenAfter)).toEqual([false, true, false, true, false, true]);
});

test.each(['entity', 'connection', 'all', 'lost'])('server.invalidate reaches other servers: %s', (how) => {
  const { sim, a, b, onA } = start((server) =>
    server.condition(friends, (spy) => !spy.get(Stealth)!.on, { manual: true }),
  );
  const client = sim.join(a);
  const spy = b.server.world.spawn(Spy, { with: { ...at(5).with, Plan: { word: 'dawn' } } });
  sim.run(1000);
  const seen = client.world.byId(spy.id) as typeof spy;
  expect([onA(spy).node!.role, seen.get(Plan).word]).toEqual(['proxy', 'dawn']);
  const [connection] = b.server.world.queryAll(Transform2D).flatMap(({ node }) => node!.owner ?? []);
  spy.get(Stealth).on = true;
  b.server.invalidate(how === 'all' ? undefined : how === 'connection' ? connection : spy);
  sim.broker.loss = how === 'lost' ? 1 : 0;
  sim.run(100);
  sim.broker.loss = 0;
  spy.get(Plan).word = 'dusk';
  sim.run(1000);
  expect(seen.get(Plan).word).toBe('');
});

test("a ghost's owner is known in full, and can be sent to", () => {
  const { sim, a, b } = start((server) => server.onJoin((connection) => Object.assign(connection, { auth: 'red' })));
  const client = sim.join(a);
  let hellos = 0;
  client.handle(Hello, () => void hellos++);
  sim.run(1000);
  const [owner] = b.server.world.queryAll(Transform2D).flatMap(({ node }) => node!.owner ?? []);
  b.server.send(Hello, {}, owner);
  sim.run(300);
  expect([(owner as Server['connections'][0]).auth, hellos]).toEqual(['red', 1]);
});

test('an auth that is no JSON is reported once, and its player plays on', () => {
  const { sim, a } = start((server) => server.onJoin((connection) => Object.assign(connection, { auth: { id: 1n } })));
  const client = sim.join(a);
  sim.run(3000);
  expect(client.status).toBe('connected');
  expect(sim.errors.splice(0).map(({ message }) => message)).toEqual([expect.stringContaining('is no JSON')]);
});

test('a released node that has crossed a border leaves no ghost behind', () => {
  const { sim, a, b } = start();
  const spy = a.server.world.spawn(Spy, at(-5));
  spy.node!.release();
  spy.get(Transform2D).position.x = 5;
  sim.run(3000);
  expect([a, b].map(({ server }) => server.world.queryAll(Plan).length)).toEqual([0, 1]);
});

test('rewind moves a ghost back, and an entity that has just come', () => {
  const { sim, a, b, onA } = start((server) =>
    server.onTick(() => {
      for (const rock of server.world.query(Cloak, Transform2D)) rock.get(Transform2D).position.x -= 0.1;
    }),
  );
  sim.join(a);
  const rock = b.server.world.spawn(Rock, at(5));
  rock.add(Cloak);
  const spawnTick = b.server.world.tick;
  sim.run(500);
  const [connection] = a.server.connections;
  const x = (): number => onA(rock).get(Transform2D).position.x;
  for (const role of ['proxy', 'authority']) {
    sim.until(() => onA(rock).node!.role === role);
    (connection as ConnectionImpl).controls.lagTicks = 4;
    expect(a.server.rewind(connection, x)).toBeCloseTo(5 - 0.1 * (a.server.world.tick - 4 - spawnTick), 6);
  }
});
