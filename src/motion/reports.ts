/** What prediction and smoothing tell a game about themselves. */
import type { Entity } from '../schema/handles.js';

/** What `client.onRollback` gets. */
export interface Rollback {
  /** The tick whose state was not as predicted. */
  readonly tick: number;
  /** How many ticks were run again from it. */
  readonly replayedTicks: number;
  /** The first entity that was wrong. One that the server never spawned is no longer alive. */
  readonly entity: Entity;
  /** Such as `Transform2D.position`; undefined if what was wrong is that the entity exists, or does not. */
  readonly field: string | undefined;
}

export interface MotionStats {
  /** How far interpolated nodes are drawn behind the frames' usual arrival. */
  readonly delayMs: number;
  /** Predictions that were wrong. */
  readonly rollbacks: number;
  /** Samples and owner's writes that could not be sent. */
  readonly droppedInputs: number;
}

export interface InputStats {
  /** Inputs that wait for their tick. */
  readonly bufferedInputs: number;
  /** Ticks that ran without this client's input. */
  readonly missingInputs: number;
  /** Inputs that came after their tick. */
  readonly lateInputs: number;
  /** Inputs that came too long before their tick. */
  readonly earlyInputs: number;
  /** Inputs that came again. Datagrams repeat each on purpose. */
  readonly repeatedInputs: number;
  /** Inputs that were out of range, or lost a reference to what the client does not hold. */
  readonly droppedInputs: number;
  /** Writes to fields that the client may not write, or that `onWrite` refused. */
  readonly refusedWrites: number;
}
