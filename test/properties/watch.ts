/** Lets a test look at a client after every frame, and fail on what the engine would only report. */
import { inspect } from 'node:util';
import type { Client } from 'replicore';
import type { TestNet } from 'replicore/testing';

export function fail(what: string, ...values: unknown[]): never {
  const shown = values.map((value) => inspect(value, { depth: 8, breakLength: Infinity }));
  throw new Error([what, ...shown].join('\n  '));
}

/** A net for a protocol without `join` fields. */
export type Net = TestNet<unknown, Record<never, never>>;

export class Watch {
  private readonly errors: unknown[] = [];

  constructor(private readonly net: Net) {
    net.server.onError((error) => this.errors.push(error));
  }

  /** A bad link delivers frames in bursts, so each is applied as it arrives. */
  frames(client: Client, check: (tick: number) => void): void {
    const receive = client.receive.bind(client);
    client.onError((error) => error.code === 'WAIT_EXPIRED' || this.errors.push(error));
    client.receive = (bytes, nowMs) => {
      if (client.closeReason) return;
      const before = client.world.tick;
      receive(bytes, nowMs);
      client.update(nowMs);
      try {
        if (client.closeReason) throw client.closeReason;
        if (client.world.tick !== before) check(client.world.tick);
      } catch (error) {
        if (error instanceof Error)
          error.message = `client ${client.identity}, tick ${client.world.tick}: ${error.message}`;
        this.errors.push(error);
      }
    };
  }

  step(ticks = 1): void {
    for (let i = 0; i < ticks; i++) {
      this.net.step();
      if (this.errors.length > 0) throw this.errors[0];
    }
  }

  /** Steps until these clients have the tick that ran last. */
  catchUp(clients: readonly Client[]): void {
    const { tick } = this.net.server;
    for (let left = 300; clients.some(({ world }) => world.tick < tick); left--) {
      if (left === 0)
        fail(
          'a client never caught up',
          clients.map(({ closeReason }) => closeReason),
        );
      this.step();
    }
  }
}
