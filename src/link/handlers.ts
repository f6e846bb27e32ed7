/** The handlers of one side's RPCs and messages, and what is known about calls that reached none. */
import { checkFunction } from '../checks.js';
import { badArgument, ReplicationError } from '../errors.js';
import type { CallDef } from '../schema/calls.js';
import type { Peer, Stop } from '../schema/handles.js';
import type { Raw } from '../schema/values/type.js';
import { callOf } from '../wire/calls.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { GONE } from '../world/flags.js';
import { Listeners } from '../world/listeners.js';

/** What `onDroppedCall` gets. */
export interface DroppedCall {
  /** Such as `Door.toggle`. */
  readonly name: string;
  /** Why, in words. */
  readonly reason: string;
  /** On the server: the connection that it came from or was meant for, if there is one. */
  readonly connection: Peer | null;
}

type Handler = (...args: unknown[]) => unknown;

/** @internal */
export function droppedError({ label }: CallDef, reason: string): ReplicationError {
  return new ReplicationError('CALL_DROPPED', `${label} was dropped: ${reason}.`);
}

/** @internal */
export function timeoutError({ label, timeoutMs }: CallDef): ReplicationError {
  return new ReplicationError(
    'TIMEOUT',
    `${label} got no result within ${timeoutMs} ms. Raise its timeoutMs if it is slow.`,
  );
}

/** @internal A call's promise must not end the process when the caller has no use for it. */
export function quietly<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

/** @internal */
export class Handlers {
  readonly dropped: Listeners<[DroppedCall]>;
  private readonly byCall = new Map<CallDef, readonly Handler[]>();

  constructor(private readonly core: Core) {
    this.dropped = new Listeners('onDroppedCall', core.reporter);
  }

  add(given: unknown, handler: unknown): Stop {
    const side = this.core.isClient ? 'client' : 'server';
    const place = `${side}.handle`;
    const def = callOf(this.core, given, place);
    checkFunction(handler, place);
    if (def.to === (this.core.isClient ? 'server' : 'client')) {
      throw badArgument(`${place} got ${def.label}, which only goes to the ${def.to}. Handle it there.`);
    }
    if (def.to === 'broadcast' && !this.core.isClient) {
      throw badArgument(`${place} got ${def.label}, a broadcast, which runs only on clients. Handle it there.`);
    }
    if (def.returns && this.has(def)) {
      throw badArgument(`${def.label} has a result, so it takes one handler. Remove the first before adding another.`);
    }
    const own: Handler = (...args) => (handler as Handler)(...args);
    this.byCall.set(def, [...this.of(def), own]);
    return () =>
      void this.byCall.set(
        def,
        this.of(def).filter((other) => other !== own),
      );
  }

  private of(def: CallDef): readonly Handler[] {
    return this.byCall.get(def) ?? [];
  }

  has(def: CallDef): boolean {
    return this.of(def).length > 0;
  }

  private argumentsFor(def: CallDef, entity: EntityImpl | undefined, args: Raw, from: Peer | null): unknown[] {
    return [...(entity ? [entity] : []), def.args.copy(args, this.core), ...(this.core.isClient ? [] : [from])];
  }

  /** Runs every handler. One that throws is reported. */
  run(def: CallDef, entity: EntityImpl | undefined, args: Raw, from: Peer | null): void {
    this.core.reporter.run(def.label, () => {
      const given = this.argumentsFor(def, entity, args, from);
      for (const handler of this.of(def)) {
        // An earlier handler may have removed this one, or despawned the entity.
        if (entity?.life === GONE) return;
        if (this.of(def).includes(handler)) this.core.reporter.run(def.label, handler, ...given);
      }
    });
  }

  /** Runs the handler of a call that has a result. It may throw. */
  ask(def: CallDef, entity: EntityImpl | undefined, args: Raw, from: Peer | null): unknown {
    return this.of(def)[0](...this.argumentsFor(def, entity, args, from));
  }
}
