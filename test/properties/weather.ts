/** Bad links for the random games: loss on either lane, and spells of stalls, partitions, hidden tabs and drops. */
import type { Client } from 'replicore';
import type { LinkOptions, TestNet } from 'replicore/testing';
import type { Random } from './random.js';

export const RECONNECT_MS = 120_000;

/** A storm's links are far worse. Its spells are rarer, since each takes seconds to get over, and some are longer. */
export type Climate = 'rough' | 'storm';

const CALM: LinkOptions = { cut: 'none', blocked: 'none', full: false };
const SPELLS: LinkOptions[] = [
  { full: true },
  { full: true },
  { cut: 'toClient' },
  { cut: 'toServer' },
  { cut: 'both' },
  { blocked: 'datagrams' },
  { blocked: 'stream' },
];

export class Weather {
  /** The ticks that each client's spell has left. */
  private readonly spells = new Map<Client, number>();

  constructor(
    private readonly net: TestNet,
    private readonly random: Random,
    private readonly climate: Climate = 'rough',
  ) {}

  link(): LinkOptions {
    const { random } = this;
    if (this.climate === 'storm' && random.chance(0.75)) {
      const [datagrams, jitterMs, burst] = [random.chance(0.7), random.pick([50, 300]), random.pick([1, 1, 3])];
      return { datagrams, latencyMs: 1000, jitterMs, loss: 0.3, burst, duplicates: 0.25 };
    }
    return {
      datagrams: random.chance(0.7),
      latencyMs: random.pick([0, 20, 150]),
      jitterMs: random.pick([0, 20, 100]),
      loss: random.pick([0, 0.05, 0.3]),
      burst: random.pick([1, 1, 3]),
      duplicates: random.pick([0, 0.2]),
    };
  }

  /** Call between ticks. */
  change(clients: readonly Client[]): void {
    const { net, random, spells } = this;
    const isStorm = this.climate === 'storm';
    const often = isStorm ? 0.25 : 1;
    for (const client of clients) {
      const left = spells.get(client) ?? 0;
      spells.set(client, Math.max(0, left - 1));
      if (left === 1) this.calm([client]);
      // A session can be resumed once it has begun.
      if (client.identity > 0 && random.chance(0.03 * often))
        net.drop(client, { clientMs: random.pick([0, 0, 500]), serverMs: random.pick([0, 300, Infinity]) });
      if (random.chance(0.02 * often)) net.setLink(client, { datagrams: random.chance(0.7) });
      if (left > 0 || !random.chance(0.06 * often)) continue;
      spells.set(client, random.pick(isStorm ? [1, 3, 10, 40, 120] : [1, 3, 10, 40]));
      if (random.chance(0.2)) net.setHidden(client, true);
      else net.setLink(client, random.pick(SPELLS));
    }
  }

  calm(clients: readonly Client[]): void {
    for (const client of clients) {
      this.net.setLink(client, CALM);
      this.net.setHidden(client, false);
    }
  }
}
