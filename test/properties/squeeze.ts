/** Budgets that come and go, and snapshots that are spread, for the random games. */
import type { Client } from 'replicore';
import type { ConnectionImpl } from '../../src/server/connection.js';
import type { Random } from './random.js';
import type { Net } from './watch.js';

/** Small enough for a yard to take many ticks. */
export const SMALL_SNAPSHOTS = { snapshotBytes: 40, snapshotEntities: 8 };

export class Squeeze {
  /** Each is a connection's id and a tick whose frame left feeds for later. */
  private readonly loading = new Set<string>();
  pacedTicks = 0;

  constructor(
    private readonly net: Net,
    private readonly random: Random,
  ) {
    const { server } = net;
    server.afterStep.add(() => {
      for (const { id, view, pacer } of server.connections as unknown as ConnectionImpl[]) {
        if (view.load) this.loading.add(`${id} ${server.tick}`);
        if (pacer) this.pacedTicks++;
      }
    });
  }

  get loadingTicks(): number {
    return this.loading.size;
  }

  wasLoading({ identity }: Client, tick: number): boolean {
    return this.loading.has(`${identity} ${tick}`);
  }

  /** Call between ticks. */
  change(clients: readonly Client[]): void {
    for (const client of clients) {
      if (this.random.chance(0.1))
        this.net.connectionOf(client).bytesPerSecond = this.random.pick([30, 200, 600, 5000, Infinity]);
    }
  }
}
