/** Tells the other side how far its reliable calls have come, so that it can forget them. */
import type { CallDef } from '../schema/calls.js';
import { packet, RECEIPT } from '../wire/packets.js';
import type { Link } from './link.js';

/** A receipt waits for this much time to pass, or for this many bytes to come. */
const [INTERVAL_MS, INTERVAL_BYTES] = [500, 16 * 1024];

/** Whether a call must arrive. One that has a result must, whatever its channel. */
export function isReliable({ reliable, returns }: CallDef): boolean {
  return reliable || returns !== undefined;
}

export class Receipts {
  /** The size of the packets with calls that have come since the last. */
  dueBytes = 0;
  private sentMs = -Infinity;

  constructor(private readonly link: Link) {}

  sendIfDue(count: number): void {
    const { dueBytes, link } = this;
    if (dueBytes >= INTERVAL_BYTES || (dueBytes > 0 && link.awakeMs - this.sentMs >= INTERVAL_MS)) this.send(count);
  }

  send(count: number): void {
    this.dueBytes = 0;
    this.sentMs = this.link.awakeMs;
    this.link.send(packet(RECEIPT, (out) => out.putWide(count)));
  }
}
