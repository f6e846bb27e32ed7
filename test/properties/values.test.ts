/** Random schemas under random edits: after every frame, a client has what a plain model had at that tick. */
import { type AnyComponent, type Client, component, type Entity, prefab, protocol, Replicated, t } from 'replicore';
import { room, Transform2D, Transform3D } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';
import { clone, edit, isNear, portable } from './plain.js';
import { batches, eachSeed, Random } from './random.js';
import { type Bag, mapValues, number, numericShape, randomShape, rotation } from './shapes.js';
import { type Shape, type Source, unit, vector } from './shapes.js';
import { fail, Watch } from './watch.js';
import { RECONNECT_MS, Weather } from './weather.js';

interface Part {
  readonly component: AnyComponent;
  readonly shapes: Record<string, Shape>;
  /** The defaults that the schema gives. */
  readonly defaults: Bag;
}

/** One component of one entity, and its model. */
interface Site {
  readonly entity: Entity;
  readonly part: Part;
  readonly model: Bag;
}

type State = Map<number, { part: Part; values: Bag }[]>;

const Mark = component('Mark', { on: t.bool() });

function randomParts(random: Random): Part[] {
  return random.several(2, 4, (index) => {
    const isNumeric = random.chance(0.3);
    const made = random.several(1, isNumeric ? 16 : 5, () =>
      isNumeric ? numericShape(random) : randomShape(random, 3),
    );
    const shapes = Object.fromEntries(made.map((shape, i) => [`f${i}`, shape]));
    const defaults = mapValues(shapes, (shape) => shape.make({ random, referent: () => null }));
    // Without an owner every client gets a `noOwner` field, but by the private part of its frames.
    const fields = mapValues(shapes, (shape, name) =>
      shape.field({ default: defaults[name], condition: random.chance(0.15) ? 'noOwner' : 'none' }),
    );
    return { component: component(`Part${index}`, fields), shapes, defaults };
  });
}

function randomGame(random: Random) {
  const space = {
    step: random.pick([0.01, 0.25]),
    angleSteps: random.pick([64, 4096]),
    cell: random.pick([undefined, 3, 40]),
  };
  const transform = random.pick<Part>([
    {
      component: Transform2D,
      shapes: {
        position: vector('xy', space.step, t.vec2),
        rotation: number(t.angle, (2 * Math.PI) / space.angleSteps),
      },
      defaults: { position: { x: 0, y: 0 }, rotation: 0 },
    },
    {
      component: Transform3D,
      shapes: { position: vector('xyz', space.step, t.vec3), rotation: rotation(space.angleSteps) },
      defaults: { position: { x: 0, y: 0, z: 0 }, rotation: { x: 0, y: 0, z: 0, w: 1 } },
    },
  ]);
  const parts = [transform, ...randomParts(random)];
  const some = (): AnyComponent[] => [Mark, ...parts.filter(() => random.chance(0.65)).map((part) => part.component)];
  const prefabs = random.several(1, 3, (index) => {
    const children = {
      ...(random.chance(0.4) && { fixed: { components: some(), children: { inner: { components: some() } } } }),
      ...(random.chance(0.4) && { loose: { components: [Replicated, ...some()] } }),
    };
    return prefab(`Thing${index}`, { components: [Replicated, ...some()], children });
  });
  const Eye = prefab('Eye', { components: [Replicated, transform.component] });
  return { parts, prefabs, Eye, game: protocol({ name: 'values', space, prefabs: [...prefabs, Eye] }) };
}

/** Moves the numbers of a value on, nearly as it did the time before. Undefined for what cannot move. */
function motionOf(random: Random, shape: Shape): ((value: unknown) => unknown) | undefined {
  if (shape.kind === 'rotation') {
    const turn = [...'xyzw'].map((axis) => ('yw'.includes(axis) || random.chance(0.3) ? random.between(-0.1, 0.1) : 0));
    return (value) => unit([...'xyzw'].map((axis, i) => Number((value as Bag)[axis]) + turn[i]));
  }
  if (shape.kind === 'struct' && shape.isVector) {
    const motions = mapValues(shape.members, (member) => (random.chance(0.7) ? motionOf(random, member) : undefined));
    return (value) => mapValues(value as Bag, (part, name) => motions[name]?.(part) ?? part);
  }
  if (shape.kind !== 'number' || shape.limit === 0) return undefined;
  let speed = (shape.step || 1) * random.between(-1, 1) * random.pick([0.3, 3, 40, 2 ** 25]);
  const push = random.pick([1, 1, 0.9, 1.05]);
  return (value) => Math.max(-shape.limit, Math.min(shape.limit, Number(value) + (speed *= push)));
}

function check(client: Client, state: State): void {
  const held = client.world.query(Mark).map(({ id }) => id);
  if (held.length !== state.size) fail('it holds other entities', held, [...state.keys()]);
  for (const [id, sites] of state) {
    const entity = client.world.byId(id) ?? fail(`it lacks #${id}`);
    for (const { part, values } of sites) {
      const got = portable(entity.read(part.component)) as Bag;
      for (const [name, shape] of Object.entries(part.shapes)) {
        if (!isNear(shape, got[name], values[name]))
          fail(`#${id} ${part.component.name}.${name} differs`, got[name], values[name]);
      }
    }
  }
}

function run(seed: number, isRough: boolean): number {
  const random = new Random(seed);
  const { parts, prefabs, Eye, game } = randomGame(random);
  const net = new TestNet(
    room(game, { reconnectMs: isRough ? RECONNECT_MS : 0 }, () => {}),
    { seed },
  );
  const weather = isRough ? new Weather(net, random) : undefined;
  const { world } = net.server;
  const [watch, eye] = [new Watch(net), world.spawn(Eye)];
  const source: Source = { random, referent: () => (random.chance(0.8) && random.pick(world.query(Mark))) || null };
  const history = new Map<number, State>();
  const clients: Client[] = [];
  let sites: Site[] = [];
  let movers: { site: Site; name: string; move: (value: unknown) => unknown }[] = [];
  let frames = 0;

  world.onSpawn(Mark, (entity) => {
    for (const part of parts) if (entity.has(part.component)) sites.push({ entity, part, model: clone(part.defaults) });
  });
  const join = (): void => {
    const client = net.join({ link: (weather ?? random).link() });
    net.connectionOf(client).view.follow(eye, { radius: Infinity });
    watch.frames(client, (tick) => void (frames++, check(client, history.get(tick)!)));
    clients.push(client);
  };
  const act = (): void => {
    const [roll, site] = [random.next(), random.pick(sites)];
    if (roll < 0.08 || !site) return void (world.query(Mark).length < 12 && world.spawn(random.pick(prefabs)));
    const name = random.pick(Object.keys(site.part.shapes));
    const shape = site.part.shapes[name];
    if (roll < 0.12) site.entity.node!.entity.despawn();
    else if (roll < 0.22) movers.splice(random.int(0, movers.length), 1);
    else if (roll < 0.42) movers.push({ site, name, move: motionOf(random, shape) ?? (() => undefined) });
    else random.several(1, 4, () => edit(source, shape, site.entity.get(site.part.component) as Bag, site.model, name));
    sites = sites.filter(({ entity }) => entity.alive);
  };
  const move = (): void => {
    movers = movers.filter(({ site }) => site.entity.alive);
    for (const { site, name, move } of movers) {
      const value = move(site.model[name]);
      if (value !== undefined) (site.entity.get(site.part.component) as Bag)[name] = site.model[name] = value;
    }
  };
  net.server.onTick(() => {
    const state: State = new Map(world.query(Mark).map(({ id }) => [id, []]));
    for (const { entity, part, model } of sites) state.get(entity.id)!.push({ part, values: portable(model) });
    history.set(world.tick, state);
  });

  join();
  const pace = random.pick([1, 4, 10]);
  // Long enough to pass the review of a mover's lanes.
  for (let tick = 0, pause = 0; tick < 80; tick++) {
    if (random.chance(0.04)) pause = random.int(1, 8);
    if (pause-- <= 0) {
      random.several(0, pace, act);
      move();
    }
    if (clients.length < 3 && random.chance(0.05)) join();
    if (clients.length > 1 && random.chance(0.02)) clients.shift()!.close();
    weather?.change(clients);
    watch.step();
  }
  weather?.calm(clients);
  watch.catchUp(clients);
  return frames;
}

test.each(batches(20))('clients equal a plain model after every frame (seeds %i to %i)', (first, last) => {
  eachSeed(first, last, (seed) => expect(run(seed, false)).toBeGreaterThan(40));
});

test.each(batches(12))(
  'the same holds through loss, stalls and reconnections (seeds %i to %i)',
  (first, last) => {
    eachSeed(first, last, (seed) => expect(run(seed, true)).toBeGreaterThan(0));
  },
  300_000,
);
