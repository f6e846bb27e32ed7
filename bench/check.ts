/** Compares what a client decoded with the exact state, so that no figure comes from an engine that is wrong. */
import { angleBetween, TAU } from './workloads/math.js';
import { type DecodedEntity, type Entity, type Viewer, type Workload, WORLD } from './workloads/types.js';

/** A client must hold everything within its radius, and nothing beyond the radius plus this many metres. */
const INTEREST_SLACK = 64;
/** Half a step, and a little for 32-bit floats. */
const TOLERANCE_STEPS = 0.52;
const AXES = ['x', 'y', 'z'] as const;

/** The exact state after some ticks. It avoids `applyTick`, so that the timed calls there only ever see one engine. */
export function truth(workload: Workload, tickCount = workload.ticks.length): Map<number, Entity> {
  const state = new Map(workload.initial.map((entity) => [entity.id, { ...entity }]));
  for (const { despawns, spawns, moveIds, moves, healthIds, healths } of workload.ticks.slice(0, tickCount)) {
    despawns.forEach((id) => state.delete(id));
    spawns.forEach((entity) => state.set(entity.id, { ...entity }));
    moveIds.forEach((id, i) => {
      const entity = state.get(id)!;
      entity.x = moves[4 * i];
      entity.y = moves[4 * i + 1];
      entity.z = moves[4 * i + 2];
      entity.yaw = moves[4 * i + 3];
    });
    healthIds.forEach((id, i) => (state.get(id)!.health = healths[i]));
  }
  return state;
}

function matches(got: DecodedEntity, want: Entity): boolean {
  return (
    AXES.every((axis) => Math.abs(got[axis] - want[axis]) <= TOLERANCE_STEPS * WORLD.step) &&
    Math.abs(angleBetween(got.yaw, want.yaw)) <= (TOLERANCE_STEPS * TAU) / WORLD.yawSteps &&
    got.health === want.health &&
    got.kind === want.kind
  );
}

/**
 * Throws unless the decoded entities match `state`, and returns how many there are. They are matched by name, so an
 * engine may use any ids it likes.
 */
export function check(state: ReadonlyMap<number, Entity>, viewer: Viewer, decoded: Iterable<DecodedEntity>): number {
  const held = new Map<string, DecodedEntity>();
  for (const entity of decoded) {
    if (held.has(entity.name)) throw new Error(`${entity.name} is held twice`);
    held.set(entity.name, entity);
  }
  const count = held.size;
  const centre = state.get(viewer.follow);
  for (const want of state.values()) {
    const got = held.get(want.name);
    const distance = centre ? Math.hypot(want.x - centre.x, want.z - centre.z) : 0;
    if (!got) {
      if (distance < viewer.radius - 2 * WORLD.step) throw new Error(`${want.name} is missing`);
      continue;
    }
    if (distance > viewer.radius + INTEREST_SLACK) throw new Error(`${want.name} is held ${distance} m away`);
    if (!matches(got, want)) throw new Error(`Expected ${JSON.stringify(want)}, decoded ${JSON.stringify(got)}`);
    held.delete(want.name);
  }
  if (held.size > 0) throw new Error(`${[...held.keys()][0]} is held but does not exist`);
  return count;
}
