/** Bits by what they were spent on, for each second of the world's clock. */

const MOST_SECONDS = 120;

/** A component's field or a call, or something of the engine's own, whose `group` is in brackets. */
export interface Account {
  readonly group: string;
  readonly name: string;
}

export class Tally {
  /** All that was ever added. */
  total = 0;
  private readonly accounts = new Map<string, Account>();
  private readonly seconds: Map<Account, number>[] = [];
  private current = new Map<Account, number>();
  private ticks = 0;

  constructor(private readonly tickRate: number) {}

  account(group: string, name: string): Account {
    const key = `${group}\n${name}`;
    if (!this.accounts.has(key)) this.accounts.set(key, { group, name });
    return this.accounts.get(key)!;
  }

  add(account: Account, bits: number): void {
    if (bits === 0) return;
    this.total += bits;
    this.current.set(account, (this.current.get(account) ?? 0) + bits);
  }

  /** Forgets the second that is under way. */
  discard(): void {
    this.current.clear();
  }

  endTick(): void {
    if (++this.ticks < this.tickRate) return;
    // A rate that is no whole number makes the stretch a little longer than a second.
    for (const [account, bits] of this.current) this.current.set(account, (bits * this.tickRate) / this.ticks);
    if (this.seconds.push(this.current) > MOST_SECONDS) this.seconds.shift();
    this.current = new Map();
    this.ticks = 0;
  }

  /** Bytes in each whole second, oldest first. */
  report() {
    const series = [...this.accounts.values()]
      .filter((account) => this.seconds.some((second) => second.has(account)))
      .map((account) => ({
        ...account,
        bytes: this.seconds.map((second) => Math.round(second.get(account) ?? 0) / 8),
      }));
    return { seconds: this.seconds.length, series };
  }
}
