/**
 * The tokens that resume sessions. Each use makes a new one, and the old one works until the client shows that it has
 * the new: an answer that is lost must not lock a player out.
 */
import { Receipts } from '../link/receipts.js';
import { type Resume, welcomePacket } from '../wire/packets.js';
import { CallLog } from './call-log.js';
import type { ConnectionImpl } from './connection.js';

/** Fills an array with bytes that cannot be guessed. */
export type Entropy = (bytes: Uint8Array<ArrayBuffer>) => unknown;

/** What a session that can be resumed keeps. */
export interface Ticket {
  token: string;
  /** The token that was used last, and the tick at which it first was. */
  used: { readonly token: string; readonly tick: number } | undefined;
  /** In a cluster, the next token is made ahead: it must be in the store before the client has it. */
  next?: string;
  readonly receipts: Receipts;
}

const SECRET_BYTES = 16;

export class Tickets {
  private readonly byToken = new Map<string, ConnectionImpl>();

  constructor(
    private readonly roomId: string,
    private readonly reconnectMs: number,
    private readonly entropy: Entropy = (bytes) => crypto.getRandomValues(bytes),
  ) {}

  mint(): string {
    const secret = new Uint8Array(SECRET_BYTES);
    this.entropy(secret);
    return `${this.roomId}.${Array.from(secret, (byte) => byte.toString(16).padStart(2, '0')).join('')}`;
  }

  private newToken(connection: ConnectionImpl, token = this.mint()): string {
    this.byToken.set(token, connection);
    return token;
  }

  /** Tells a client that has joined or resumed its room and how to resume, if there is either to tell. */
  welcome(connection: ConnectionImpl): void {
    const { roomId, reconnectMs } = this;
    const { link, isLocal, reliableCalls: calls } = connection;
    if (reconnectMs > 0 && !isLocal) {
      connection.ticket ??= { token: this.newToken(connection), used: undefined, receipts: new Receipts(link) };
      connection.log ??= new CallLog();
    }
    const resume = connection.ticket && { token: connection.ticket.token, calls, reconnectMs };
    if (resume || roomId !== '') link.send(welcomePacket({ roomId, resume }));
  }

  /** Takes on a session of another server. */
  adopt(connection: ConnectionImpl, token: string): void {
    connection.ticket = { token, used: undefined, receipts: new Receipts(connection.link) };
    this.byToken.set(token, connection);
  }

  /** Also takes on the token before, which that session's client may still have as its only one. */
  adoptUsed(connection: ConnectionImpl, used: Ticket['used']): void {
    connection.ticket!.used = used;
    if (used) this.byToken.set(used.token, connection);
  }

  find(token: string): ConnectionImpl | undefined {
    return this.byToken.get(token);
  }

  /** Uses a connection's token, and sets its log back to what the client has. */
  redeem(connection: ConnectionImpl, { token, tick }: Resume, nowTick: number): void {
    const ticket = connection.ticket!;
    if (token === ticket.token) {
      this.forgetUsed(ticket);
      ticket.used = { token, tick: nowTick };
      ticket.token = this.newToken(connection, ticket.next);
      ticket.next = undefined;
    }
    // A new page cannot say which calls the old one ran, and none may run twice.
    connection.log!.rewind(tick || ticket.used!.tick);
    if (tick === 0) connection.reliableCalls = 0;
  }

  /** The client has applied the frames up to this tick. It says so only once it has its newest token. */
  acknowledge({ ticket, log }: ConnectionImpl, tick: number): void {
    this.forgetUsed(ticket!);
    log!.acknowledge(tick);
  }

  private forgetUsed(ticket: Ticket): void {
    if (ticket.used) this.byToken.delete(ticket.used.token);
    ticket.used = undefined;
  }

  revoke({ ticket }: ConnectionImpl): void {
    if (!ticket) return;
    this.forgetUsed(ticket);
    this.byToken.delete(ticket.token);
  }
}
