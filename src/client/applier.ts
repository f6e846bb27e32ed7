/** Applies what has arrived: a frame's state, then its signals and calls in their order. */
import type { Limits } from '../limits.js';
import { LOOSE, PARTS } from '../wire/packets.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import type { Caller } from './caller.js';
import { type Delivery, FrameReader } from './frames.js';
import type { Line } from './line.js';
import type { Mirror } from './mirror.js';
import type { Motion } from './motion.js';
import type { Waitlist } from './waitlist.js';

const NO_IDS = new Set<number>();

export class Applier {
  readonly frames: FrameReader;
  /** Until the first state is whole. */
  isJoining = true;
  /** Set while it is recorded. It gets each packet before it is read; before a frame, with the confirmed state in place. */
  tap: ((packet: Uint8Array) => void) | undefined = undefined;
  /** That of the frame that is being applied. */
  private delivery: Delivery | undefined = undefined;

  constructor(
    core: Core,
    limits: Limits,
    private readonly line: Line,
    readonly mirror: Mirror,
    readonly motion: Motion,
    readonly waitlist: Waitlist,
    readonly caller: Caller,
  ) {
    this.frames = new FrameReader(core, mirror, motion, limits);
    motion.pictures.pacedTickOf = (entity) => this.frames.pacing?.tickOf(entity);
  }

  get progress(): number {
    const { progress } = this.frames.parts;
    return this.isJoining && progress === 1 ? 0 : progress;
  }

  /** Runs the calls on the waitlist that need no frame to go on. */
  runWaiting(): void {
    if (this.waitlist.size > 0) this.waitlist.run(NO_IDS, () => false);
  }

  private readonly runCalls = (isLeaving: (root: EntityImpl) => boolean): void => {
    const { calls, gone } = this.delivery!;
    for (let i = 0; i < calls.length; i++) {
      const call = calls[i];
      if ('args' in call) this.waitlist.add(call, this.isJoining);
      else this.caller.settle(call);
    }
    if (this.waitlist.size > 0) this.waitlist.run(gone, isLeaving);
  };

  /** @returns Whether it completed the first state, or was the first frame over a later transport. */
  apply(packet: Uint8Array, arrivedMs: number): boolean {
    const { frames, motion, waitlist } = this;
    const kind = frames.input.load(packet).get(8);
    const isFirst = this.isJoining;
    if (kind === LOOSE || kind === PARTS) this.tap?.(packet);
    if (kind === LOOSE) {
      for (const call of frames.readLoose()) waitlist.add(call, isFirst);
      this.runWaiting();
      return false;
    }
    if (kind === PARTS) {
      frames.parts.read(frames.input);
      frames.input.finish();
      return false;
    }
    const isBack = this.line.closesGap();
    if (isBack) motion.restart();
    motion.beforeFrame();
    this.tap?.(packet);
    const delivery = (this.delivery = frames.read(kind, isBack));
    motion.heard(arrivedMs);
    if (isFirst) waitlist.renew();
    this.mirror.commit(delivery.gone, this.runCalls);
    this.isJoining &&= frames.parts.isJoining;
    return !this.isJoining && (isFirst || isBack);
  }
}
