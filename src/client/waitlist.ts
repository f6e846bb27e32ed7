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
  sinceMs: number;
  /** It came with the first state, before the game could register a handler. */
  readonly isEarly: boolean;
  /** What its arguments refer to, less what the server has said is destroyed. */
  ids: readonly number[];
}

export class Waitlist {
  waiting: Waiting[] = [];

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
    const ids: number[] = [];
    def.args.refs(args, (id) => ids.push(id));
    const lane = def.reliable ? (entity ? nodeRootOf(entity) : def) : undefined;
    this.waiting.push({ call, entity, lane, sinceMs: this.core.nowMs, isEarly, ids });
  }

  /** Nothing's time runs out while the first state is on its way. */
  renew(): void {
    for (const item of this.waiting) item.sinceMs = this.core.nowMs;
  }

  /** Runs what can run, in order. */
  run(gone: ReadonlySet<number>, isLeaving: (root: EntityImpl) => boolean): void {
    if (this.waiting.length === 0) return;
    const blocked = new Set<unknown>();
    const all = this.waiting;
    this.waiting = [];
    for (const item of all) {
      const { def } = item.call;
      if (gone.size > 0) item.ids = item.ids.filter((id) => !gone.has(id));
      const mustRun = this.reasonToRun(item, isLeaving);
      const isHandled = this.handlers.has(def);
      // The game may never handle this kind of call, so it holds up only others of its kind.
      const lane = isHandled ? item.lane : def;
      const waits = blocked.has(lane) || (isHandled ? this.lacksReferent(item) : item.isEarly);
      if (waits && mustRun === undefined) {
        if (lane) blocked.add(lane);
        this.waiting.push(item);
      } else this.deliver(item, mustRun);
    }
    const excess = this.waiting.splice(0, Math.max(0, this.waiting.length - this.limits.waitlistCalls));
    for (const item of excess) this.deliver(item, `the waitlist is full, at ${this.limits.waitlistCalls} calls`);
    // What waited only behind those is free now.
    if (excess.length > 0) this.run(gone, isLeaving);
  }

  /** Asked anew each time, since a referent may stream out again while the call waits for another. */
  private lacksReferent({ ids }: Waiting): boolean {
    return ids.some((id) => !this.core.index.get(id));
  }

  private reasonToRun({ entity, sinceMs }: Waiting, isLeaving: (root: EntityImpl) => boolean): string | undefined {
    if (entity && isLeaving(entity)) return `${entity.name} is being despawned`;
    const { waitlistMs } = this.limits;
    return this.core.nowMs - sinceMs >= waitlistMs ? `it did not arrive within ${waitlistMs} ms` : undefined;
  }

  private deliver(item: Waiting, reason: string | undefined): void {
    const { call, entity } = item;
    const { def, args } = call;
    if (!this.handlers.has(def)) return this.drop(def, 'the client has no handler for it');
    if (entity && !entity.holds(def.component!))
      return this.drop(def, `${entity.name} has no ${def.component!.name} now`);
    if (this.lacksReferent(item)) {
      const cause = `${def.label} runs with null for an entity that this client does not hold: ${reason}`;
      this.core.reporter.report(
        new ReplicationError('WAIT_EXPIRED', `${cause}. Show it to the client, or allow for null.`),
      );
    }
    this.handlers.run(def, entity, args, null);
  }
}
