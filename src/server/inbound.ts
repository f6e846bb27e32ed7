/** Clients' calls, from their arrival to the next tick, and the limits on them. */
import type { BitSource } from '../bits/source.js';
import { malformed, ReplicationError } from '../errors.js';
import type { Limits } from '../limits.js';
import { isReliable } from '../link/receipts.js';
import { type Call, readCallOrResult } from '../wire/calls.js';
import type { Core } from '../world/core.js';
import type { ConnectionImpl } from './connection.js';
import type { Router } from './router.js';

/** After a stall, a client's calls arrive all at once. */
const BURST_SECONDS = 10;

/** A call or, without one, the end of a connection behind its last calls. */
interface Item {
  readonly from: ConnectionImpl;
  readonly call?: Call;
}

export class Inbound {
  items: Item[] = [];

  constructor(
    private readonly core: Core,
    private readonly limits: Limits,
    private readonly router: Router,
  ) {}

  get burst(): number {
    return BURST_SECONDS * this.limits.callsPerSecond;
  }

  /** @param isLoose Whether it came outside the order. */
  add(from: ConnectionImpl, input: BitSource, size: number, isLoose: boolean): void {
    const { callsPerSecond, queuedBytes } = this.limits;
    if (--from.callCredit < 0)
      throw flooded(`The client made more calls than limits.callsPerSecond, ${callsPerSecond}.`);
    if ((from.inboundBytes += size) > queuedBytes)
      throw flooded(`The client's calls in one tick are past limits.queuedBytes, ${queuedBytes}.`);
    const call = readCallOrResult(input, this.core);
    if (!('args' in call)) throw malformed('a client sent a result');
    if (!(call.args instanceof Error)) input.finish();
    if (isReliable(call.def)) {
      if (isLoose) throw malformed('a reliable call is outside the order');
      from.reliableCalls++;
      if (from.ticket) from.ticket.receipts.dueBytes += size;
    }
    this.items.push({ from, call });
  }

  /** Call once a tick. A client that is away saves its calls up, and so its credit grows until it is back. */
  refill(connection: ConnectionImpl): void {
    const { callCredit, dropped } = connection;
    const credit = callCredit + this.limits.callsPerSecond / this.core.protocol.tickRate;
    connection.callCredit = dropped ? credit : Math.max(callCredit, Math.min(credit, this.burst));
    if (connection.state === 'open') connection.inboundBytes = 0;
  }

  run(leave: (connection: ConnectionImpl) => void): void {
    const { items } = this;
    this.items = [];
    for (const item of items) {
      const { from, call } = item;
      if (!call) leave(from);
      else if (from.state === 'authenticating' || from.state === 'joining') this.items.push(item);
      else if (from.state !== 'left') this.router.receive(from, call);
    }
  }
}

export function flooded(message: string): ReplicationError {
  return new ReplicationError('FLOODED', message);
}
