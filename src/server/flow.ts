/** Backpressure. A frame is never dropped: none is built while a client cannot take it, and then a catch-up is. */
import { BitSink } from '../bits/sink.js';
import { ReplicationError } from '../errors.js';
import type { Limits } from '../limits.js';
import { isIdle, PARTS } from '../wire/packets.js';
import type { Core } from '../world/core.js';
import { CallLog } from './call-log.js';
import type { ConnectionImpl } from './connection.js';
import { LOOSE_BITS, type Outbox } from './outbox.js';

/** Frames stop once this share of `limits.queuedBytes` waits, beyond the largest frame, and go on below the second. */
const [BACKED_UP, DRAINED] = [1 / 16, 1 / 64];
/** Or a client could have a snapshot made for it every other tick. */
const LEAST_ASKED_CATCH_UP_MS = 1000;

export class Flow {
  private readonly loose = new BitSink();

  constructor(
    private readonly core: Core,
    private readonly limits: Limits,
    private readonly outbox: Outbox,
  ) {}

  /** Decides whether an open connection gets this tick's frame. @returns An error if it has been blocked for too long. */
  regulate(connection: ConnectionImpl): ReplicationError | undefined {
    const { link, dropped, blockedSinceMs } = connection;
    const { queuedBytes, silenceMs } = this.limits;
    const room =
      blockedSinceMs === undefined ? BACKED_UP * queuedBytes + connection.largestFrameBytes : DRAINED * queuedBytes;
    const isBlocked = !dropped && (link.queuedBytes > room || link.isBlocked);
    connection.blockedSinceMs = isBlocked ? (blockedSinceMs ?? link.awakeMs) : undefined;
    const isAsked = connection.asksForPause || (connection.isPaused && this.core.nowMs < connection.pausedUntilMs);
    if (isBlocked || dropped || isAsked) this.hold(connection);
    else if (connection.isPaused) {
      connection.isPaused = false;
      this.outbox.watchAgain(connection);
    }
    if (!isBlocked || link.awakeMs - connection.blockedSinceMs! < silenceMs) return undefined;
    return new ReplicationError('STALLED', `The client took no data for limits.silenceMs, ${silenceMs} ms.`);
  }

  /** Builds no frame for a connection until `regulate` finds that it can take one. */
  hold(connection: ConnectionImpl): void {
    connection.isPaused = connection.isBehind = true;
    connection.log ??= new CallLog();
  }

  /** A connection has a new transport. */
  restart(connection: ConnectionImpl): void {
    connection.blockedSinceMs = undefined;
    connection.asksForPause = false;
    connection.pausedUntilMs = 0;
    if (connection.view.load) connection.view.load.isLost = true;
  }

  /** The client's `update` has stopped, or goes on. */
  pause(connection: ConnectionImpl, isAsked: boolean): void {
    connection.asksForPause = isAsked;
    connection.pausedUntilMs = connection.caughtUpMs + LEAST_ASKED_CATCH_UP_MS;
  }

  /** The last part of a tick, for one connection. It throws what its transport throws. */
  send(connection: ConnectionImpl, frame: Uint8Array | undefined, nowMs: number): void {
    const { link, loose } = connection;
    if (!frame || !isIdle(frame)) connection.newsTick = this.core.tick;
    if (frame) {
      // A join may be larger than the limit by itself.
      connection.largestFrameBytes = Math.max(connection.largestFrameBytes, frame.length);
    }
    if (frame && frame[0] !== PARTS) {
      connection.frames++;
      if (connection.log) this.markSent(connection, connection.log);
    }
    if (connection.dropped) return loose.clear();
    link.sendFrame(frame, nowMs);
    if (loose.size > 0) this.sendLoose(connection);
    link.ping(nowMs);
    connection.ticket?.receipts.sendIfDue(connection.reliableCalls);
    const { budget, pacer, view } = connection;
    if (!budget) return;
    budget.charge(link.stats.bytesSent, connection.isBehind || view.load?.isJoining === true);
    pacer?.measure(frame?.length ?? 0, budget.lastBytes);
  }

  private markSent(connection: ConnectionImpl, log: CallLog): void {
    if (connection.isBehind) connection.caughtUpMs = this.core.nowMs;
    // It may have been dropped since its frame was built.
    connection.isBehind = connection.isPaused;
    // A frame is lost only with its connection, so without a way to resume there is no more to keep.
    if (connection.ticket) log.markSent(this.core.tick);
    else if (!connection.isBehind) connection.log = undefined;
  }

  private sendLoose({ link, loose: calls }: ConnectionImpl): void {
    const { loose: out } = this;
    for (let i = 0; i < calls.size;) {
      out.reset();
      for (; i < calls.size && out.bitLength + calls.items[i].to - calls.items[i].from < LOOSE_BITS; i++) {
        out.flag(true);
        out.copy(calls.items[i].sink, calls.items[i].from, calls.items[i].to);
      }
      out.flag(false);
      link.sendLooseCalls(out.toBytes());
    }
    calls.clear();
  }

  /** @returns An error if more waits for a client than may. */
  overflow({ link, log, dropped, largestFrameBytes }: ConnectionImpl): ReplicationError | undefined {
    const { queuedBytes } = this.limits;
    if (Math.max(dropped ? 0 : link.queuedBytes, log?.bytes ?? 0) <= queuedBytes + largestFrameBytes) return undefined;
    const cause = `The client stopped taking data, and limits.queuedBytes, ${queuedBytes}, is used up.`;
    return new ReplicationError('STALLED', cause);
  }
}
