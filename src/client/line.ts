/** The part of a client that runs when packets arrive. It calls no game code: what it learns waits for `update`. */
import { BitSource } from '../bits/source.js';
import { malformed, ReplicationError } from '../errors.js';
import type { Limits } from '../limits.js';
import { ClientLink, PACKET_OVERHEAD } from '../link/client-link.js';
import type { Transport } from '../link/transport.js';
import { Receipts } from '../link/receipts.js';
import { asSessionError, CALLS, CLOSE, type Hello, helloPacket, LOOSE, MISMATCH } from '../wire/packets.js';
import { PARTS, PAUSE, readClose, readMismatch, readWelcome, RECEIPT, WELCOME } from '../wire/packets.js';
import { objects } from '../world/bag.js';
import type { Core } from '../world/core.js';
import type { ClientHost } from './options.js';
import { Resumer } from './resumer.js';

/** When a frame has waited this long for `update`, the server is asked to send no more. */
const UNAPPLIED_MS = 1000;

export class Line {
  readonly link: ClientLink;
  readonly resumer: Resumer;
  roomId = '';
  /** Frames and loose calls that wait for `update`, and when each became ready. */
  readonly inbox = objects<Uint8Array>();
  readonly arrivals: number[] = [];
  /** What ends the session once the inbox is applied. */
  ending: ReplicationError | undefined = undefined;
  /** Set from the loss of a connection until the first frame of the next is applied. */
  hasGap = false;
  private readonly clock: (() => number) | undefined;
  private readonly input = new BitSource();
  private readonly receipts: Receipts;
  private inboxBytes = 0;
  private waitingSinceMs = 0;
  private asksForPause = false;
  /** Set once parts have come, which show that the server is there before any frame does. */
  private hasParts = false;
  /** The token that a resume has brought. A page can save it only once it is connected, so the old one serves until then. */
  private nextToken: string | undefined = undefined;
  private mustConfirmToken = false;

  constructor(
    private readonly core: Core,
    private readonly limits: Limits,
    transport: Transport,
    readonly hello: Hello,
    { clock, firstCount = 0 }: ClientHost = {},
  ) {
    this.clock = clock;
    this.link = new ClientLink(transport, firstCount, (frame, nowMs) => this.queue(frame, nowMs));
    this.resumer = new Resumer(this.link, limits);
    this.receipts = new Receipts(this.link);
  }

  greet(resume = this.hello.resume): void {
    this.link.send(helloPacket(this.core.protocol, { ...this.hello, resume }));
  }

  receive(bytes: Uint8Array, nowMs: number): void {
    if (this.ending || this.link.isHungUp) return;
    try {
      const { inboxBytes } = this.limits;
      if (bytes.length > inboxBytes || this.link.heldBytes > inboxBytes) throw tooLarge(inboxBytes);
      if (this.link.receive(bytes, nowMs)) return;
      if (bytes[0] === LOOSE) return this.queue(bytes, nowMs);
      const kind = this.input.load(bytes).get(8);
      const isAnswer = this.core.identity === 0 || this.resumer.absence !== undefined;
      if (kind === CLOSE) this.refused(readClose(this.input));
      else if (kind === MISMATCH && isAnswer) this.ending = readMismatch(this.input, this.core.protocol.manifest);
      else if (kind === WELCOME && isAnswer) this.welcome();
      else if (kind === RECEIPT) this.resumer.acknowledge(this.input.getWide());
      else throw malformed('it is of no known kind');
      this.input.finish();
    } catch (error) {
      this.end(asSessionError(error));
    }
  }

  /** A greeting that took too long has failed one attempt to resume, and the session may still be there. */
  private refused(reason: ReplicationError): void {
    if (this.resumer.absence && reason.code === 'TIMEOUT') this.resumer.lose(reason);
    else this.ending = reason;
  }

  private welcome(): void {
    const { resumer } = this;
    const { roomId, resume } = readWelcome(this.input);
    this.roomId = roomId;
    if (!resume) return;
    if (resumer.absence || this.hello.resume) this.nextToken = resume.token;
    else resumer.token = resume.token;
    resumer.reconnectMs = resume.reconnectMs;
    if (!resumer.absence) return;
    resumer.acknowledge(resume.calls);
    resumer.resend();
  }

  private queue(bytes: Uint8Array, nowMs: number): void {
    const { inbox } = this;
    const { inboxBytes } = this.limits;
    if (inbox.length > 0 && this.inboxBytes + bytes.length > inboxBytes) {
      const cause = `More than limits.inboxBytes, ${inboxBytes}, wait for update()`;
      throw new ReplicationError('STALLED', `${cause}. Call it every frame.`);
    }
    // Inside one process, packets take no time and come with none.
    const hostMs = Number.isFinite(nowMs) ? nowMs : (this.clock?.() ?? 0);
    if (inbox.length === 0) this.waitingSinceMs = hostMs;
    else if (!this.asksForPause && hostMs - this.waitingSinceMs > UNAPPLIED_MS) this.askForPause(true);
    this.hasParts ||= bytes[0] === PARTS;
    if (bytes[0] & CALLS) this.receipts.dueBytes += bytes.length;
    this.inboxBytes += bytes.length + PACKET_OVERHEAD;
    this.arrivals[inbox.length] = nowMs;
    inbox.push(bytes);
  }

  private askForPause(isAsked: boolean): void {
    this.asksForPause = isAsked;
    this.link.send(Uint8Array.of(PAUSE, Number(isAsked)));
  }

  closed(reason: ReplicationError | undefined): void {
    if (this.ending || this.link.isHungUp) return;
    if (reason && reason.code !== 'DISCONNECTION' && reason.code !== 'CONNECTION_FAILURE') return this.end(reason);
    const wasIn = this.core.identity !== 0 || this.inbox.length > 0;
    this.lose(
      reason ??
        (wasIn
          ? new ReplicationError('DISCONNECTION', 'The connection to the server was lost.')
          : new ReplicationError('CONNECTION_FAILURE', 'The server closed the connection without an answer.')),
    );
  }

  private lose(reason: ReplicationError): void {
    if (this.core.identity === 0 || !this.resumer.canResume) return void (this.ending = reason);
    this.hasGap = true;
    this.resumer.lose(reason);
  }

  /** Call before a frame is applied. @returns Whether frames may have been lost before it. */
  closesGap(): boolean {
    const { resumer, nextToken } = this;
    if (nextToken !== undefined) [resumer.token, this.nextToken, this.mustConfirmToken] = [nextToken, undefined, true];
    if (!this.hasGap || resumer.absence) return false;
    this.hasGap = false;
    return true;
  }

  clearInbox(): void {
    // Setting the length to 0 would give the array's memory back, and the next frame would ask for it again.
    while (this.inbox.pop());
    this.inboxBytes = 0;
  }

  /** Ends the session for good, and tells the server that it need keep no seat. */
  end(reason: ReplicationError): void {
    this.ending ??= reason;
    this.link.hangUp(Uint8Array.of(CLOSE));
  }

  /** Call when the inbox has been applied. */
  keepAlive(nowMs: number): void {
    const { link, resumer, core } = this;
    const { silenceMs } = this.limits;
    const isIn = core.identity !== 0;
    if (this.ending) return;
    if (link.advance(nowMs, !isIn && !this.hasParts) >= silenceMs && !resumer.absence) {
      this.lose(
        isIn
          ? new ReplicationError('TIMEOUT', `Nothing was heard from the server for ${silenceMs} ms.`)
          : new ReplicationError('CONNECTION_FAILURE', `No server answered within ${silenceMs} ms.`),
      );
    }
    // Pongs and attempts are timed by the host, whose clock need not be the game loop's.
    if (resumer.absence) return this.redial(this.clock?.() ?? nowMs);
    if (this.ending) return;
    if (this.asksForPause) this.askForPause(false);
    if (!isIn) return;
    resumer.settle();
    // Any receipt tells the server that the newest token is in use, which ends the one before.
    if (this.mustConfirmToken) this.receipts.send(core.tick);
    else if (resumer.token !== undefined && this.nextToken === undefined) this.receipts.sendIfDue(core.tick);
    this.mustConfirmToken = false;
    link.ping(this.clock?.() ?? nowMs);
  }

  /** Tries for a new connection, if one is needed and it is time to. */
  redial(nowMs: number): void {
    const { link, resumer } = this;
    const { absence, token } = resumer;
    if (!absence || this.ending) return;
    try {
      if (!resumer.tend(absence, nowMs)) return;
    } catch (error) {
      return this.end(asSessionError(error));
    }
    // The server sends the calls of frames that were not applied again.
    this.clearInbox();
    this.asksForPause = this.mustConfirmToken = false;
    this.nextToken = undefined;
    try {
      link.attach(link.transport.redial!(token!));
      this.greet({ token: token!, tick: this.core.tick, calls: resumer.sent });
    } catch {
      resumer.lose(absence.reason);
    }
  }
}

export function tooLarge(inboxBytes: number): ReplicationError {
  const cause = `The server sent a packet past limits.inboxBytes, ${inboxBytes}`;
  return new ReplicationError('FLOODED', `${cause}. Raise it, or show this client less.`);
}
