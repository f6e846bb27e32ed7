/** What a host tells its operator: errors that no room has taken, and counts for the metrics. */
import { messageOf, ReplicationError } from '../errors.js';
import type { Server } from '../server/server.js';

/** Every argument is from a fixed set, since each becomes a label. */
export interface Counters {
  refused(reason: string): void;
  joined(kind: string): void;
  left(kind: string, code: string): void;
  ticked(kind: string, ms: number): void;
  failed(code: string): void;
}

export class Monitor {
  /** Set when metrics are asked for. */
  counters: Counters | undefined = undefined;
  /** Set when the inspector is on. */
  onServer: ((server: Server) => void) | undefined = undefined;
  bytesSent = 0;
  bytesReceived = 0;

  constructor(private readonly onError: ((error: ReplicationError, roomId?: string) => unknown) | undefined) {}

  report(error: ReplicationError, roomId?: string): void {
    this.counters?.failed(error.code);
    if (!this.onError) return console.error(error);
    try {
      Promise.resolve(this.onError(error, roomId)).catch(console.error);
    } catch (thrown) {
      console.error(thrown);
    }
  }

  failed(what: string, cause: unknown): void {
    this.report(new ReplicationError('HANDLER_FAILED', `A callback of ${what} threw: ${messageOf(cause)}`, { cause }));
  }
}
