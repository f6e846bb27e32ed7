/** Lists of callbacks. One that throws is reported and the rest still run. */
import { checkFunction } from '../checks.js';
import { messageOf, ReplicationError } from '../errors.js';
import type { Stop } from '../schema/handles.js';

interface Registration<F> {
  readonly listener: F;
  /** What it listens to, if not everything. */
  readonly subject: unknown;
  active: boolean;
}

export class Listeners<A extends unknown[]> {
  /** Replaced on every change, so that listeners may come and go while it is walked. */
  all: readonly Registration<(...args: A) => unknown>[] = [];

  /** @param name The method that registers them, for errors. */
  constructor(
    readonly name: string,
    private readonly reporter: Reporter,
  ) {}

  add(listener: (...args: A) => unknown, subject?: unknown): Stop {
    checkFunction(listener, this.name);
    const registration = { listener, subject, active: true };
    this.all = [...this.all, registration];
    return () => {
      registration.active = false;
      this.all = this.all.filter((other) => other !== registration);
    };
  }

  emit(...args: A): void {
    const { all } = this;
    for (let i = 0; i < all.length; i++) if (all[i].active) this.reporter.run(this.name, all[i].listener, ...args);
  }
}

/** Where errors go that have no caller to throw to. */
export class Reporter {
  readonly listeners = new Listeners<[ReplicationError]>('onError', this);

  report(error: ReplicationError): void {
    if (this.listeners.all.length === 0) console.error(error);
    for (const { listener } of this.listeners.all) {
      try {
        listener(error);
      } catch (thrown) {
        console.error(thrown);
      }
    }
  }

  failed(what: string, cause: unknown): void {
    this.report(new ReplicationError('HANDLER_FAILED', `A callback of ${what} threw: ${messageOf(cause)}`, { cause }));
  }

  /** Runs a game's callback. @returns Its result, or undefined if it threw. */
  run<A extends unknown[]>(what: string, callback: (...args: A) => unknown, ...args: A): unknown {
    try {
      const result = callback(...args);
      return result instanceof Promise ? result.catch((error: unknown) => this.failed(what, error)) : result;
    } catch (error) {
      this.failed(what, error);
      return undefined;
    }
  }
}
