/** Runs this server's share of a world that spans many, on the time of day rather than the host's scheduler. */
import { now } from '../browser/drive.js';
import type { Member } from '../cluster/member.js';
import { ReplicationError } from '../errors.js';
import type { Stop } from '../schema/handles.js';
import type { Server } from '../server/server.js';
import type { Membership } from './fleet.js';
import type { ClientSocket } from './socket.js';
import { runAfter } from './time.js';

/** What a share needs of its room. */
export interface Sharer {
  readonly sockets: ReadonlySet<ClientSocket>;
  ticked(ms: number): void;
  stop(): void;
  fail(error: unknown): void;
}

export class Share {
  readonly member: Member;
  /** Resolves when it takes players. It rejects if the world refuses it, and never settles if it ends first. */
  readonly ready: Promise<void>;
  private settle: { resolve(): void; reject(error: unknown): void } | undefined;
  private cancel: Stop | undefined = undefined;
  private isStopped = false;
  private activeMs = now();
  private spentMs = 0;

  constructor(
    private readonly server: Server,
    private readonly membership: Membership,
    private readonly sharer: Sharer,
  ) {
    this.member = membership.member;
    this.ready = new Promise((resolve, reject) => (this.settle = { resolve, reject }));
    this.cancel = runAfter(0, this.run);
  }

  get isTaking(): boolean {
    return this.member.state === 'ready' && !this.member.isSuspended;
  }

  drain(): void {
    this.member.drain();
  }

  stop(): void {
    this.isStopped = true;
    this.cancel?.();
    this.membership.close();
  }

  private readonly run = (): void => {
    const { member, server, sharer } = this;
    const [nowMs, tick] = [now(), server.tick];
    let waitMs: number;
    try {
      waitMs = member.advance(nowMs, Date.now());
    } catch (error) {
      return this.settle ? this.settle.reject(error) : sharer.fail(error);
    }
    if (server.tick !== tick) {
      sharer.ticked(this.spentMs);
      this.spentMs = 0;
    }
    this.spentMs += now() - nowMs;
    if (this.isStopped) return;
    if (member.state === 'left' || member.state === 'expelled') return this.end();
    this.cancel = runAfter(waitMs, this.run);
    if (member.state === 'ready') {
      this.settle?.resolve();
      this.settle = undefined;
    }
    // The last server of a world runs no ticks while it writes its checkpoint, and so is never suspended.
    if (member.isSuspended || !this.membership.isConnected()) this.waitOut(nowMs - this.activeMs);
    else this.activeMs = nowMs;
  };

  /** It cannot tell whether the broker is down or only out of its own reach, so players get half their time for each. */
  private waitOut(suspendedMs: number): void {
    const { reconnectMs } = this.server.workings.room;
    if (this.member.state === 'draining' && suspendedMs > this.membership.leaseMs) this.end();
    else if (reconnectMs > 0 && suspendedMs > reconnectMs / 2) this.cutSockets();
  }

  private cutSockets(): void {
    for (const socket of this.sharer.sockets) socket.close();
  }

  /** Lets its players resume elsewhere. They have not left, and `onLeave` would save what is no longer true. */
  abandon(): void {
    const { sessions } = this.server.workings;
    this.cutSockets();
    for (const connection of sessions.joined) if (connection.ticket) sessions.letGo(connection);
  }

  private end(): void {
    const { member, server, sharer } = this;
    if (member.state === 'expelled') {
      const cause = 'This server was silent for longer than leaseMs, and others have taken over from it';
      server.workings.core.reporter.report(new ReplicationError('SERVICE_FAILURE', `${cause}. It drops what it had.`));
    }
    try {
      this.abandon();
      sharer.stop();
    } catch (error) {
      sharer.fail(error);
    }
  }
}
