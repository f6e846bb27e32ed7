/** Lets a test look at a client after every frame, and fail on what the engine would only report. */
import { inspect } from 'node:util';
import type { Client } from 'replicore';
import type { TestNet } from 'replicore/testing';
import { Mirror } from '../../src/client/mirror.js';

// One packet can fill a gap and so bring many frames, and no public callback runs between two of them.
const afterFrame = new WeakMap<object, () => void>();
const commit = Reflect.get(Mirror.prototype, 'commit');
Mirror.prototype.commit = function (...args) {
  commit.apply(this, args);
  afterFrame.get(this.layouts.core)?.();
};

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

  /** Has `check` run after each frame that the client applies. */
  frames(client: Client, check: (tick: number) => void): void {
    client.onError((error) => error.code === 'WAIT_EXPIRED' || this.errors.push(error));
    client.onClose((reason) => reason.message === 'The client closed the connection.' || this.errors.push(reason));
    afterFrame.set(client.world.core, () => {
      try {
        check(client.world.tick);
      } catch (error) {
        if (error instanceof Error)
          error.message = `client ${client.identity}, tick ${client.world.tick}: ${error.message}`;
        this.errors.push(error);
      }
    });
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
    for (let left = 1000; clients.some(({ world }) => world.tick < tick); left--) {
      if (left === 0)
        fail(
          'a client never caught up',
          clients.map(({ closeReason }) => closeReason),
        );
      this.step();
    }
  }
}
