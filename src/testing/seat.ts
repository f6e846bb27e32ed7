/** One client of a simulated network, and the connections that it has made. */
import type { Client } from '../client/client.js';
import type { Lane, Transport } from '../link/transport.js';
import type { ConnectionImpl } from '../server/connection.js';
import type { Endpoint, Server } from '../server/server.js';
import { Cable, type Side } from './cable.js';
import type { LinkOptions } from './conditions.js';

/** @internal What a seat asks of its net. */
export interface Ether {
  readonly server: Server;
  nowMs: number;
  random(lane: Lane): () => number;
  /** A packet is being sent. @returns False if the test has taken it off the link. */
  sending(client: Client, to: Side, lane: Lane, bytes: Uint8Array, deliver: () => void): boolean;
}

/** @internal */
export class Seat {
  client!: Client;
  isHidden = false;
  /** The last is in use. The others have packets on their way. */
  private cables: Cable[] = [];
  /** What the server made for the first of them. */
  private port: ConnectionImpl | undefined = undefined;

  constructor(
    private readonly ether: Ether,
    public link: Required<LinkOptions>,
  ) {}

  get cable(): Cable {
    return this.cables.at(-1)!;
  }

  get connection(): ConnectionImpl {
    return this.port!.heir ?? this.port!;
  }

  /** Lays a cable. @returns The client's end, and a function that gives the server its own. */
  dial(): { transport: Transport; accept: () => void } {
    const { ether } = this;
    let endpoint: Endpoint;
    const arrive = (to: Side, bytes: Uint8Array | undefined, nowMs: number): void => {
      const end = to === 'server' ? endpoint : cable === this.cable ? this.client : undefined;
      ether.nowMs = nowMs;
      if (bytes) end?.receive(bytes, nowMs);
      else end?.closed();
    };
    const cable: Cable = new Cable({
      nowMs: () => ether.nowMs,
      random: (lane) => ether.random(lane),
      sending: (to, lane, bytes) => ether.sending(this.client, to, lane, bytes, () => arrive(to, bytes, ether.nowMs)),
      arrive,
    });
    cable.set(this.link);
    this.cables = [...this.cables.filter(({ isEmpty }) => !isEmpty), cable];
    const accept = (): void => {
      const accepted = ether.server.acceptConnection(cable.transportTo('client'));
      endpoint = accepted.endpoint;
      this.port ??= accepted.connection;
    };
    const redial = (): Transport => {
      const next = this.dial();
      next.accept();
      return next.transport;
    };
    return { transport: cable.transportTo('server', redial), accept };
  }

  setLink(link: Required<LinkOptions>): void {
    this.link = link;
    for (const cable of this.cables) cable.set(link);
  }

  /** @returns Whether anything was due. */
  deliver(untilMs: number): boolean {
    let any = false;
    for (const cable of this.cables) any = cable.deliver(untilMs) || any;
    return any;
  }

  /** A number that changes whenever something that matters is sent to this side. */
  news(to: Side): number {
    const { streams, datagrams } = this.cable;
    return streams[to].news + datagrams[to].news + (to === 'client' ? this.connection.newsTick : 0);
  }

  /** @returns A test of whether what has been sent so far is still on its way, and can arrive. */
  watch(): () => boolean {
    const sent = this.cables.flatMap(({ pipes }) => pipes.map((pipe) => [pipe, pipe.news] as const));
    const { client, connection } = this;
    const { newsTick } = connection;
    return () => {
      if (sent.some(([pipe, count]) => pipe.conditions.loss < 1 && pipe.carries(count))) return true;
      if (client.closeReason || this.isHidden || !this.cable.isPassable) return false;
      if (connection.state === 'open' && connection.view.load) return true;
      return client.status === 'reconnecting' || (connection.state === 'open' && client.world.tick < newsTick);
    };
  }
}
