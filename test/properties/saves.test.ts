/** Random schemas under random play: a restored world equals the saved one, and so does what its clients hold. */
import { type AnyComponent, type Client, component, type Entity, map, prefab, protocol } from 'replicore';
import { Replicated, ReplicationError, room, t, Transform2D, type World } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';
import { plain, stateOf } from '../saves/game.js';
import { edit, isNear, portable } from './plain.js';
import { batches, eachSeed, Random } from './random.js';
import { type Bag, mapValues, randomShape, type Shape, type Source, vector } from './shapes.js';
import { fail } from './watch.js';

interface Part {
  readonly component: AnyComponent;
  readonly shapes: Record<string, Shape>;
  readonly isSent: boolean;
}

const Mark = component('Mark', { on: t.bool() });

function randomGame(random: Random) {
  const randomPart = (name: string, isSent: boolean): Part => {
    const shapes = Object.fromEntries(random.several(1, 4, (i) => [`f${i}`, randomShape(random, 3)]));
    const fields = mapValues(shapes, (shape) =>
      shape.field({
        default: shape.make({ random, referent: () => null }),
        condition: random.chance(0.2) ? 'noOwner' : 'none',
      }),
    );
    return { component: component(name, fields, { replicated: isSent }), shapes, isSent };
  };
  const transform: Part = { component: Transform2D, shapes: { position: vector('xy', 0.01, t.vec2) }, isSent: true };
  const [a, b, optional] = ['A', 'B', 'Optional'].map((name) => randomPart(name, true));
  const [hidden, loose, single] = [randomPart('Hidden', false), randomPart('Loose', false), randomPart('Single', true)];
  const some = (): never[] =>
    [
      Mark,
      ...[transform, a, b, hidden].map((part) => part.component),
      (optional.component as typeof Mark).optional(),
    ].filter((each) => each === Mark || random.chance(0.6)) as never[];
  const nodes = random.several(2, 3, (index) => {
    const children = {
      ...(random.chance(0.5) && { fixed: { children: { inner: { components: some() } } } }),
      ...(random.chance(0.5) && { node: { components: [Replicated, ...some()] } }),
      ...(random.chance(0.5) && { bare: { components: [hidden.component] } }),
    };
    const head = Replicated.with({ parentFromEntity: random.chance(0.8) });
    return prefab(`Thing${index}`, { components: [head, ...some()], children });
  });
  const Plain = prefab('Plain', { components: [hidden.component] });
  const Eye = prefab('Eye', { components: [Replicated, Transform2D] });
  const placed = () => ({
    prefab: random.pick(nodes),
    children: random.chance(0.3) ? { added: { prefab: random.pick(nodes) } } : {},
  });
  const level = map('level', {
    entities: { p: placed(), q: placed(), r: placed(), scenery: { prefab: Plain } } as never,
  });
  const space = { cell: random.pick([undefined, 40]) };
  const game = protocol({
    name: 'saves',
    space,
    prefabs: [...nodes, Eye],
    maps: [level],
    singletons: [single.component],
  });
  return {
    game,
    level,
    Eye,
    prefabs: [...nodes, Plain],
    optional,
    loose,
    parts: [transform, a, b, optional, hidden, loose, single],
  };
}

type Game = ReturnType<typeof randomGame>;

/** One thing that a game might do, if the rules allow it. */
function act(random: Random, { prefabs, parts, optional, loose, Eye }: Game, world: World): void {
  const all = world.query().filter((entity) => entity.prefab !== Eye);
  const free = all.filter(({ name }) => !name.endsWith('(singleton)'));
  const [entity, other, roll] = [random.pick(free), random.pick(free), random.next()];
  const source: Source = { random, referent: () => random.pick(world.query(Mark).filter(({ node }) => node)) ?? null };
  const toggle = ({ component }: Part): unknown =>
    entity.has(component) ? entity.remove(component) : (entity as Entity).add(component);
  try {
    if (roll < 0.12 || !entity) world.spawn(random.pick(prefabs));
    else if (roll < 0.2) entity.despawn();
    else if (roll < 0.32) entity.setParent(random.chance(0.7) ? other : null);
    else if (roll < 0.35) entity.node?.release();
    else if (roll < 0.47) toggle(random.pick([optional, loose, random.pick(parts.slice(1))]));
    else if (roll < 0.5 && entity.node) entity.node.container = random.pick(['vault', null]);
    else if (roll < 0.53 && entity.node) entity.node.audiences = random.pick([['red'], []]);
    else {
      const holder = random.pick(all);
      const part = random.pick(parts.filter(({ component }) => holder.has(component)));
      if (!part) return;
      const [live, name] = [holder.get(part.component) as Bag, random.pick(Object.keys(part.shapes))];
      const shape = part.shapes[name];
      if (random.chance(0.5)) live[name] = shape.make(source);
      else edit(source, shape, live, { [name]: editable((holder.read(part.component) as Bag)[name]) }, name);
    }
  } catch (error) {
    if (!(error instanceof ReplicationError) || !['NODE_IS_FIXED', 'BAD_PARENT', 'BAD_REFERENCE'].includes(error.code))
      throw error;
  }
}

function editable(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || 'despawn' in value || value instanceof Uint8Array) return value;
  if (Array.isArray(value)) return value.map(editable);
  if (value instanceof Set) return new Set(value);
  return value instanceof Map
    ? new Map([...value].map(([key, part]) => [key, editable(part)]))
    : mapValues(value as Bag, editable);
}

/** A client cannot see a released referent, so references are compared only where nothing is released. */
function checkClient({ parts }: Game, client: Client, world: World): void {
  const held = world.query(Mark).filter(({ node }) => node);
  const idsOf = (entities: readonly Entity[]): number[] => entities.map(({ id }) => id).sort((a, b) => a - b);
  expect(idsOf(client.world.query(Mark))).toEqual(idsOf(held));
  for (const entity of held) {
    const proxy = client.world.byId(entity.id)!;
    expect([proxy.name, proxy.parent?.id]).toEqual([entity.name, entity.parent?.id]);
    for (const { component, shapes } of parts.filter(({ isSent }) => isSent)) {
      const [got, wanted] = [proxy.read(component) as Bag, entity.read(component) as Bag];
      if (!got !== !wanted) fail(`#${entity.id} ${component.name} is there on one side only`);
      if (!got || (component === Transform2D && entity.parent)) continue;
      for (const [name, shape] of Object.entries(shapes)) {
        let isComparable = true;
        plain(wanted[name], ({ node }) => (isComparable &&= node !== undefined));
        const [left, right] = [portable(got[name]), portable(wanted[name])];
        if (isComparable && !isNear(shape, left, right))
          fail(`#${entity.id} ${component.name}.${name} differs`, left, right);
      }
    }
  }
}

function run(seed: number): void {
  const random = new Random(seed);
  const made = randomGame(random);
  const { game, level, Eye, prefabs } = made;
  const components = made.parts.map((part) => part.component);
  const options = { prefabs, components };
  const start = (): TestNet => {
    const net = new TestNet(
      room(game, { reconnectMs: 60_000 }, () => {}),
      { seed },
    );
    net.server.onError((error) => expect.fail(error.stack));
    return net;
  };
  const play = (net: TestNet, ticks: number): void => {
    for (let tick = 0; tick <= ticks; tick++) {
      random.several(0, 8, () => act(random, made, net.server.world));
      if (tick < ticks) net.step();
    }
  };
  const watch = (net: TestNet, client: Client): Client => {
    const { world } = net.server;
    const { view } = net.connectionOf(client);
    view.follow(world.query(Transform2D).find((entity) => entity.prefab === Eye) ?? world.spawn(Eye), {
      radius: Infinity,
    });
    view.subscribe('vault');
    view.join('red');
    return client;
  };
  const checkClients = (net: TestNet, early: Client): void => {
    const clients = [watch(net, early), watch(net, net.join())];
    for (let tick = 0; tick < 1000 && early.status !== 'connected'; tick++) net.step();
    net.settle();
    for (const client of clients) checkClient(made, client, net.server.world);
  };

  const net = start();
  const { world } = net.server;
  random.several(1, 2, () => world.load(level));
  const client = watch(net, net.join({ link: random.link() }));
  play(net, random.int(0, 12));
  const [save, state, savedTick] = [world.save(), stateOf(world, components), world.tick];

  const next = start();
  if (random.chance(0.5)) next.server.world.load(level);
  const first = random.chance(0.5) ? next.join() : undefined;
  next.server.world.restore(save, options);
  expect([next.server.tick, stateOf(next.server.world, components)]).toEqual([savedTick, state]);
  checkClients(next, first ?? next.join());

  // Deadlines move with the clock, which these leave running.
  const migrate = (data: object): void => void Object.assign(data, { tick: world.tick });
  for (let round = 0; round < 3; round++) {
    if (random.chance(0.25) && client.status === 'connected') net.drop(client);
    play(net, random.pick([0, 0, 1, 6]));
    world.restore(save, { migrate });
    expect(stateOf(world, components)).toEqual(state);
    if (random.chance(0.5)) play(net, 0);
    if (random.chance(0.7)) checkClients(net, client);
  }

  const stranger = start();
  random.several(0, 2, () => stranger.server.world.load(level));
  const guest = watch(stranger, stranger.join());
  play(stranger, 4);
  stranger.server.world.restore(save, options);
  expect(stranger.server.world.query(Mark).length).toBe(next.server.world.query(Mark).length);
  checkClients(stranger, guest);
}

test.each(batches(20))('a restored world equals the saved one (seeds %i to %i)', (first, last) =>
  eachSeed(first, last, run),
);
