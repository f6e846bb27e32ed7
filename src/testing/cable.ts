/** One simulated connection: a stream and datagrams, each way. */
import type { DatagramChannel, Lane, Transport } from '../link/transport.js';
import { isIdle } from '../wire/packets.js';
import { type LinkOptions, PERFECT, wayOf } from './conditions.js';
import { DatagramPipe, type Pipe, StreamPipe } from './pipe.js';

export type Side = 'server' | 'client';

/** @internal What a cable asks of its net. */
export interface Ends {
  nowMs(): number;
  random(lane: Lane): () => number;
  /** A packet is being sent. @returns False if the test has taken it off the link. */
  sending(to: Side, lane: Lane, bytes: Uint8Array): boolean;
  /** @param bytes Undefined for the end of the stream. */
  arrive(to: Side, bytes: Uint8Array | undefined, nowMs: number): void;
}

const SIDES = ['server', 'client'] as const;

/** @internal */
export class Cable {
  /** By the side that they lead to. */
  readonly streams: Record<Side, StreamPipe>;
  readonly datagrams: Record<Side, DatagramPipe>;
  readonly pipes: readonly Pipe[];
  private link = PERFECT;

  constructor(private readonly ends: Ends) {
    const pipes = <P>(
      lane: Lane,
      make: new (...args: ConstructorParameters<typeof StreamPipe>) => P,
    ): Record<Side, P> => {
      const [server, client] = SIDES.map(
        (to) => new make(PERFECT, ends.random(lane), (bytes, nowMs) => ends.arrive(to, bytes, nowMs)),
      );
      return { server, client };
    };
    this.streams = pipes('stream', StreamPipe);
    this.datagrams = pipes('datagrams', DatagramPipe);
    this.pipes = [this.streams, this.datagrams].flatMap(({ server, client }) => [server, client]);
  }

  set(link: Required<LinkOptions>): void {
    this.link = link;
    for (const to of SIDES) {
      this.streams[to].resend(this.ends.nowMs());
      this.streams[to].conditions = wayOf(link, 'stream', to);
      this.datagrams[to].conditions = wayOf(link, 'datagrams', to);
    }
  }

  /** Whether the stream lets anything through, both ways. */
  get isPassable(): boolean {
    return SIDES.every((to) => this.streams[to].conditions.loss < 1);
  }

  get isEmpty(): boolean {
    return this.pipes.every(({ nextMs }) => nextMs === Infinity);
  }

  transportTo(to: Side, redial?: Transport['redial']): Transport {
    const { ends } = this;
    const stream = this.streams[to];
    const over = (pipe: Pipe, lane: Lane): DatagramChannel => ({
      send: (bytes) => void (ends.sending(to, lane, bytes) && pipe.send(bytes, ends.nowMs(), !isIdle(bytes))),
    });
    const channel = over(this.datagrams[to], 'datagrams');
    const link = (): Required<LinkOptions> => this.link;
    return {
      ...over(stream, 'stream'),
      close: () => stream.send(undefined, ends.nowMs(), true),
      redial,
      get loss() {
        return stream.loss;
      },
      get queuedBytes() {
        return stream.queuedBytes;
      },
      get full() {
        return to === 'client' && link().full;
      },
      get datagrams() {
        return link().datagrams ? channel : undefined;
      },
    };
  }

  /** Delivers what is due, in the order of time. A pong goes out at the moment when its ping arrived. */
  deliver(untilMs: number): boolean {
    for (let any = false; ; any = true) {
      let first: Pipe | undefined;
      for (const pipe of this.pipes) if (pipe.isDue(untilMs) && pipe.nextMs < (first?.nextMs ?? Infinity)) first = pipe;
      if (!first) return any;
      first.deliverNext();
    }
  }

  /** Breaks it, losing what is on its way. Each side learns of that at its time. */
  sever(atMs: Record<Side, number>): void {
    for (const to of SIDES) {
      this.streams[to].sever(atMs[to]);
      this.datagrams[to].sever();
    }
  }
}
