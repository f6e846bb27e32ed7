/** What a cluster drives a server by. It runs the two halves of a tick apart, and brings in others' state between them. */
import type { Core } from '../world/core.js';
import type { Replicator } from './replicator.js';
import type { RoomDef } from './room.js';
import type { Router } from './router.js';
import type { Sessions } from './sessions.js';
import type { Simulator } from './simulator.js';

export interface Workings {
  readonly core: Core;
  readonly room: RoomDef;
  readonly replicator: Replicator;
  readonly router: Router;
  readonly sessions: Sessions;
  readonly simulator: Simulator;
  /** @param first Runs when the tick has begun, before its calls. */
  run(nowMs: number, first: () => void): void;
  send(nowMs: number): void;
  /** Sets the clock forward. Timers keep the time that they had left, and clients catch up. */
  skip(ticks: number): void;
}
