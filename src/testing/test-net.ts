/** A server and its clients on a simulated network. No real time passes, and a seed repeats a run exactly. */
import type { Protocol } from '../assets/protocol.js';
import { checkKeys, checkNumber } from '../checks.js';
import { Client, CLIENT_KEYS, type ClientOptions } from '../client/client.js';
import { badArgument, show } from '../errors.js';
import type { Limits } from '../limits.js';
import type { Transport } from '../link/link.js';
import { hashText } from '../math/hash.js';
import type { Stop } from '../schema/handles.js';
import type { Connection } from '../server/connection.js';
import type { Room } from '../server/room.js';
import { type Endpoint, Server } from '../server/server.js';
import { isIdle } from '../wire/packets.js';
import { Listeners } from '../world/listeners.js';
import { type Conditions, conditionsOf, type LinkOptions, PERFECT, Pipe, seededRandom } from './pipe.js';

export interface TestNetOptions {
  /** 1 unless set. */
  readonly seed?: number;
  /** Perfect unless set. */
  readonly link?: LinkOptions;
  readonly limits?: Partial<Limits>;
  /** The values of the room's `options`. */
  readonly options?: object;
}

export interface JoinOptions<Join = unknown> extends ClientOptions<Join> {
  /** This client's own link. */
  readonly link?: LinkOptions;
  /** Joins with other definitions than the server's. */
  readonly protocol?: Protocol;
}

/** Compared member by member, so that the `TestNet` of any game fits a parameter of type `TestNet`. */
type Spelled<T> = { readonly [K in keyof T]: T[K] };

export interface Packet {
  readonly client: Client;
  readonly to: 'server' | 'client';
  readonly bytes: Uint8Array;
}

interface Seat {
  readonly connection: unknown;
  readonly up: Pipe;
  readonly down: Pipe;
}

/** A world that never stops changing is given this many trips across the link after a client last said something. */
const SETTLE_ROUNDS = 8;
/** A chain of replies that never ends is given this many. */
const MOST_ROUNDS = 128;
/** And a link that lets next to nothing through is given this long. */
const SETTLE_MS = 120_000;
/** Two sixtieths of a second must still make a thirtieth. */
const ROUNDING_MS = 1e-6;

export class TestNet<Auth = unknown, Join = unknown> {
  readonly server: Server<Auth, Join>;
  readonly #seats = new Map<Client, Seat>();
  readonly #pipes: Pipe[] = [];
  readonly #link: Conditions;
  readonly #limits: Partial<Limits> | undefined;
  readonly #seeds: () => number;
  readonly #onPacket: Listeners<[Packet]>;
  #steps = 0;
  #nowMs = 0;
  #stepping = false;

  constructor(game: Room<Auth, Join> | Protocol<Join>, options: TestNetOptions = {}) {
    checkKeys(options, ['seed', 'link', 'limits', 'options'], 'TestNet', 'BAD_ARGUMENT');
    const seed = checkNumber(options.seed ?? 1, -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER, 'TestNet: seed');
    // The generator takes 32 bits, and would make one seed of all fractions.
    this.#seeds = seededRandom((seed | 0) === seed ? seed : hashText(String(seed)));
    this.#link = conditionsOf(options.link ?? {}, PERFECT);
    this.#limits = options.limits;
    this.server = new Server(game, { limits: options.limits, options: options.options });
    this.#onPacket = new Listeners('onPacket', this.server.world.core.reporter);
  }

  /** Virtual time. */
  get nowMs(): number {
    return this.#nowMs;
  }

  /**
   * Adds a client. Its greeting takes no time, so `onJoin` has run when this returns; its state comes with the next tick.
   * If `authenticate` or `onJoin` is async, `await` something before stepping, so that its promise can resolve.
   */
  join(options: Spelled<JoinOptions<Join>> = {}): Client {
    checkKeys(options, [...CLIENT_KEYS, 'link', 'protocol'], 'net.join', 'BAD_ARGUMENT');
    const { link = {}, protocol = this.server.world.core.protocol as unknown as Protocol, ...rest } = options;
    const conditions = conditionsOf(link, this.#link);
    const [up, down] = [this.#pipeTo(() => endpoint, PERFECT), this.#pipeTo(() => client, conditions)];
    const toServer = this.#transportOver(up, 'server', () => client);
    const toClient = this.#transportOver(down, 'client', () => client);
    const host = { clock: () => this.#nowMs };
    const client: Client = new Client(protocol, toServer, { limits: this.#limits, ...(rest as ClientOptions), host });
    const { endpoint, connection } = this.server.acceptConnection(toClient);
    this.#seats.set(client, { connection, up, down });
    this.#pipes.push(up, down);
    client.greet();
    // Only the greeting has a perfect link.
    up.conditions = conditions;
    up.deliverNext();
    return client;
  }

  #pipeTo(end: () => Endpoint, conditions: Conditions): Pipe {
    return new Pipe(conditions, seededRandom(this.#seeds() * 2 ** 32), (bytes, nowMs) => {
      this.#nowMs = nowMs;
      if (bytes) end().receive(bytes, nowMs);
      else end().closed();
    });
  }

  #transportOver(pipe: Pipe, to: Packet['to'], client: () => Client): Transport {
    return {
      send: (bytes) => {
        this.#onPacket.emit({ client: client(), to, bytes });
        pipe.send(bytes, this.#nowMs, !isIdle(bytes));
      },
      close: () => pipe.send(undefined, this.#nowMs, true),
      get loss() {
        return pipe.loss;
      },
      get queuedBytes() {
        return pipe.queuedBytes;
      },
    };
  }

  #seatOf(client: Client, place: string): Seat {
    const seat = this.#seats.get(client);
    if (seat) return seat;
    throw badArgument(`${place} needs a client from this net's join(), but got ${show(client)}.`);
  }

  /** The server's side of a client. */
  connectionOf(client: Client): Connection<Auth, Join> {
    return this.#seatOf(client, 'net.connectionOf').connection as never;
  }

  /** Changes a client's link from now on. What is left out stays as it is. */
  setLink(client: Client, link: LinkOptions): void {
    const { up, down } = this.#seatOf(client, 'net.setLink');
    for (const pipe of [up, down]) pipe.resend(this.#nowMs);
    up.conditions = down.conditions = conditionsOf(link, up.conditions);
  }

  /** Runs for each packet as it is sent. */
  onPacket(listener: (packet: Packet) => unknown): Stop {
    return this.#onPacket.add(listener);
  }

  /** Runs ticks. On a perfect link, each reaches the clients before the next. */
  step(ticks = 1): void {
    if (!Number.isInteger(ticks) || ticks < 0)
      throw badArgument(`net.step needs a whole number of ticks, but got ${show(ticks)}.`);
    this.#alone(() => {
      for (let i = 0; i < ticks; i++) {
        this.#tick();
        this.#updateClients();
      }
    });
  }

  /** Lets time pass as between two drawn frames: it runs the ticks that fall due, and then updates each client once. */
  advance(ms: number): void {
    const endMs = this.#nowMs + checkNumber(ms, 0, Number.MAX_SAFE_INTEGER, 'net.advance: the time in milliseconds');
    this.#alone(() => {
      while (this.#nextTickMs <= endMs + ROUNDING_MS) this.#tick();
      this.#deliver(Math.max(endMs, this.#nowMs));
      this.#updateClients();
    });
  }

  #alone(run: () => void): void {
    if (this.#stepping) throw badArgument('The net cannot be stepped from inside a step. Do it outside callbacks.');
    this.#stepping = true;
    try {
      run();
    } finally {
      this.#stepping = false;
    }
  }

  get #nextTickMs(): number {
    return ((this.#steps + 1) * 1000) / this.server.world.core.protocol.tickRate;
  }

  #updateClients(): void {
    for (const client of this.#seats.keys()) client.update(this.#nowMs);
  }

  #tick(): void {
    const nowMs = this.#nextTickMs;
    this.#steps++;
    this.#deliver(nowMs);
    this.server.step(nowMs);
    this.#deliver(nowMs);
  }

  /** Delivers what is due. A pong goes out at the moment when its ping arrived. */
  #deliver(untilMs: number): void {
    for (let busy = true; busy;) {
      busy = false;
      for (const pipe of this.#pipes) for (; pipe.isDue(untilMs); busy = true) pipe.deliverNext();
    }
    this.#nowMs = untilMs;
  }

  /**
   * Runs ticks until everything that has happened so far, and the replies that it sets off, has reached everyone.
   * It does not wait for timers or promises, and it ends even if the world never stops changing.
   */
  settle(): void {
    const endMs = this.#nowMs + SETTLE_MS;
    const news = (side: 'up' | 'down'): number =>
      [...this.#seats.values()].reduce((sum, seat) => sum + seat[side].lastNews, 0);
    for (let round = 0, left = SETTLE_ROUNDS; left > 0 && round < MOST_ROUNDS; round++, left--) {
      const [up, down] = [news('up'), news('down')];
      const wasBusy = this.#pipes.some(({ delivered, lastNews }) => delivered < lastNews);
      this.step();
      const due = this.#pipes.map((pipe) => [pipe, pipe.lastNews] as const);
      while (this.#nowMs < endMs && due.some(([pipe, count]) => pipe.delivered < count && pipe.conditions.loss < 1))
        this.step();
      if (news('up') !== up) left = SETTLE_ROUNDS;
      else if (!wasBusy && news('down') === down) return;
    }
  }
}
