/** A place in a recording, and the way from there to a later tick. It holds one chunk at a time. */
import type { Applier } from '../client/applier.js';
import { messageOf, ReplicationError } from '../errors.js';
import { KEY, tickAfter } from './format.js';
import { applyKey } from './key-reader.js';
import type { Reel } from './reel.js';

export class Cursor {
  /** The tick of the world that it has been played into; undefined before that has any state. */
  private tick: number | undefined = undefined;
  private packets: readonly Uint8Array[] = [];
  private next = 0;

  /** @param chunk The place of the next chunk: a key frame, or the first. */
  constructor(
    private readonly reel: Reel,
    private chunk: number,
  ) {}

  /** Applies everything up to a tick, for as long as `goesOn` says so. */
  playTo(target: number, applier: Applier, goesOn: () => boolean = () => true): void {
    this.reading(() => {
      while (goesOn() && (this.next < this.packets.length ? this.play(target, applier) : this.turn(target, applier)));
    });
  }

  /** Runs work that decodes what the cursor has passed, and names the place if that fails. */
  reading<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      const code = error instanceof ReplicationError && error.code;
      if (code === 'BAD_RECORDING' || code === 'CREATION_FAILURE' || code === 'SERVICE_FAILURE') throw error;
      const { from } = this.reel.chunks[Math.max(0, this.chunk - 1)];
      throw this.reel.damaged(from, `it cannot be played (${messageOf(error).replace(/\.$/, '')})`, error);
    }
  }

  private play(target: number, applier: Applier): boolean {
    const packet = this.packets[this.next];
    const tick = tickAfter(packet, this.tick ?? 0);
    if (tick > target) return false;
    this.next++;
    this.tick = tick;
    applier.apply(packet, -Infinity);
    return true;
  }

  private turn(target: number, applier: Applier): boolean {
    const { reel } = this;
    const chunk = reel.chunks.at(this.chunk);
    if (!chunk || (chunk.kind === KEY && chunk.tick > target)) return false;
    this.chunk++;
    if (chunk.kind !== KEY) [this.packets, this.next] = [reel.packetsOf(chunk), 0];
    // A key frame says nothing new to a world that has got to its tick.
    else if (chunk.tick !== this.tick) applyKey(applier, reel.contentOf(chunk));
    if (chunk.kind === KEY) this.tick = chunk.tick;
    return true;
  }
}
