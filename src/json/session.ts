/** One peer's session as text, on top of a `Client`. It does no I/O: a host gives it both sides' messages and the time. */
import type { Protocol, ProtocolDef } from '../assets/protocol.js';
import { Client } from '../client/client.js';
import { malformed, messageOf, ReplicationError } from '../errors.js';
import type { Limits } from '../limits.js';
import { NO_WORLD, placed } from '../schema/values/type.js';
import { asSessionError, CLOSE, FRAME, PARTS, PING } from '../wire/packets.js';
import { Deputy } from './deputy.js';
import { type Lexicon, lexiconOf } from './lexicon.js';
import { type Call, errorToJson, type Hello, JSON_VERSION, parseMessage, textOf } from './messages.js';
import { News } from './news.js';
import type { JsonObject } from './values.js';

export interface SessionHost {
  readonly limits: Limits;
  /** To the peer and back. */
  roundTripMs(): number;
  now(): number;
  toPeer(text: string): void;
  toServer(packet: Uint8Array): void;
  /** Throws if the peer makes too many. Those that are refused here never reach the server's own count. */
  countCall(): void;
  /** Ends the session for good. */
  fail(error: ReplicationError): void;
}

/** While no frames come, inputs keep the client going after this many ticks. */
const IDLE_TICKS = 1.5;

interface Greeted {
  readonly client: Client;
  readonly deputy: Deputy;
  readonly news: News;
}

export class JsonSession {
  private readonly lexicon: Lexicon;
  private readonly tickMs: number;
  private greeted: Greeted | undefined = undefined;
  private told: 'nothing' | 'welcome' | 'ready' = 'nothing';
  private hasTick = false;
  private updatedMs = 0;
  private readonly peer = { drawnTick: 0 };
  /** Whether a message since the last frame has set that. */
  private isDrawnFresh = false;

  constructor(
    private readonly protocol: ProtocolDef,
    private readonly reconnectMs: number,
    private readonly host: SessionHost,
  ) {
    this.lexicon = lexiconOf(protocol);
    this.tickMs = 1000 / protocol.tickRate;
  }

  /** A message from the peer. It never throws. */
  receive(text: string): void {
    try {
      this.read(text);
    } catch (error) {
      this.host.fail(asSessionError(error));
    }
  }

  private read(text: string): void {
    const message = parseMessage(text);
    const { greeted, host } = this;
    if (message.type === 'hello' && !greeted) return this.greet(message);
    if (!greeted) throw malformed('the first message must be hello');
    if (message.type === 'hello') throw malformed('it is a second hello');
    if (message.type === 'leave') return host.toServer(Uint8Array.of(CLOSE));
    if (message.type === 'ping') return this.tell({ type: 'pong', id: message.id });
    if (message.type === 'write') this.attempt(() => greeted.deputy.write(message));
    else {
      this.noteDrawn(greeted.client, message.drawnTick);
      if (message.type === 'input') this.attempt(() => greeted.deputy.input(message));
      else return this.call(greeted, message);
    }
    if (host.now() - this.updatedMs > IDLE_TICKS * this.tickMs) this.update();
  }

  private greet({ token, join, resume }: Hello): void {
    const { protocol, host, lexicon } = this;
    const transport = {
      // Its own pings and its goodbye say nothing about the peer.
      send: (packet: Uint8Array) => void (packet[0] === PING || packet[0] === CLOSE || host.toServer(packet)),
      close() {},
    };
    let client: Client;
    try {
      const given = lexicon.values.fromJson(protocol.join, join, { ...NO_WORLD, catalogs: protocol.catalogs });
      const limits = { ...host.limits, silenceMs: Infinity, inboxBytes: Infinity };
      const options = { token, join: given as object | undefined, resume, limits, host: { clock: () => host.now() } };
      client = new Client(protocol as unknown as Protocol, transport, options);
    } catch (error) {
      throw new ReplicationError('CONNECTION_FAILURE', `The server refused: ${messageOf(placed(error, 'join'))}`);
    }
    client.world.core.peer = this.peer;
    // They could act on what the game keeps in this process for the server.
    client.world.core.runsHooks = false;
    client.onClose((reason) => host.fail(reason));
    // If a signal was not written down, the peer's world is wrong from here on.
    client.onError((error) =>
      error.code === 'HANDLER_FAILED' ? host.fail(asSessionError(error)) : this.refuse(error),
    );
    const deputy = new Deputy(client, lexicon, host.limits, () => host.now());
    this.greeted = { client, deputy, news: new News(client, lexicon.values) };
    client.greet();
  }

  private noteDrawn({ world }: Client, given: number | undefined): void {
    const { limits } = this.host;
    const drawnTick = given ?? world.tick - this.host.roundTripMs() / this.tickMs - 1;
    this.peer.drawnTick = Math.min(world.tick, Math.max(drawnTick, world.tick - limits.rollbackMs / this.tickMs, 0));
    this.isDrawnFresh = true;
  }

  private call({ client, deputy, news }: Greeted, call: Call): void {
    const { request } = call;
    const fail = (error: ReplicationError): void =>
      request === undefined ? this.refuse(error) : news.add('results', { request, error: errorToJson(error) });
    this.host.countCall();
    this.attempt(() => {
      const pending = deputy.call(call);
      if (!pending || request === undefined) return;
      const succeed = (value: unknown): void =>
        news.add('results', { request, value: this.lexicon.values.toJson(pending.type, value, client.world.core) });
      pending.result.then(succeed, fail).catch((error: unknown) => this.host.fail(asSessionError(error)));
    }, fail);
  }

  private attempt(act: () => void, refuse = (error: ReplicationError): void => this.refuse(error)): void {
    try {
      act();
    } catch (error) {
      if (!(error instanceof ReplicationError)) throw error;
      refuse(error);
    }
  }

  private refuse(error: ReplicationError): void {
    this.tell({ type: 'error', ...errorToJson(error) });
  }

  private tell(message: JsonObject): void {
    this.host.toPeer(textOf(message));
  }

  private update(): void {
    this.greeted!.client.update((this.updatedMs = this.host.now()));
  }

  /** A packet from the server. Results are promises, so let those settle before `flush`. */
  apply(packet: Uint8Array): void {
    this.greeted!.client.receive(packet, this.host.now());
    this.hasTick = (packet[0] & FRAME) !== 0 && packet[0] !== PARTS;
    if (this.hasTick && !this.isDrawnFresh) this.peer.drawnTick++;
    this.isDrawnFresh &&= !this.hasTick;
    this.update();
  }

  /** Tells the peer what the last packet has brought. */
  flush(): void {
    const { client, news } = this.greeted!;
    if (!this.hasTick || client.closeReason) return;
    this.hasTick = false;
    if (this.told === 'nothing') this.welcome(client);
    this.tell(news.take());
    if (this.told === 'ready' || client.status !== 'connected') return;
    this.told = 'ready';
    this.tell({ type: 'ready' });
  }

  private welcome({ identity, roomId, resumeToken }: Client): void {
    this.told = 'welcome';
    this.tell({
      type: 'welcome',
      version: JSON_VERSION,
      identity,
      roomId,
      resumeToken: resumeToken ?? null,
      reconnectMs: Math.min(this.reconnectMs, Number.MAX_SAFE_INTEGER),
      definitions: this.lexicon.definitions,
    });
  }
}
