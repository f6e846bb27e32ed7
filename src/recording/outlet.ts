/** Gives a recording's bytes to its sink, in order and one write at a time. What waits for a slow sink is bounded. */
import { isThenable } from '../checks.js';
import { messageOf, ReplicationError } from '../errors.js';

/** Where a recording goes. The writer of a `WritableStream` is one. A promise that it returns is waited for. */
export interface RecordingSink {
  /** Takes the next bytes, which it may keep. */
  write(bytes: Uint8Array<ArrayBuffer>): unknown;
  /** Runs once, after the last write. */
  close?(): unknown;
}

/** @internal */
const MAX_WAITING_BYTES = 64 * 1024 * 1024;

/** @internal */
export class Outlet {
  /** How much it was given. */
  bytes = 0;
  /** Settles when the sink has taken everything and is closed. */
  readonly done: Promise<void>;
  private queue: Uint8Array[] = [];
  private queuedBytes = 0;
  private isBusy = false;
  private isClosing = false;
  private failure: ReplicationError | undefined = undefined;
  private finish!: () => void;
  private giveUp!: (error: ReplicationError) => void;

  /** @param onFailure Runs once. Nothing is taken from then on. */
  constructor(
    private readonly sink: RecordingSink,
    private readonly onFailure: (error: ReplicationError) => void,
  ) {
    const closed = new Promise<void>((resolve) => (this.finish = resolve))
      .then(() => sink.close?.())
      .catch((cause: unknown) => this.fail(unwritable(cause)))
      .then(() => (this.failure ? Promise.reject(this.failure) : undefined));
    this.done = Promise.race([closed, new Promise<never>((_, reject) => (this.giveUp = reject))]);
  }

  write(bytes: Uint8Array): void {
    if (this.isClosing) return;
    if (this.queuedBytes > MAX_WAITING_BYTES) {
      const cause = `The recording has stopped: more than ${MAX_WAITING_BYTES} bytes wait to be written`;
      const error = new ReplicationError('STALLED', `${cause}. Record to something faster.`);
      // The sink may never answer, so `done` does not wait for it.
      this.giveUp(error);
      return this.fail(error);
    }
    this.bytes += bytes.length;
    this.queuedBytes += bytes.length;
    this.queue.push(bytes);
    if (!this.isBusy) void this.drain();
  }

  close(): void {
    this.isClosing = true;
    if (!this.isBusy) this.finish();
  }

  /** What was given before is still written. */
  fail(error: ReplicationError): void {
    if (this.failure) return;
    this.failure = error;
    this.close();
    this.onFailure(error);
  }

  private async drain(): Promise<void> {
    this.isBusy = true;
    try {
      while (this.queue.length > 0) {
        for (const bytes of this.queue.splice(0)) {
          const result = this.sink.write(bytes as Uint8Array<ArrayBuffer>);
          if (isThenable(result)) await result;
          this.queuedBytes -= bytes.length;
        }
      }
    } catch (cause) {
      this.queue = [];
      // The game hears of it outside the tick, where its listener may change the world.
      await Promise.resolve();
      this.fail(unwritable(cause));
    }
    this.isBusy = false;
    if (this.isClosing) this.finish();
  }
}

function unwritable(cause: unknown): ReplicationError {
  const message = `The recording could not be written, and has stopped: ${messageOf(cause)}`;
  return new ReplicationError('SERVICE_FAILURE', message, { cause });
}
