/** Brings a session back on a new connection, and sends again the calls that the old one may have lost. */
import { malformed, ReplicationError } from '../errors.js';
import type { Limits } from '../limits.js';
import type { Link } from '../link/link.js';

/** The pause after a failed attempt, and how long one may take. Each doubles with every attempt, up to its limit. */
const [LEAST_PAUSE_MS, MOST_PAUSE_MS, LEAST_ATTEMPT_MS] = [125, 2000, 3000];

interface Absence {
  readonly reason: ReplicationError;
  /** Each time is set by the first `tend` after it is needed, since it is not known before. */
  untilMs: number | undefined;
  dueMs: number | undefined;
  isDialling: boolean;
  attempts: number;
}

export class Resumer {
  /** Undefined unless the room lets sessions resume. */
  token: string | undefined = undefined;
  reconnectMs = 0;
  /** Set from the loss of a connection until the server has taken the session back. */
  absence: Absence | undefined = undefined;
  /** The reliable calls that have no receipt, their size, and how many came before them. */
  private calls: Uint8Array[] | undefined;
  private bytes = 0;
  private received = 0;
  /** How many have been handed to a connection. */
  sent = 0;

  constructor(
    private readonly link: Link,
    private readonly limits: Limits,
  ) {
    // Whether the room resumes sessions is not known before its answer.
    this.calls = link.transport.redial ? [] : undefined;
  }

  get canResume(): boolean {
    return this.calls !== undefined && this.token !== undefined;
  }

  /** Call when a frame has come, by when a token would have. */
  settle(): void {
    if (this.token === undefined) this.calls = undefined;
  }

  /** Throws unless a call can be sent, or kept until it can. */
  checkRoom(bytes: Uint8Array, label: string): void {
    const { queuedBytes } = this.limits;
    if (!this.absence || this.bytes + bytes.length <= queuedBytes) return;
    const cause = `${label} cannot wait for the connection: limits.queuedBytes, ${queuedBytes}, is used up`;
    throw new ReplicationError('LIMIT_EXCEEDED', `${cause}. Send less while client.status is 'reconnecting'.`);
  }

  sendReliable(bytes: Uint8Array): void {
    this.calls?.push(bytes);
    this.bytes += bytes.length;
    // A server that reads and gives no receipts must not make this grow for ever. Then it is not worth resuming with.
    if (this.bytes > 16 * this.limits.queuedBytes) this.calls = undefined;
    if (this.absence) return;
    this.sent++;
    this.link.send(bytes);
  }

  /** The server has this many of the reliable calls. */
  acknowledge(count: number): void {
    const { calls, received } = this;
    if (!calls) return;
    if (count < received || count > received + calls.length) throw malformed('it counts calls that were never made');
    for (const { length } of calls.splice(0, count - received)) this.bytes -= length;
    this.received = count;
  }

  /** The connection, or an attempt at a new one, has failed. */
  lose(reason: ReplicationError): void {
    const absence = (this.absence ??= { reason, untilMs: undefined, dueMs: -Infinity, isDialling: false, attempts: 0 });
    if (absence.isDialling) [absence.isDialling, absence.dueMs] = [false, undefined];
    this.link.hangUp();
  }

  /** @returns Whether to dial now. It throws once the session is past saving. */
  tend(absence: Absence, nowMs: number): boolean {
    if (nowMs >= (absence.untilMs ??= nowMs + this.reconnectMs)) {
      const { code, message } = absence.reason;
      throw new ReplicationError(code, `${message} It could not be resumed within ${this.reconnectMs} ms.`);
    }
    const growth = 2 ** absence.attempts;
    if (nowMs < (absence.dueMs ??= nowMs + Math.min(MOST_PAUSE_MS, LEAST_PAUSE_MS * growth))) return false;
    if (absence.isDialling) this.link.hangUp();
    absence.isDialling = true;
    absence.attempts++;
    // Short enough for several to fit, unless the link is known to be slower than that.
    const mostMs = Math.min(this.limits.silenceMs, Math.max(LEAST_ATTEMPT_MS, this.reconnectMs / 4));
    absence.dueMs = nowMs + Math.min(mostMs, LEAST_ATTEMPT_MS * growth) + 4 * this.link.roundTripMs;
    return true;
  }

  /** The server has taken the session back. */
  resend(): void {
    this.absence = undefined;
    this.sent = this.received + this.calls!.length;
    for (const bytes of this.calls!) this.link.send(bytes);
  }
}
