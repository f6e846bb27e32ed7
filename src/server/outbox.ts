/** Calls on their way to clients. Each is encoded once, and goes to those who hold its node in that tick (rule R2). */
import { BitSink } from '../bits/sink.js';
import type { Limits } from '../limits.js';
import { DATAGRAM_BYTES, HEAD_BYTES } from '../link/pieces.js';
import { isReliable } from '../link/receipts.js';
import type { CallDef } from '../schema/calls.js';
import type { Raw } from '../schema/values/type.js';
import { type Result, writeCall, writeResult } from '../wire/calls.js';
import type { Layouts } from '../wire/layout.js';
import type { EntityImpl } from '../world/entity.js';
import { eachMember, eachNode, hierarchyRootOf, nodeParentOf, nodeRootOf } from '../world/tree.js';
import type { ConnectionImpl, Encoded } from './connection.js';
import type { ServerFeed } from './feed.js';
import type { Placer } from './placer.js';
import type { Rules } from './rules.js';
import type { ViewImpl } from './view.js';

interface Outgoing {
  readonly def: CallDef;
  readonly encoded: Encoded;
  readonly entity: EntityImpl | undefined;
  /** The entities that its arguments refer to. */
  readonly ids: readonly number[];
  /** Who may get it; undefined for everyone. An RPC also needs them to hold its node. */
  readonly allowed: ReadonlySet<ConnectionImpl> | undefined;
  /** The owner, for a call to everyone else. */
  readonly except: ConnectionImpl | undefined;
  /** Whether it was meant for one connection, so that not reaching it is a drop. */
  readonly directed: boolean;
  /** Those who held its node when the tick began. */
  before: readonly ViewImpl[];
  /** For a node that was spawned and despawned in this tick: its entities, and the feed that it would have been in. */
  visit: { readonly entities: readonly EntityImpl[]; readonly feed: ServerFeed } | undefined;
}

/** A datagram of loose calls holds fewer bits of them than this, counting one more for each. */
export const LOOSE_BITS = 8 * (DATAGRAM_BYTES - HEAD_BYTES) - 1;
/** A deferred call keeps its bits for long, so a sink is never emptied, and is left behind when it is half of this. */
const SINK_BYTES = 1024;
const NOBODY: readonly ViewImpl[] = [];

/** For a node that was never sent: it has no feed, or one whose rules can no longer be asked. */
function isUnsendable(feed: ServerFeed | undefined): boolean {
  return !feed || (!!feed.solo && feed.solo.rules.length > 0 && !feed.solo.root.alive);
}

export class Outbox {
  private pending: Outgoing[] = [];
  private sending: readonly Outgoing[] = [];
  /** Reliable calls on nodes that are on their way to a view. They go with the frame that brings the node. */
  private readonly deferred = new Map<ViewImpl, Outgoing[]>();
  private sink = new BitSink();
  /** Ids that a client may be waiting for, so that it can be told if they are despawned. */
  private readonly awaited = new Map<number, { untilMs: number; readonly by: Set<ConnectionImpl> }>();

  constructor(
    private readonly layouts: Layouts<ServerFeed>,
    private readonly limits: Limits,
    private readonly drop: (def: CallDef, reason: string, connection: ConnectionImpl | null) => void,
    /** The views that are being sent feeds in parts. */
    private readonly loading: ReadonlySet<ViewImpl>,
  ) {}

  private add(
    def: CallDef,
    write: () => void,
    { entity, ids, allowed, except, directed }: Pick<Outgoing, 'entity' | 'ids' | 'allowed' | 'except' | 'directed'>,
  ): void {
    const { sink } = this;
    const from = sink.bitLength;
    write();
    const encoded = { sink, from, to: sink.bitLength, isReliable: isReliable(def), entity, ids };
    this.pending.push({ def, encoded, entity, ids, allowed, except, directed, before: NOBODY, visit: undefined });
  }

  call(
    def: CallDef,
    entity: EntityImpl | undefined,
    args: Raw,
    allowed: ReadonlySet<ConnectionImpl> | undefined,
    except?: ConnectionImpl,
  ): void {
    const ids: number[] = [];
    def.args.refs(args, (id) => ids.push(id));
    const write = (): void => writeCall(this.sink, this.layouts.core, { def, key: entity?.key ?? 0, request: 0, args });
    this.add(def, write, { entity, ids, allowed, except, directed: def.to === 'owner' });
  }

  result(to: ConnectionImpl, result: Result): void {
    const write = (): void => writeResult(this.sink, this.layouts.core, result);
    this.add(result.def, write, {
      entity: undefined,
      ids: [],
      allowed: new Set([to]),
      except: undefined,
      directed: false,
    });
  }

  /** The views that hold a feed and may get the call, as a list of its own. */
  private holdersOf({ allowed, except }: Outgoing, feed: ServerFeed | undefined): readonly ViewImpl[] {
    if (!feed) return NOBODY;
    if (allowed) return [...allowed].map(({ view }) => view).filter((view) => view.holds(feed));
    return except ? feed.holders.filter((view) => view !== except.view) : feed.holders.slice();
  }

  /** Call before anything changes feed: a client that is about to lose a node still gets its calls. */
  begin(): void {
    if (this.pending.length === 0) return;
    this.sending = this.pending;
    this.pending = [];
    if (this.sink.byteLength > SINK_BYTES / 2) this.sink = new BitSink(SINK_BYTES);
    for (const call of this.sending)
      if (call.entity) call.before = this.holdersOf(call, this.layouts.feedOf(call.entity));
  }

  get isSending(): boolean {
    return this.sending.length > 0;
  }

  /** Call after placing and before the views choose. */
  placeVisitors(placer: Placer, rules: Rules): void {
    const isUnsent = (entity: EntityImpl | undefined): boolean =>
      !!entity && !entity.alive && !this.layouts.feedOf(entity);
    for (const call of this.sending) {
      let top = isUnsent(call.entity) ? nodeRootOf(call.entity!) : undefined;
      if (!top) continue;
      while (isUnsent(nodeParentOf(top))) top = nodeParentOf(top)!;
      const entities: EntityImpl[] = [];
      eachNode(top, (node) => isUnsent(node) && void eachMember(node, (member) => entities.push(member)));
      // Clients never learn of a map whose load was undone, so they could not make its entities.
      if (entities.some(({ extra, key }) => extra?.placement && !this.layouts.core.placementOf(key))) continue;
      const root = hierarchyRootOf(top);
      // A node that is hidden or has a rule must not reach everyone who holds its parent.
      if (top !== root && rules.singlesOut(top)) continue;
      call.visit = { entities, feed: this.layouts.feedOf(root) ?? placer.feedFor(root) };
    }
  }

  /** Call once the views have their feeds. */
  deliver(connections: readonly ConnectionImpl[]): void {
    if (this.deferred.size > 0) this.postDeferred();
    for (let at = 0; at < this.sending.length; at++) {
      const call = this.sending[at];
      const { def, entity, visit, allowed, before } = call;
      const referents = this.referentsOf(call);
      if (!entity) for (const connection of allowed ?? connections) this.post(call, connection, referents);
      const feed = visit?.feed ?? (entity?.alive ? this.layouts.feedOf(entity) : undefined);
      const after = this.holdersOf(call, feed);
      // What is in the node's own feed need not be looked up for each who still holds that.
      const others = referents.filter((other) => other !== feed);
      for (let i = 0; i < before.length; i++)
        this.post(call, before[i].connection as ConnectionImpl, before[i] === after[i] ? others : referents);
      for (let i = 0; i < after.length; i++)
        if (after[i] !== before[i]) this.post(call, after[i].connection as ConnectionImpl, others);
      const isDeferred = this.loading.size > 0 && this.defer(call);
      if (!entity || isDeferred || before.length + after.length > 0) continue;
      if (call.directed) this.drop(def, 'its owner does not hold the node', [...allowed!][0]);
      else if (before === NOBODY && isUnsendable(feed))
        this.drop(def, 'its node ended before it could be sent. Keep the node until the next tick', null);
    }
    if (this.sending.length > 0) this.sending = [];
    this.checkAwaited();
  }

  private referentsOf({ ids }: Outgoing): readonly (ServerFeed | undefined)[] {
    const { core } = this.layouts;
    return ids.map((id) => (core.isGone(id) ? undefined : this.layouts.feedOf(core.index.get(id)!)));
  }

  private isOnItsWay({ entity }: Outgoing, view: ViewImpl): boolean {
    const feed = entity?.alive ? this.layouts.feedOf(entity) : undefined;
    return !!feed && !view.holds(feed) && !!view.load?.deliveries.has(feed);
  }

  /** @returns Whether it waits for any view. */
  private defer(call: Outgoing): boolean {
    const { allowed, except, encoded, before } = call;
    let isDeferred = false;
    for (const view of encoded.isReliable ? this.loading : []) {
      const connection = view.connection as ConnectionImpl;
      if (connection === except || allowed?.has(connection) === false) continue;
      if (!this.isOnItsWay(call, view) || before.includes(view)) continue;
      const calls = this.deferred.get(view) ?? [];
      view.load!.isRushed ||= calls.push(call) >= this.limits.waitlistCalls;
      this.deferred.set(view, calls);
      isDeferred = true;
    }
    return isDeferred;
  }

  private postDeferred(): void {
    for (const [view, calls] of this.deferred) {
      const connection = view.connection as ConnectionImpl;
      const waiting = calls.filter((call) => {
        const { entity, def, directed } = call;
        if (this.isOnItsWay(call, view)) return true;
        if (entity!.alive && view.holds(this.layouts.feedOf(entity!)))
          this.post(call, connection, this.referentsOf(call));
        else if (directed) this.drop(def, 'its node was gone before its owner had it', connection);
        return false;
      });
      if (waiting.length > 0) this.deferred.set(view, waiting);
      else this.deferred.delete(view);
    }
  }

  /** @param referents The feed of each entity that the arguments refer to; undefined for one that is gone. */
  private post(
    { def, encoded, entity, visit, ids }: Outgoing,
    connection: ConnectionImpl,
    referents: readonly (ServerFeed | undefined)[],
  ): void {
    if (connection.lastCall === encoded || connection.state === 'closed' || connection.state === 'left') return;
    connection.lastCall = encoded;
    if (!encoded.isReliable) {
      if (connection.isPaused) return this.drop(def, 'it is unreliable and the connection is backed up', connection);
      // What names an entity means something only with the state of its tick.
      const standsAlone = !entity && ids.length === 0 && encoded.to - encoded.from < LOOSE_BITS;
      if (standsAlone && connection.link.usesDatagrams) return void connection.loose.push(encoded);
    }
    if (visit) for (const entity of visit.entities) connection.visitors.add(entity);
    connection.calls.push(encoded);
    // The calls of a first frame wait for their handlers.
    let waits = connection.frames === 0 || (ids.length > 0 && connection.view.load?.isJoining === true);
    for (let i = 0; i < referents.length; i++) waits ||= !connection.view.holds(referents[i]);
    if (ids.length > 0 && (waits || connection.waitsUntilMs > 0)) this.watch(ids, connection, waits);
  }

  /** Call in the tick of a catch-up: what its calls refer to may have gone since they were made. */
  watchAgain(connection: ConnectionImpl): void {
    const ids = connection.log!.unsentIds;
    if (ids.length > 0) this.watch(ids, connection, true);
  }

  /** A call that waits, or is behind one that does, may lose a referent that the client holds now. */
  private watch(ids: readonly number[], connection: ConnectionImpl, waits: boolean): void {
    const { core } = this.layouts;
    const untilMs = core.nowMs + this.limits.waitlistMs;
    if (waits) connection.waitsUntilMs = untilMs;
    else if (core.nowMs > connection.waitsUntilMs) return void (connection.waitsUntilMs = 0);
    for (const id of ids) {
      const wait = this.awaited.get(id) ?? { untilMs, by: new Set<ConnectionImpl>() };
      wait.untilMs = untilMs;
      this.awaited.set(id, wait);
      wait.by.add(connection);
    }
  }

  private checkAwaited(): void {
    if (this.awaited.size === 0) return;
    const { core } = this.layouts;
    for (const [id, { untilMs, by }] of this.awaited) {
      const isGone = core.isGone(id);
      if (isGone) for (const connection of by) connection.gone.push(id);
      if (isGone || core.nowMs > untilMs) this.awaited.delete(id);
    }
  }
}
