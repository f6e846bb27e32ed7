/** Pairs of workloads: one as it is, and one that has grown. */
import { createRandom } from '../workloads/math.js';
import { createSynthetic, type SyntheticOptions } from '../workloads/synthetic.js';
import { type Entity, type Workload, WORLD } from '../workloads/types.js';

type Options = Required<Pick<SyntheticOptions, 'scale' | 'seed' | 'ticks'>>;

const STILL = 1_000_000;

/** The still entities stand on a map of their own, too far away for any view that has a radius. */
function withStill(name: string, options: Options, order: 'after' | 'between'): [Workload, Workload] {
  const workload = createSynthetic(name, options);
  const { capacity, initial } = workload;
  const random = createRandom(options.seed);
  const place = () => Math.fround(WORLD.size * (2 + random()));
  const still = Array.from({ length: Math.ceil(STILL * options.scale) }, (_, i): Entity => {
    return { id: capacity + i, x: place(), y: 40, z: place(), yaw: 0, health: 100, kind: i % 16, name: `rock-${i}` };
  });
  const gap = Math.ceil(still.length / initial.length);
  const all =
    order === 'after'
      ? [...initial, ...still]
      : initial.flatMap((entity, i) => [entity, ...still.slice(i * gap, (i + 1) * gap)]);
  return [workload, { ...workload, capacity: capacity + still.length, initial: all }];
}

export const CASES = {
  /** Ten times the entities and clients of `world`, on ten times the area. */
  tenfold(options) {
    const world = (scale: number) =>
      createSynthetic('world', { ...options, scale, size: WORLD.size * Math.sqrt(scale) });
    return [world(options.scale), world(10 * options.scale)];
  },
  /** `room`, and a million still entities that every client holds. */
  still: (options) => withStill('room', options, 'after'),
  /** The same, but spawned between the movers, so that no two of those are neighbours in memory. */
  'still-between': (options) => withStill('room', options, 'between'),
  /** `world`, and a million still entities that no client sees. */
  'still-unseen': (options) => withStill('world', options, 'after'),
} satisfies Record<string, (options: Options) => [Workload, Workload]>;

export type CaseName = keyof typeof CASES;
