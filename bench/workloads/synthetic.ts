/** Seeded workloads. Any change to the order of the random draws changes every published figure. */
import { createRandom, TAU } from './math.js';
import { DT, Mover } from './mover.js';
import { createDraft, nameFor, packTick } from './tick.js';
import { type Entity, type Tick, type Workload, WORLD } from './types.js';

interface Spec {
  readonly entities: number;
  /** The share of entities that move. */
  readonly moving: number;
  readonly clients: number;
  readonly radius?: number;
  /** Entities replaced in each tick. */
  readonly churn?: number;
  readonly lateJoin?: boolean;
  readonly ticks?: number;
}

export interface SyntheticOptions {
  /** Multiplies the counts of entities, churn and clients. The map keeps its size. */
  readonly scale?: number;
  readonly seed?: number;
  readonly ticks?: number;
  /** The map's side in metres. Only Replicore's adapters take one above `WORLD.size`. */
  readonly size?: number;
}

export const SYNTHETIC: Readonly<Record<string, Spec>> = {
  room: { entities: 1_000, moving: 1, clients: 16 },
  idle: { entities: 100_000, moving: 0.01, clients: 4 },
  world: { entities: 20_000, moving: 0.25, clients: 500, radius: 128 },
  churn: { entities: 2_000, moving: 0.25, clients: 16, churn: 100 },
  join: { entities: 10_000, moving: 0.25, clients: 1, lateJoin: true, ticks: 10 },
};

export function terrain(x: number, z: number): number {
  return 40 + 12 * Math.sin(x / 140) * Math.cos(z / 170) + 1.5 * Math.sin(x / 23 + z / 31);
}

export function createSynthetic(name: string, options: SyntheticOptions): Workload {
  const { scale = 1, seed = 1, ticks, size = WORLD.size } = options;
  const spec = SYNTHETIC[name];
  const scaled = (count: number) => Math.max(1, Math.round(count * scale));
  const count = scaled(spec.entities);
  const churn = spec.churn ? scaled(spec.churn) : 0;
  const random = createRandom(seed);
  const below = (limit: number) => Math.floor(random() * limit);

  const movers = new Array<Mover | null>(count + churn).fill(null);
  let serial = 0;
  function create(id: number): Entity {
    const x = Math.fround(8 + random() * (size - 16));
    const z = Math.fround(8 + random() * (size - 16));
    const y = Math.fround(terrain(x, z));
    const yaw = Math.fround(TAU * random());
    const entity = { id, x, y, z, yaw, health: 1 + below(100), kind: below(16), name: nameFor(serial) };
    // The first always moves, so that viewers have someone to follow at any scale.
    movers[id] = serial++ === 0 || random() < spec.moving ? new Mover(entity, random, 1, size) : null;
    return entity;
  }

  const live = Array.from({ length: count }, (_, id) => id);
  const initial = live.map(create);
  const moverIds = live.filter((id) => movers[id]);
  const viewers = Array.from({ length: scaled(spec.clients) }, (_, i) =>
    spec.radius ? { follow: moverIds[i % moverIds.length], radius: spec.radius } : { follow: -1, radius: Infinity },
  );

  let freeIds = Array.from({ length: churn }, (_, i) => count + i);
  function nextTick(): Tick {
    const draft = createDraft();
    for (let i = 0; i < churn; i++) {
      const [id] = live.splice(below(live.length), 1);
      movers[id] = null;
      draft.despawns.push(id);
    }
    movers.forEach((mover, id) => {
      if (!mover) return;
      if (mover.step()) {
        draft.moveIds.push(id);
        draft.moves.push(mover.x, terrain(mover.x, mover.z), mover.z, mover.yaw);
      }
      if (random() < DT / 10) {
        draft.healthIds.push(id);
        draft.healths.push(below(101));
      }
    });
    draft.spawns = freeIds.map(create);
    for (const id of freeIds) live.push(id);
    freeIds = draft.despawns;
    return packTick(draft);
  }

  return {
    name,
    hz: WORLD.hz,
    capacity: count + churn,
    lateJoin: spec.lateJoin ?? false,
    initial,
    viewers,
    ticks: Array.from({ length: ticks ?? spec.ticks ?? 300 }, nextTick),
  };
}
