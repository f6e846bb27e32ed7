/** Keeps something going for as long as the page keeps asking for it. */
import type { Stop } from '../schema/handles.js';

/** A hidden tab asks seldom. */
export const LEASE_MS = 15_000;

export class Lease {
  private readonly timer = setTimeout(() => this.end(), LEASE_MS).unref();

  constructor(private stop: Stop | undefined) {}

  renew(): void {
    if (this.stop) this.timer.refresh();
  }

  end(): void {
    const { stop } = this;
    this.stop = undefined;
    clearTimeout(this.timer);
    stop?.();
  }
}
