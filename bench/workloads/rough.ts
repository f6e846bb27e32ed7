/** Values that extrapolation cannot foresee. */
import { clamp, createRandom, TAU, wrapAngle } from './math.js';
import { DT } from './mover.js';
import { type SyntheticOptions, terrain } from './synthetic.js';
import { createDraft, nameFor, packTick } from './tick.js';
import { type Entity, type Tick, type Workload, WORLD } from './types.js';

type Change = (entity: Entity, random: () => number) => void;

const [ENTITIES, CLIENTS] = [1000, 16];
/** The side of the square that entities keep to, in metres. The `limit` codec cannot span a longer jump. */
const SIDE = 1280;

const inside = (metres: number) => clamp(metres, 0, SIDE);

function stepBy(entity: Entity, dx: number, dz: number): void {
  entity.x = inside(entity.x + dx);
  entity.z = inside(entity.z + dz);
  entity.y = terrain(entity.x, entity.z);
}

export const ROUGHNESS = {
  /** Runs at 5 m/s, as if frames took from a quarter to seven quarters of a tick. */
  uneven(entity, random) {
    const metres = 5 * DT * (0.25 + 1.5 * random());
    entity.yaw = wrapAngle(entity.yaw + 0.2 * (random() - 0.5));
    stepBy(entity, metres * Math.sin(entity.yaw), metres * Math.cos(entity.yaw));
  },
  /** Jumps by up to a metre, and faces anywhere. */
  small(entity, random) {
    stepBy(entity, 2 * random() - 1, 2 * random() - 1);
    entity.yaw = TAU * random();
  },
  /** Jumps to any place and height. */
  large(entity, random) {
    entity.x = SIDE * random();
    entity.y = (WORLD.height - 1) * random();
    entity.z = SIDE * random();
    entity.yaw = TAU * random();
  },
  x: (entity, random) => void (entity.x = SIDE * random()),
  height: (entity, random) => void (entity.y = (WORLD.height - 1) * random()),
  yaw: (entity, random) => void (entity.yaw = TAU * random()),
  health: (entity, random) => void (entity.health = Math.floor(101 * random())),
} satisfies Record<string, Change>;

export type Roughness = keyof typeof ROUGHNESS;

export interface RoughOptions extends SyntheticOptions {
  /** The entities take these in turn. */
  readonly kinds?: readonly Roughness[];
  /** The chance that an entity changes in a tick. */
  readonly chance?: number;
}

export function createRough(options: RoughOptions): Workload {
  const { scale = 1, seed = 1, ticks = 300, kinds = ['uneven', 'small', 'large'], chance = 1 } = options;
  const random = createRandom(seed);
  const scaled = (count: number) => Math.max(1, Math.round(count * scale));
  const initial = Array.from({ length: scaled(ENTITIES) }, (_, id): Entity => {
    const [x, z, yaw] = [SIDE, SIDE, TAU].map((most) => Math.fround(most * random()));
    return { id, x, y: Math.fround(terrain(x, z)), z, yaw, health: 100, kind: id % 16, name: nameFor(id) };
  });
  const entities = initial.map((entity) => ({ ...entity }));

  function nextTick(): Tick {
    const draft = createDraft();
    for (const entity of entities) {
      if (random() >= chance) continue;
      const kind = kinds[entity.id % kinds.length];
      ROUGHNESS[kind](entity, random);
      if (kind === 'health') {
        draft.healthIds.push(entity.id);
        draft.healths.push(entity.health);
      } else {
        draft.moveIds.push(entity.id);
        draft.moves.push(entity.x, entity.y, entity.z, entity.yaw);
      }
    }
    return packTick(draft);
  }

  return {
    name: 'rough',
    hz: WORLD.hz,
    capacity: initial.length,
    lateJoin: false,
    initial,
    viewers: Array.from({ length: scaled(CLIENTS) }, () => ({ follow: -1, radius: Infinity })),
    ticks: Array.from({ length: ticks }, nextTick),
  };
}
