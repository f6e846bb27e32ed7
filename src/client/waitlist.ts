/** Delivers calls, holding back those that refer to something that has not arrived (rules F3, R4 and R5). */
import { ReplicationError } from '../errors.js';
import type { Limits } from '../limits.js';
import type { Handlers } from '../link/handlers.js';
import type { CallDef } from '../schema/calls.js';
import type { Call } from '../wire/calls.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { nodeRootOf } from '../world/tree.js';

interface Waiting {
  readonly call: Call;
  readonly entity: EntityImpl | undefined;
  /** Reliable calls keep their order within one of these: a node, or a type of message. */
  readonly lane: EntityImpl | CallDef | undefined;
  readonly sinceMs: number;
  /** It came in the first frame, before the game could register a handler. */
  readonly isEarly: boolean;
  missing: readonly number[];
}

export class Waitlist {
  private waiting: Waiting[] = [];

  constructor(
    private readonly core: Core,
    private readonly limits: Limits,
    private readonly handlers: Handlers,
    private readonly drop: (def: CallDef, reason: string) => void,
  ) {}

  get size(): number {
    return this.waiting.length;
  }

  add(call: Call, isEarly: boolean): void {
    const { def, key, args } = call;
    const entity = def.component && this.core.index.get(key);
    if (def.component && !entity) return this.drop(def, 'its entity is not held');
    const missing: number[] = [];
    def.args.refs(args, (id) => missing.push(id));
    const lane = def.reliable ? (entity ? nodeRootOf(entity) : def) : undefined;
    this.waiting.push({ call, entity, lane, sinceMs: this.core.nowMs, isEarly, missing });
  }

  /** Runs what can run, in order. */
  run(gone: ReadonlySet<number>, isLeaving: (root: EntityImpl) => boolean): void {
    if (this.waiting.length === 0) return;
    const blocked = new Set<unknown>();
    const all = this.waiting;
    this.waiting = [];
    for (const item of all) {
      item.missing = item.missing.filter((id) => !gone.has(id) && !this.core.index.get(id));
      const mustRun = this.reasonToRun(item, isLeaving);
      const waits = item.missing.length > 0 || (item.isEarly && !this.handlers.has(item.call.def));
      if (mustRun === undefined && (waits || blocked.has(item.lane))) {
        if (item.lane) blocked.add(item.lane);
        this.waiting.push(item);
      } else this.deliver(item, mustRun);
    }
    const excess = this.waiting.splice(0, Math.max(0, this.waiting.length - this.limits.waitlistCalls));
    for (const item of excess) this.deliver(item, `the waitlist is full, at ${this.limits.waitlistCalls} calls`);
    // What waited only behind those is free now.
    if (excess.length > 0) this.run(gone, isLeaving);
  }

  private reasonToRun({ entity, sinceMs }: Waiting, isLeaving: (root: EntityImpl) => boolean): string | undefined {
    if (entity && isLeaving(entity)) return `${entity.name} is being despawned`;
    const { waitlistMs } = this.limits;
    return this.core.nowMs - sinceMs >= waitlistMs ? `it did not arrive within ${waitlistMs} ms` : undefined;
  }

  private deliver({ call: { def, args }, entity, missing }: Waiting, reason: string | undefined): void {
    if (!this.handlers.has(def)) return this.drop(def, 'the client has no handler for it');
    if (entity && !entity.holds(def.component!))
      return this.drop(def, `${entity.name} has no ${def.component!.name} now`);
    if (missing.length > 0) {
      const cause = `${def.label} runs with null for an entity that this client does not hold: ${reason}`;
      this.core.reporter.report(
        new ReplicationError('WAIT_EXPIRED', `${cause}. Show it to the client, or allow for null.`),
      );
    }
    this.handlers.run(def, entity, args, null);
  }
}
