/** Makes a real connection as bad as a simulated one, on real time. */
import type { Conditioner, Lane } from '../link/transport.js';
import { CLEAR, conditionsOf, type LinkConditions, wayOf } from './conditions.js';
import { DatagramPipe, StreamPipe } from './pipe.js';

/** How long the last packets of a connection that has ended may still take. */
const LINGER_MS = 5000;

/** Give it to `connect` as `conditioner`. What it does adds to what the real network does. */
export class LinkConditioner implements Conditioner {
  #conditions: Required<LinkConditions>;

  /** The link is perfect, but for what `conditions` sets. */
  constructor(conditions: LinkConditions = {}) {
    this.#conditions = conditionsOf(conditions, CLEAR);
  }

  /** Those in force. */
  get conditions(): Required<LinkConditions> {
    return this.#conditions;
  }

  /** Changes the conditions from now on. What is left out stays as it is. */
  set(conditions: LinkConditions): void {
    this.#conditions = conditionsOf(conditions, this.#conditions);
  }

  /** @internal Puts one lane, in one direction, under these conditions. */
  carry(lane: Lane, to: 'server' | 'client', deliver: (bytes?: Uint8Array) => void): (bytes?: Uint8Array) => void {
    const pipe = new (lane === 'stream' ? StreamPipe : DatagramPipe)(CLEAR, Math.random, (bytes) => deliver(bytes));
    let timer: ReturnType<typeof setTimeout> | undefined;
    let lastMs = Infinity;
    const run = (): void => {
      const nowMs = performance.now();
      pipe.conditions = wayOf(this.#conditions, lane, to);
      // A link that stays cut must not keep a timer going for ever.
      if (nowMs > lastMs && pipe.nextMs < Infinity) pipe.sever(nowMs);
      while (pipe.isDue(nowMs)) pipe.deliverNext();
      clearTimeout(timer);
      if (pipe.nextMs < Infinity) timer = setTimeout(run, Math.min(LINGER_MS, Math.ceil(pipe.nextMs - nowMs)));
    };
    return (bytes) => {
      const nowMs = performance.now();
      if (!bytes) lastMs = Math.min(lastMs, nowMs + LINGER_MS + 2 * this.#conditions.latencyMs);
      pipe.conditions = wayOf(this.#conditions, lane, to);
      pipe.send(bytes, nowMs, false);
      // A page that is closing runs no more timers, and its goodbye must still get out.
      if (!bytes && to === 'server' && pipe.conditions.loss < 1) while (pipe.nextMs < Infinity) pipe.deliverNext();
      run();
    };
  }
}
