/** The second half of a tick: from what the game changed to one frame for each client. */
import type { Limits } from '../limits.js';
import type { CallDef } from '../schema/calls.js';
import type { Entity } from '../schema/handles.js';
import { Layouts } from '../wire/layout.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { ABSENT, LINKED, MOVED, QUEUED } from '../world/flags.js';
import { eachMember, eachNode, hierarchyRootOf } from '../world/tree.js';
import { Blocks } from './blocks.js';
import type { ConnectionImpl } from './connection.js';
import { Containers } from './containers.js';
import type { ServerFeed } from './feed.js';
import { Frames } from './frames.js';
import { Guards } from './guards.js';
import { Interest } from './interest.js';
import { Loader } from './loader.js';
import { Outbox } from './outbox.js';
import { type PlacementWatcher, Placer } from './placer.js';
import { Pulls } from './pulls.js';
import { Rules } from './rules.js';
import type { ViewImpl } from './view.js';

export class Replicator implements PlacementWatcher {
  readonly layouts: Layouts<ServerFeed>;
  readonly rules: Rules;
  readonly containers: Containers;
  readonly guards: Guards;
  readonly pulls: Pulls;
  readonly interest: Interest;
  readonly outbox: Outbox;
  /** Connections that get frames for a recording. They have no seat, and the game never learns of them. */
  readonly spectators: ConnectionImpl[] = [];
  /** Each runs when the frames are built, while the world is still as they have it. */
  readonly taps = new Set<() => void>();
  private readonly placer: Placer;
  private readonly blocks: Blocks;
  private readonly loader: Loader;
  private readonly frames: Frames;
  private readonly hasExtractors: boolean;
  private readonly hasSavers: boolean;
  private readonly unsent: { entity: EntityImpl; views: readonly ViewImpl[]; to: ServerFeed }[] = [];

  constructor(
    private readonly core: Core,
    limits: Limits,
    drop: (def: CallDef, reason: string, connection: ConnectionImpl | null) => void,
  ) {
    const layouts = (this.layouts = new Layouts<ServerFeed>(core));
    const rules = (this.rules = new Rules(core));
    this.containers = new Containers(layouts, rules);
    this.guards = new Guards(layouts, rules, this.spectators);
    this.pulls = new Pulls(layouts, rules);
    this.blocks = new Blocks(layouts);
    const loader = (this.loader = new Loader(layouts, limits, this.blocks, this.containers.scale));
    this.interest = new Interest(layouts, this.containers, rules, this.guards, this.pulls, loader);
    this.outbox = new Outbox(layouts, limits, drop, loader.views);
    this.placer = new Placer(layouts, this.containers, rules, this);
    this.frames = new Frames(layouts, this.blocks, this.guards, loader, this.containers.scale);
    this.hasSavers = core.protocol.components.items.some(({ hooks }) => hooks.save);
    this.hasExtractors = core.protocol.components.items.some(({ hooks }) => hooks.beforeExtract);
    core.signals.owner.add((node) => this.askRulesAgain(node));
  }

  withSpectators(connections: readonly ConnectionImpl[]): readonly ConnectionImpl[] {
    return this.spectators.length === 0 ? connections : [...connections, ...this.spectators];
  }

  /**
   * @param open The connections that get a frame.
   * @param all Also those still joining, whose messages wait for their first.
   */
  flush(open: readonly ConnectionImpl[], all: readonly ConnectionImpl[]): void {
    const { placer, blocks, outbox, guards } = this;

    this.lock(true);
    try {
      outbox.begin();
      if (this.pulls.inUse) this.updatePulls();
      placer.run();
      if (outbox.isSending) outbox.placeVisitors(placer, this.rules);
      blocks.encodeEvents(placer.eventful.feeds);
      const isAnyPaced = this.noteEvents(open);
      placer.settle();
      blocks.encodeMotion(isAnyPaced);
      guards.encode();
      this.interest.update(open);
      if (this.unsent.length > 0) this.sendUnsent();
      guards.distribute();
      outbox.deliver(all);
      this.frames.build(open);
      this.loader.finish();
      if (this.taps.size > 0) for (const tap of this.taps) tap();
      placer.freeDead();
      this.containers.sweep();
    } finally {
      this.lock(false);
    }
  }

  /** @returns Whether any connection's motion is slowed. */
  private noteEvents(open: readonly ConnectionImpl[]): boolean {
    let isAnyPaced = false;
    if (this.loader.views.size > 0) this.loader.noteEvents();
    for (let i = 0; i < open.length; i++) {
      // A catch-up starts afresh.
      if (open[i].isBehind) open[i].pacer = undefined;
      open[i].pacer?.noteEvents();
      isAnyPaced ||= open[i].pacer !== undefined;
    }
    return isAnyPaced;
  }

  private lock(locked: boolean): void {
    this.core.locked = locked;
    // A save hook runs while changes are being encoded, so a write of its own could miss the wire unnoticed.
    if (this.hasSavers) for (const { columns } of this.core.tables) for (const column of columns) column.seal(locked);
  }

  /** Runs the `beforeExtract` hooks. Call it before the state is read for anyone. */
  extract(): void {
    if (!this.hasExtractors) return;
    for (const table of this.core.tables) {
      for (const store of table.stores) {
        const { name, hooks } = store.component;
        if (!hooks.beforeExtract || !store.isItem) continue;
        for (let row = 0; row < table.size; row++) {
          const entity = table.entities[row];
          if (!entity?.alive || entity.isProxy || store.present[row] === ABSENT || entity.extra?.released) continue;
          this.core.reporter.run(
            `${name}'s beforeExtract`,
            hooks.beforeExtract,
            store.accessor(row),
            entity as unknown as Entity,
          );
        }
      }
    }
  }

  private updatePulls(): void {
    const { pulls, core } = this;
    const holders = core.guarded.toArray().filter(({ table }) => pulls.columnsOf(table).length > 0);
    this.placer.eachQueued(
      ({ entry }) => entry !== undefined,
      (entity, flags) => {
        if ((flags & QUEUED) === MOVED) return;
        // Only a node's root is queued when it is spawned.
        const add = (member: EntityImpl): void =>
          void (pulls.columnsOf(member.table).length > 0 && holders.push(member));
        if (flags & LINKED && entity.entry.options) eachMember(entity, add);
        else add(entity);
      },
    );
    for (const holder of holders) pulls.update(holder);
  }

  moved(entity: EntityImpl, from: ServerFeed | undefined, to: ServerFeed | undefined): void {
    this.guards.moved(entity, from, to);
    if (from && to && from !== to) this.loader.crossed(from, to);
    if (!this.pulls.inUse || !this.pulls.byHolder.has(entity)) return;
    for (const view of [...(from?.holders ?? []), ...(to?.holders ?? [])]) view.stale = true;
  }

  endedUnsent(entity: EntityImpl, from: ServerFeed, to: ServerFeed): void {
    this.unsent.push({ entity, views: [...from.holders], to });
  }

  /** Call once the views have their feeds. */
  private sendUnsent(): void {
    for (const { entity, views, to } of this.unsent.splice(0))
      for (const view of views) if (view.holds(to)) (view.connection as ConnectionImpl).visitors.add(entity);
  }

  /** Has the next tick run the manual visibility rules of the feed that a node is in again. */
  private askRulesAgain(node: EntityImpl): void {
    const feed = this.layouts.feedOf(node);
    if (feed?.solo?.rules.length) this.containers.askAgain(feed);
  }

  /** Has the next tick run the predicates of a hierarchy again. */
  invalidate(node: EntityImpl): void {
    eachNode(hierarchyRootOf(node), (at) => {
      eachMember(at, (member) => this.guards.invalidate(member));
      this.askRulesAgain(at);
    });
    if (this.pulls.inUse) this.rules.everyViewIsStale = true;
  }

  /** Has the next tick run every predicate again for these connections. */
  invalidateViews(connections: readonly ConnectionImpl[]): void {
    for (const { view } of connections) {
      view.stale = true;
      this.guards.invalidateView(view);
      for (const feed of this.containers.solos.values()) feed.solo!.verdicts.delete(view);
    }
  }
}
