/** Applies what has arrived: a frame's state, then its signals and calls in their order. */
import { LOOSE } from '../wire/packets.js';
import type { Core } from '../world/core.js';
import type { Caller } from './caller.js';
import { FrameReader } from './frames.js';
import type { Line } from './line.js';
import type { Mirror } from './mirror.js';
import type { Motion } from './motion.js';
import type { Waitlist } from './waitlist.js';

const NO_IDS = new Set<number>();

export class Applier {
  private readonly frames: FrameReader;

  constructor(
    private readonly core: Core,
    private readonly line: Line,
    private readonly mirror: Mirror,
    private readonly motion: Motion,
    private readonly waitlist: Waitlist,
    private readonly caller: Caller,
  ) {
    this.frames = new FrameReader(core, mirror, motion);
  }

  /** Runs the calls on the waitlist that need no frame to go on. */
  runWaiting(): void {
    if (this.waitlist.size > 0) this.waitlist.run(NO_IDS, () => false);
  }

  /** @returns Whether it was the first frame over its transport. */
  apply(packet: Uint8Array, arrivedMs: number): boolean {
    const { frames, motion, waitlist } = this;
    const kind = frames.input.load(packet).get(8);
    const isFirst = this.core.identity === 0;
    if (kind === LOOSE) {
      for (const call of frames.readLoose()) waitlist.add(call, isFirst);
      this.runWaiting();
      return false;
    }
    const isBack = this.line.closesGap();
    if (isBack) motion.restart();
    const { calls, gone } = frames.read(kind, isBack);
    motion.heard(arrivedMs);
    this.mirror.commit(gone, (isLeaving) => {
      for (const call of calls) {
        if ('args' in call) waitlist.add(call, isFirst);
        else this.caller.settle(call);
      }
      waitlist.run(gone, isLeaving);
    });
    return isFirst || isBack;
  }
}
