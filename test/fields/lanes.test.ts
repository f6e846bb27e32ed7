/** A mover keeps its lanes in fours, and far counts elsewhere. These cross those borders, and use movers again. */
import { type Client, component, type Entity, type Field, prefab, protocol, Replicated, t } from 'replicore';
import { simulation, Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { packetsTo, proxyOf, WatchedNet } from '../calls/watched-net.js';
import { dice } from './rig.js';

interface Kind {
  readonly field: Field;
  readonly lanes: number;
  /** Whether its counts may be of any size. */
  readonly goesFar?: boolean;
  /** The value that has these counts. */
  valueOf(counts: number[]): number | object;
}

function quat(steps: number): Kind {
  const valueOf = ([yaw, pitch, roll]: number[]) => {
    // Away from the poles, where yaw and roll are one.
    const halves = [yaw, pitch % (steps / 8), roll].map((count) => (count * Math.PI) / steps);
    const [[sy, sp, sr], [cy, cp, cr]] = [halves.map(Math.sin), halves.map(Math.cos)];
    const [x, y] = [cy * sp * cr + sy * cp * sr, sy * cp * cr - cy * sp * sr];
    return { x, y, z: cy * cp * sr - sy * sp * cr, w: cy * cp * cr + sy * sp * sr };
  };
  return { field: t.quat({ steps }), lanes: 3, valueOf };
}

function angle(steps: number): Kind {
  return { field: t.angle({ steps }), lanes: 1, valueOf: ([count]) => (count * 2 * Math.PI) / steps };
}

const KINDS: Record<string, Kind> = {
  n: { field: t.float({ step: 1 }), lanes: 1, goesFar: true, valueOf: ([count]) => count },
  f: { field: t.fixed(), lanes: 1, goesFar: true, valueOf: ([count]) => count / 65_536 },
  c: { field: t.float({ step: 1, min: -50, max: 50, clamp: true }), lanes: 1, valueOf: ([count]) => count },
  2: { field: t.vec2({ step: 1 }), lanes: 2, goesFar: true, valueOf: ([x, y]) => ({ x, y }) },
  3: { field: t.vec3({ step: 1 }), lanes: 3, goesFar: true, valueOf: ([x, y, z]) => ({ x, y, z }) },
  a: angle(2),
  A: angle(2 ** 20),
  q: quat(1024),
  Q: quat(2 ** 20),
};
const LAYOUTS = ['q', 'nQ', '2q', '3q', '3Qn', '22q', 'qQ', '33q', '32', '23', '3n33', 'aAcf', 'fcaA3', '3333333q'];
const EDGES = [0, 2 ** 28, 2 ** 29, 2 ** 30 - 1, 2 ** 31, 2 ** 50];
const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** The same rotation has two quaternions, and the last digits of an angle are not kept. */
function isSame(a: unknown, b: unknown): boolean {
  const [one, other] = [a, b].map((value) => (typeof value === 'number' ? [value] : Object.values(value as object)));
  const signs = one.length === 4 ? [1, -1] : [1];
  return signs.some((sign) => one.every((part, i) => Math.abs(part - sign * other[i]) < 1e-9));
}

test.each(LAYOUTS)('clients get and signal every step of the lanes %s', (layout) => {
  const roll = dice(LAYOUTS.indexOf(layout) + 1);
  const kinds = [...layout].map((letter) => KINDS[letter]);
  const names = kinds.map((_, i) => `field${String(i).padStart(2, '0')}`);
  const Lanes = component('Lanes', Object.fromEntries(kinds.map(({ field }, i) => [names[i], field])));
  const Thing = prefab('Thing', { components: [Replicated, Lanes] });
  const net = new WatchedNet(protocol({ name: 'lanes', prefabs: [Thing] }));
  const clients = [net.join()];
  const heard = new Map<string, unknown>();
  for (const name of names) clients[0].world.onChange(Lanes, name, ({ id }, value) => heard.set(id + name, value));
  const zeros = () => kinds.map(({ lanes }) => upTo(lanes).map(() => 0));
  const movers = upTo(4).map(() => ({ entity: net.server.world.spawn(Thing), counts: zeros(), speeds: zeros() }));
  net.settle();

  for (let tick = 0; tick < 200; tick++) {
    movers.forEach(({ entity, counts, speeds }, nth) => {
      // Most of the time only the first four lanes move, and each mover takes a rest.
      const reach = roll(40) < nth ? 24 : 4;
      if ((tick + 10 * nth) % 50 < 7) return;
      let lane = 0;
      kinds.forEach(({ goesFar, valueOf }, i) => {
        counts[i].forEach((_, axis) => {
          if (lane++ >= reach) return;
          if (roll(8) === 0) speeds[i][axis] = roll(2) * (roll(2) ? roll(5) - 2 : roll(281) - 140);
          if (goesFar && roll(reach > 4 ? 3 : 25) === 0)
            counts[i][axis] = (1 - 2 * roll(2)) * EDGES[roll(EDGES.length)] - roll(4) * speeds[i][axis];
          counts[i][axis] += reach > 4 ? roll(2) : 0;
          counts[i][axis] += speeds[i][axis];
        });
        Object.assign(entity.get(Lanes), { [names[i]]: valueOf(counts[i]) });
      });
    });
    if (tick % 70 === 69) clients.push(net.join());
    net.step();
    const wrong = movers.flatMap(({ entity }) => {
      const [real, copies] = [entity.read(Lanes), clients.map((client) => proxyOf(client, entity).read(Lanes))];
      return names.filter((name, i) => {
        const signalled = heard.get(entity.id + name) ?? kinds[i].valueOf(zeros()[i]);
        return ![signalled, ...copies.map((copy) => copy[name])].every((value) => isSame(value, real[name]));
      });
    });
    expect(wrong, `tick ${tick}`).toEqual([]);
  }
});

const Extra = component('Extra', { near: t.float({ step: 1 }), far: t.float({ step: 1 }) });
const Dot = prefab('Dot', { components: [Replicated, Transform2D, Extra] });
const dots = protocol({ name: 'dots', prefabs: [Dot], space: { cell: 4 } });

function stateOf({ world }: Pick<Client, 'world'>): string[] {
  const describe = (dot: Entity<typeof Transform2D | typeof Extra>): string =>
    [dot.id, dot.get(Transform2D).position.x, dot.get(Extra).near, dot.get(Extra).far].join();
  return world.query(Transform2D, Extra).map(describe).sort();
}

test.each([1, 2, 3])('crowds wake, sleep, change cells and are replaced, with seed %i', (seed) => {
  const roll = dice(seed);
  const net = new WatchedNet(dots);
  const { world } = net.server;
  const spawn = () => world.spawn(Dot, { with: { Transform2D: { position: { x: roll(160) } } } });
  const [centre, crowd] = [spawn(), upTo(80).map(spawn)];
  const join = () => {
    const { client, view } = net.seat();
    view.follow(centre, { radius: 10_000 });
    return client;
  };
  const clients = [join()];
  let speeds: number[] = [];
  for (let tick = 0; tick < 120; tick++) {
    // In turn all move, a few, half and none.
    if (tick % 8 === 0) speeds = crowd.map(() => (roll(10) < [10, 1, 5, 0][(tick / 8) % 4] ? 1 + roll(3) : 0));
    speeds.forEach((speed, i) => {
      if (speed === 0) return;
      crowd[i].get(Transform2D).position.x += speed === 1 ? -0.5 : speed;
      if (speed === 3) crowd[i].get(Extra).near += 2 ** 28;
      if (roll(20) === 0) crowd[i].get(Extra).far += 2 ** 29;
      if (roll(30) > 0) return;
      crowd[i].despawn();
      crowd[i] = spawn();
    });
    if (tick % 37 === 36) clients.push(join());
    net.step();
    for (const client of clients) expect(stateOf(client), `tick ${tick}`).toEqual(stateOf(net.server));
  }
});

test.each([
  ['a number', t.float({ step: 1 })],
  ['a rotation', t.quat({ steps: 1024 })],
])('NaN in %s past the fourth lane is sent as if nothing had changed', (_, last) => {
  const Lanes = component('Lanes', { first: t.vec3({ step: 1 }), fourth: t.float({ step: 1 }), last });
  const Thing = prefab('Thing', { components: [Replicated, Lanes] });
  const [sound, spoilt] = [0, NaN].map((value) => {
    const net = new WatchedNet(protocol({ name: 'lanes', prefabs: [Thing] }));
    const packets = packetsTo(net, net.join());
    const { first } = net.server.world.spawn(Thing).get(Lanes);
    const [chunk] = net.server.world.columns(Lanes);
    for (let tick = 0; tick < 70; tick++) {
      first.x++;
      chunk.fields.last[0] = tick === 10 ? value : 0;
      net.step();
    }
    return packets.map(String);
  });
  expect(spoilt).toEqual(sound);
});

test.each([
  ['nothing moves', 0],
  ['one still moves', 1],
])('a crowd that has come to rest adds no time to a tick in which %s', (_, speed) => {
  const net = new WatchedNet(dots);
  const crowd = upTo(30_000).map((i) => {
    const at = { x: 4 * (i % 200) + 2, y: 4 * Math.floor(i / 200) + 2 };
    return net.server.world.spawn(Dot, { with: { Transform2D: { position: at } } }).get(Extra);
  });
  /** The least of many, which a busy machine does not change. */
  const tickMs = (): number =>
    Math.min(
      ...upTo(300).map(() => {
        crowd[0].near += speed;
        const start = performance.now();
        net.step();
        return performance.now() - start;
      }),
    );
  const before = tickMs();
  for (const extra of crowd) extra.near++;
  expect(tickMs()).toBeLessThan(5 * before + 0.02);
});

test('a field that stands still keeps its exact value until a frame signals another', () => {
  const Pair = component('Pair', { still: t.float({ step: 1 }), busy: t.float({ step: 1 }) });
  const Thing = prefab('Thing', { components: [Replicated, Pair] });
  const idle = simulation(Thing, { key: t.button() }, () => {});
  const net = new WatchedNet(protocol({ name: 'exact', prefabs: [Thing], simulations: [idle] }));
  const { client, connection } = net.seat();
  client.input(idle, () => ({ key: false }));
  const thing = net.server.world.spawn(Thing, { owner: connection });
  const run = (ticks: number): void =>
    upTo(ticks).forEach(() => {
      thing.get(Pair).busy++;
      net.step();
    });
  run(10);
  thing.get(Pair).still = 5.25;
  run(10);
  const copy = proxyOf(client, thing).get(Pair);
  let known = copy.still;
  expect(known).toBe(5.25);
  client.world.onChange(Pair, 'still', (_, value) => (known = value));
  thing.node!.give(null);
  run(10);
  expect(copy.still).toBe(known);
});
