/** A socket on its way into a room. It is authenticated first, so that a stranger never makes or holds a room. */
import { BitSource } from '../bits/source.js';
import { TRY_ANOTHER } from '../browser/route.js';
import { malformed, ReplicationError } from '../errors.js';
import { NO_WORLD } from '../schema/values/type.js';
import { type Pass, refused } from '../server/door.js';
import { asSessionError, HELLO, type Hello, isSessionError, mismatchPacket, readHello } from '../wire/packets.js';
import type { Instance } from './instance.js';
import type { Matchmaker } from './matchmaker.js';
import type { ClientSocket, Holder } from './socket.js';
import { timerMs } from './time.js';
import { noRoom, type Wish } from './wish.js';

/** Roughly what holding a packet costs beyond its bytes, so that tiny ones count too. */
const PACKET_OVERHEAD = 128;

export const ABSENT = 'it is not at work in its cluster';

export class Handshake implements Holder {
  private readonly packets: Uint8Array[] = [];
  private readonly timer: NodeJS.Timeout;

  /** @param pending Has it until it is in a room, refused or gone. */
  constructor(
    private readonly socket: ClientSocket,
    private readonly wish: Wish,
    private readonly matchmaker: Matchmaker,
    private readonly pending: Set<Handshake>,
  ) {
    const { silenceMs } = matchmaker.limits;
    const late = (): void => this.fail(new ReplicationError('TIMEOUT', `Joining took longer than ${silenceMs} ms.`));
    this.timer = setTimeout(late, timerMs(silenceMs));
    pending.add(this);
    socket.handTo(this, false);
  }

  receive(bytes: Uint8Array): void {
    const { messageBytes, handshakeBytes } = this.matchmaker.limits;
    if (bytes.length > messageBytes) {
      const cause = `A packet of ${bytes.length} bytes is past limits.messageBytes, ${messageBytes}.`;
      return this.fail(new ReplicationError('FLOODED', cause));
    }
    if (this.packets.length * PACKET_OVERHEAD > handshakeBytes)
      return this.fail(new ReplicationError('FLOODED', 'The client sent too many packets before it had joined.'));
    if (this.packets.push(bytes) === 1) this.greet(bytes).catch((error: unknown) => this.fail(asSessionError(error)));
  }

  closed(): void {
    this.finish();
  }

  fail(error: ReplicationError): void {
    if (!this.finish()) return;
    this.matchmaker.monitor.counters?.refused(error.code);
    // A refusal would end a session that another server can resume.
    if (this.matchmaker.isAbsent(this.wish.kind)) this.socket.close(TRY_ANOTHER, ABSENT);
    else this.socket.refuse(error);
  }

  /** @returns False if it was over already. */
  private finish(): boolean {
    clearTimeout(this.timer);
    return this.pending.delete(this);
  }

  private async greet(bytes: Uint8Array): Promise<void> {
    const { protocol } = this.wish.kind.def;
    const input = new BitSource().load(bytes);
    if (input.get(8) !== HELLO) throw malformed('it is of no kind that fits here');
    const hello = readHello(input, protocol);
    if (!hello) {
      this.socket.send(mismatchPacket(protocol.manifest));
      throw new ReplicationError('JIP_ERROR', 'The client was built from other definitions.');
    }
    if (hello.resume !== undefined) return this.resume();
    await this.matchmaker.place(this.wish, {
      auth: await this.authenticate(hello),
      isWaiting: () => this.pending.has(this),
      enter: (room, pass) => this.enter(room, pass),
    });
  }

  /** The session checks the token, and the seat is the client's already. */
  private resume(): void {
    const { room, kind } = this.wish;
    const home = room ?? this.matchmaker.permanent.get(kind.name);
    if (!home) throw refused('a session can only be resumed with the id of its room');
    if (home.state !== 'running') throw noRoom(home.id);
    this.enter(home, undefined);
  }

  private async authenticate({ token, join }: Hello): Promise<unknown> {
    const { room, kind } = this.wish;
    const { protocol, authenticate } = kind.def;
    if (!authenticate) return undefined;
    const request = { join: protocol.join.copy(join, { ...NO_WORLD, catalogs: protocol.catalogs }) as never };
    try {
      const auth = await authenticate(token, request);
      if (auth) return auth;
    } catch (error) {
      if (isSessionError(error)) throw new ReplicationError('CONNECTION_FAILURE', error.message);
      (room ?? this.matchmaker.permanent.get(kind.name) ?? this.matchmaker.monitor).failed('authenticate', error);
    }
    throw refused('not authenticated');
  }

  private enter(room: Instance, pass: Pass | undefined): void {
    if (this.matchmaker.isAbsent(this.wish.kind)) throw refused(ABSENT);
    room.enter(this.socket, this.packets, pass);
    this.finish();
  }
}
