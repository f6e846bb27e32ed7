/** A server and its clients on a simulated network. No real time passes, and a seed repeats a run exactly. */
import type { Protocol } from '../assets/protocol.js';
import { checkKeys, checkNumber } from '../checks.js';
import { Client } from '../client/client.js';
import { CLIENT_KEYS, type ClientOptions } from '../client/options.js';
import { badArgument, show } from '../errors.js';
import type { Limits } from '../limits.js';
import { COUNTER_BITS } from '../link/serials.js';
import type { Lane } from '../link/transport.js';
import { hashText } from '../math/hash.js';
import type { Stop } from '../schema/handles.js';
import type { Connection } from '../server/connection.js';
import type { Room } from '../server/room.js';
import { Server } from '../server/server.js';
import { Listeners } from '../world/listeners.js';
import { conditionsOf, type LinkOptions, PERFECT } from './conditions.js';
import { seededRandom } from './pipe.js';
import { type Ether, Seat } from './seat.js';

/** The options of `new TestNet`. */
export interface TestNetOptions {
  /** Decides what the links lose and delay: 1 unless set. */
  readonly seed?: number;
  /** Perfect unless set. */
  readonly link?: LinkOptions;
  /** For the server and for every client. */
  readonly limits?: Partial<Limits>;
  /** The values of the room's `options`. */
  readonly options?: object;
  /** Starts the tick, and every counter on the wire, five before it wraps. */
  readonly nearWrap?: boolean;
}

/** The options of `net.join`. */
export interface JoinOptions<Join = unknown> extends ClientOptions<Join> {
  /** This client's own link. */
  readonly link?: LinkOptions;
  /** Joins with other definitions than the server's. */
  readonly protocol?: Protocol;
}

/** Compared member by member, so that the `TestNet` of any game fits a parameter of type `TestNet`. */
type Spelled<T> = { readonly [K in keyof T]: T[K] };

/** What `net.onPacket` gets. */
export interface Packet {
  readonly client: Client;
  readonly to: 'server' | 'client';
  readonly lane: Lane;
  readonly bytes: Uint8Array;
}

/** What `net.onDatagram` gets. */
export interface Datagram extends Packet {
  /** Takes it off the link. */
  drop(): void;
  /** Has a copy arrive at once: later, to hold it back, or more than once. */
  deliver(): void;
}

/** A world that never stops changing is given this many trips across the link after a client last said something. */
const SETTLE_ROUNDS = 8;
/** A chain of replies that never ends is given this many. */
const MOST_ROUNDS = 128;
/** And a link that lets next to nothing through is given this long. */
const SETTLE_MS = 120_000;
/** Two sixtieths of a second must still make a thirtieth. */
const ROUNDING_MS = 1e-6;

/**
 * A server and its clients in one process, on virtual time and simulated links. The same seed repeats a run exactly.
 */
export class TestNet<Auth = unknown, Join = unknown, Options = unknown> {
  /** The room's server. */
  readonly server: Server<Auth, Join, Options>;
  readonly #seats = new Map<Client, Seat>();
  readonly #ether: Ether;
  readonly #link: Required<LinkOptions>;
  readonly #limits: Partial<Limits> | undefined;
  readonly #firstCount: number;
  readonly #onPacket: Listeners<[Packet]>;
  readonly #onDatagram: Listeners<[Datagram]>;
  #steps = 0;
  #stepping = false;

  /** Runs a room, or a protocol with no setup. */
  constructor(game: Room<Auth, Join, Options> | Protocol<Join>, options: TestNetOptions = {}) {
    checkKeys(options, ['seed', 'link', 'limits', 'options', 'nearWrap'], 'TestNet', 'BAD_ARGUMENT');
    const given = checkNumber(options.seed ?? 1, -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER, 'TestNet: seed');
    // The generator takes 32 bits, and would make one seed of all fractions.
    const seed = (given | 0) === given ? given : hashText(String(given));
    const seeds = { stream: seededRandom(seed), datagrams: seededRandom(~seed) };
    const secrets = seededRandom(hashText(`secrets of ${seed}`));
    const entropy = (bytes: Uint8Array): void => bytes.forEach((_, i) => (bytes[i] = 256 * secrets()));
    const firstCount = (this.#firstCount = options.nearWrap ? 2 ** COUNTER_BITS - 5 : 0);
    const limits = (this.#limits = options.limits);
    this.#link = conditionsOf(options.link ?? {}, PERFECT);
    this.server = new Server(game, { limits, options: options.options, simulated: { entropy, firstCount } });
    this.#onPacket = new Listeners('onPacket', this.server.world.core.reporter);
    this.#onDatagram = new Listeners('onDatagram', this.server.world.core.reporter);
    this.#ether = {
      server: this.server as Server,
      nowMs: 0,
      random: (lane) => seededRandom(seeds[lane]() * 2 ** 32),
      sending: (client, to, lane, bytes, deliver) => {
        let isKept = true;
        this.#onPacket.emit({ client, to, lane, bytes });
        if (lane === 'datagrams')
          this.#onDatagram.emit({ client, to, lane, bytes, deliver, drop: () => void (isKept = false) });
        return isKept;
      },
    };
  }

  /** Virtual time. */
  get nowMs(): number {
    return this.#ether.nowMs;
  }

  /**
   * Adds a client. Its greeting takes no time, so `onJoin` has run when this returns; its state comes with the next tick.
   * If `authenticate` or `onJoin` is async, `await` something before stepping, so that its promise can resolve.
   */
  join(options: Spelled<JoinOptions<Join>> = {}): Client {
    checkKeys(options, [...CLIENT_KEYS, 'link', 'protocol'], 'net.join', 'BAD_ARGUMENT');
    const { link = {}, protocol = this.server.world.core.protocol as unknown as Protocol, ...rest } = options;
    const seat = new Seat(this.#ether, conditionsOf(link, this.#link));
    const { transport, accept } = seat.dial();
    const host = { clock: () => this.nowMs, firstCount: this.#firstCount };
    const client = new Client(protocol, transport, { limits: this.#limits, ...(rest as ClientOptions), host });
    this.#seats.set((seat.client = client), seat);
    accept();
    // Only the greeting has a perfect link.
    const up = seat.cable.streams.server;
    const { conditions } = up;
    up.conditions = PERFECT;
    client.greet();
    up.conditions = conditions;
    up.deliverNext();
    return client;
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
    const seat = this.#seatOf(client, 'net.setLink');
    seat.setLink(conditionsOf(link, seat.link));
  }

  /** While a client is hidden, as a tab can be, packets reach it and its `update` is not called. */
  setHidden(client: Client, hidden: boolean): void {
    this.#seatOf(client, 'net.setHidden').isHidden = hidden;
  }

  /** Breaks a client's connection, and loses what is on its way. Each side notices at once, unless given a delay. */
  drop(client: Client, notices: { readonly clientMs?: number; readonly serverMs?: number } = {}): void {
    const { cable } = this.#seatOf(client, 'net.drop');
    checkKeys(notices, ['clientMs', 'serverMs'], 'net.drop', 'BAD_ARGUMENT');
    const at = (key: keyof typeof notices): number =>
      this.nowMs + checkNumber(notices[key] ?? 0, 0, Infinity, `net.drop: ${key}`);
    cable.sever({ client: at('clientMs'), server: at('serverMs') });
  }

  /** Runs for each packet as it is sent. */
  onPacket(listener: (packet: Packet) => unknown): Stop {
    return this.#onPacket.add(listener);
  }

  /** Runs for each datagram as it is sent, and may lose, hold back or repeat it. */
  onDatagram(listener: (datagram: Datagram) => unknown): Stop {
    return this.#onDatagram.add(listener);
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
    const endMs = this.nowMs + checkNumber(ms, 0, Number.MAX_SAFE_INTEGER, 'net.advance: the time in milliseconds');
    this.#alone(() => {
      while (this.#nextTickMs <= endMs + ROUNDING_MS) this.#tick();
      this.#deliver(Math.max(endMs, this.nowMs));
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
    for (const { client, isHidden } of this.#seats.values()) {
      if (isHidden) client.redial();
      else client.update(this.nowMs);
    }
  }

  #tick(): void {
    const nowMs = this.#nextTickMs;
    this.#steps++;
    this.#deliver(nowMs);
    this.server.step(nowMs);
    this.#deliver(nowMs);
  }

  #deliver(untilMs: number): void {
    for (let busy = true; busy;) {
      busy = false;
      for (const seat of this.#seats.values()) busy = seat.deliver(untilMs) || busy;
    }
    this.#ether.nowMs = untilMs;
  }

  /**
   * Runs ticks until everything that has happened so far, and the replies that it sets off, has reached everyone.
   * It does not wait for timers or promises, and it ends even if the world never stops changing.
   */
  settle(): void {
    const endMs = this.nowMs + SETTLE_MS;
    const seats = (): Seat[] => [...this.#seats.values()];
    const news = (to: Packet['to']): number => seats().reduce((sum, seat) => sum + seat.news(to), 0);
    for (let round = 0, left = SETTLE_ROUNDS; left > 0 && round < MOST_ROUNDS; round++, left--) {
      const [up, down] = [news('server'), news('client')];
      const wasBusy = seats().some((seat) => seat.watch()());
      this.step();
      const watches = seats().map((seat) => seat.watch());
      while (this.nowMs < endMs && watches.some((isBusy) => isBusy())) this.step();
      if (news('server') !== up) left = SETTLE_ROUNDS;
      else if (!wasBusy && news('client') === down) return;
    }
  }
}
