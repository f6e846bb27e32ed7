/** World transforms. An entity's transform is relative to the nearest ancestor that has one of the same kind. */
import { checkKeys } from '../checks.js';
import { ReplicationError } from '../errors.js';
import { compose, groundOf, isFlat, type Pose, relativeTo } from '../math/vectors.js';
import { TRANSFORMS } from '../schema/builtins.js';
import type { Raw } from '../schema/values/type.js';
import type { EntityImpl } from './entity.js';
import type { Site } from './extra.js';
import type { NumberColumn } from './number-column.js';

function transformOf(entity: EntityImpl): Site | undefined {
  const { transform } = entity.table;
  // A node keeps its transform to the end, even while it is built or after it is despawned.
  if (transform?.isItem) return { store: transform, row: entity.row };
  return entity.siteOf(TRANSFORMS[0]) ?? entity.siteOf(TRANSFORMS[1]);
}

/** @param onWire Whether to read the shadow, which is in world space, of a node that streams on its own. */
export function poseAt({ store, row }: Site, onWire = false): Pose {
  const pose: number[] = [];
  for (const column of store.columns) {
    const { data, width } = (onWire ? column.wire : column) as NumberColumn;
    for (let axis = 0; axis < width; axis++) pose.push(data[row * width + axis]);
  }
  return pose;
}

/** A pose as the stored values of a transform's two fields. */
export function rawsOf(pose: Pose): Raw[] {
  return isFlat(pose)
    ? [{ values: pose.slice(0, 2) }, pose[2]]
    : [{ values: pose.slice(0, 3) }, { values: pose.slice(3) }];
}

type PoseReader = (site: Site, entity: EntityImpl) => Pose;

const storedPoseOf: PoseReader = (site) => poseAt(site);

export function drawnPoseOf({ store }: Site, entity: EntityImpl): Pose {
  const fields = Object.values(entity.drawn(store.component) as Record<string, number | Record<string, number>>);
  return fields.flatMap((value) => (typeof value === 'number' ? value : Object.values(value)));
}

/** The world pose that an entity's transform is relative to. */
function frameOf(entity: EntityImpl, { store }: Site, read = storedPoseOf): Pose | undefined {
  let above = entity.extra?.parent;
  while (above && transformOf(above)?.store.component !== store.component) above = above.extra?.parent;
  return above && worldPoseOf(above, read);
}

export function worldPoseOf(entity: EntityImpl, read = storedPoseOf): Pose | undefined {
  const site = transformOf(entity);
  if (!site) return entity.extra?.parent && worldPoseOf(entity.extra.parent, read);
  const frame = frameOf(entity, site, read);
  return frame ? compose(frame, read(site, entity)) : read(site, entity);
}

/** The transform that puts an entity at `pose` in the world. */
export function localPoseFor(entity: EntityImpl, site: Site, pose: Pose): Pose {
  const frame = frameOf(entity, site);
  return frame ? relativeTo(frame, pose) : pose;
}

export function assignWorldPose(entity: EntityImpl, pose: Pose): void {
  const site = transformOf(entity);
  if (site) rawsOf(localPoseFor(entity, site, pose)).forEach((raw, i) => site.store.columns[i].assign(site.row, raw));
}

export function teleport(entity: EntityImpl, to: unknown): void {
  checkKeys(to, ['position', 'rotation'], 'entity.teleport', 'BAD_ARGUMENT');
  const site = transformOf(entity);
  if (site) {
    const { store, row } = site;
    for (const column of store.columns) column.checkWritable(row);
    const current = store.columns.map((column) => column.raw(row));
    store.check(to, current, 'entity.teleport').forEach((raw, i) => store.columns[i].assign(row, raw));
  } else if (Object.keys(to as object).length > 0) {
    throw new ReplicationError(
      'NOT_FOUND',
      `entity.teleport: ${entity.name} has no transform. Assign its fields, and then call teleport().`,
    );
  }
  entity.table.core.motion.teleported?.(entity);
}

export function worldTransformOf(entity: EntityImpl, read = storedPoseOf): object | undefined {
  const pose = worldPoseOf(entity, read);
  if (!pose) return undefined;
  const [x, y, z] = pose;
  if (isFlat(pose)) return Object.freeze({ position: Object.freeze({ x, y }), rotation: pose[2] });
  const rotation = Object.freeze({ x: pose[3], y: pose[4], z: pose[5], w: pose[6] });
  return Object.freeze({ position: Object.freeze({ x, y, z }), rotation });
}

/** Puts an entity's place on the ground into `out`. @returns False if neither it nor an ancestor has a transform. */
export function readGround(entity: EntityImpl, out: Float64Array): boolean {
  const { transform } = entity.table;
  if (transform?.isItem && entity.extra?.parent === undefined) {
    const { data, width } = transform.columns[0] as NumberColumn;
    out[0] = data[entity.row * width];
    out[1] = data[entity.row * width + width - 1];
    return true;
  }
  const pose = worldPoseOf(entity);
  if (pose) out.set(groundOf(pose));
  return pose !== undefined;
}
