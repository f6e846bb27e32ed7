/**
 * Engine-neutral workloads, computed up front so that only the engine is timed. Positions are unrounded metres (y is
 * up) and yaw is radians in [0, 2π): rounding to the wire's precision is the engine's job.
 *
 * Ids are below `capacity`; a freed id is not reused in the same tick; an entity moves at most once per tick, and not
 * in the tick it spawns; names are unique ASCII.
 */

/** The map's side and height and the precision of a position, in metres. */
export const WORLD = Object.freeze({ size: 2048, height: 256, step: 0.01, yawSteps: 1024, hz: 30 });

export interface DecodedEntity {
  x: number;
  y: number;
  z: number;
  yaw: number;
  health: number;
  kind: number;
  name: string;
}

export interface Entity extends DecodedEntity {
  id: number;
}

export interface Viewer {
  /** The id of the entity at the centre of the view, or -1. */
  readonly follow: number;
  /** In metres; Infinity to see all. */
  readonly radius: number;
}

/** Operations, applied in the order listed. */
export interface Tick {
  readonly despawns: Uint32Array;
  readonly spawns: readonly Entity[];
  readonly moveIds: Uint32Array;
  /** x, y, z and yaw for each of `moveIds`. */
  readonly moves: Float32Array;
  readonly healthIds: Uint32Array;
  readonly healths: Uint8Array;
}

export interface Workload {
  readonly name: string;
  readonly hz: number;
  readonly capacity: number;
  /** The viewers connect just before the last tick is sent. */
  readonly lateJoin: boolean;
  readonly initial: readonly Entity[];
  readonly viewers: readonly Viewer[];
  readonly ticks: readonly Tick[];
}

/** Takes a workload's writes. */
export interface Sink {
  spawn(entity: Entity): void;
  despawn(id: number): void;
  move(id: number, x: number, y: number, z: number, yaw: number): void;
  setHealth(id: number, health: number): void;
}
