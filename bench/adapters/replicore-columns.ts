/** Writes moves and health through `world.columns`. Finding each new entity's row is timed with the rest. */
import { type ColumnChunk, Transform3D } from 'replicore';
import { angle, assign, Pose, Stats, type Writer } from './replicore.js';

/** The game spawns only one prefab, so every other chunk is empty. */
const usedOf = <Chunk extends { size: number }>(chunks: readonly Chunk[]) => chunks.find(({ size }) => size > 0)!;

export const writeColumns: Writer = (world, style, byId) => {
  const plain = assign(world, style, byId);
  const rows = new Int32Array(byId.length);
  /** The ids of the entities whose rows are not known yet. */
  const unplaced = new Map<unknown, number>();
  /** Where those can be: in a row that was given up, or past the ones that were looked at. */
  const vacated: number[] = [];
  let rowsSeen = 0;
  let isStale = true;
  let stats: ColumnChunk<typeof Stats>;
  let poses: ColumnChunk<typeof Pose> | ColumnChunk<typeof Transform3D>;
  let health: Float64Array;
  let position: Float64Array;
  let heading: Float64Array;

  function askAgain(): void {
    stats = usedOf(world.columns(Stats));
    poses = style === angle ? usedOf(world.columns(Pose)) : usedOf(world.columns(Transform3D));
    ({ health } = stats.fields);
    ({ position } = poses.fields);
    heading = 'yaw' in poses.fields ? poses.fields.yaw : poses.fields.rotation;
    while (rowsSeen < stats.size) vacated.push(rowsSeen++);
    let kept = 0;
    for (const row of vacated) {
      const id = unplaced.get(stats.entity(row));
      if (id === undefined) vacated[kept++] = row;
      else rows[id] = row;
    }
    vacated.length = kept;
    unplaced.clear();
    isStale = false;
  }

  function moveWithAngle(id: number, x: number, y: number, z: number, yaw: number): void {
    if (isStale) askAgain();
    const row = rows[id];
    position[3 * row] = x;
    position[3 * row + 1] = y;
    position[3 * row + 2] = z;
    heading[row] = yaw;
    poses.changed(row);
  }

  function moveWithQuaternion(id: number, x: number, y: number, z: number, yaw: number): void {
    if (isStale) askAgain();
    const row = rows[id];
    position[3 * row] = x;
    position[3 * row + 1] = y;
    position[3 * row + 2] = z;
    heading[4 * row + 1] = Math.sin(yaw / 2);
    heading[4 * row + 3] = Math.cos(yaw / 2);
    poses.changed(row);
  }

  return {
    spawn(entity) {
      plain.spawn(entity);
      unplaced.set(byId[entity.id], entity.id);
      isStale = true;
    },
    despawn(id) {
      if (isStale) askAgain();
      vacated.push(rows[id]);
      plain.despawn(id);
    },
    move: style === angle ? moveWithAngle : moveWithQuaternion,
    setHealth(id, value) {
      if (isStale) askAgain();
      health[rows[id]] = value;
      stats.changed(rows[id]);
    },
  };
};
