/** Keeps ghosts of the containers that this server wants from others. A gap in a feed is repaired by a snapshot. */
import { ticksIn } from '../motion/inputs.js';
import type { Stop } from '../schema/handles.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { type Block, type Request, unpackBlock } from './blocks.js';
import type { Ghost, Holdings } from './holdings.js';
import type { Post } from './post.js';
import { QUIET_TICKS, WANTED_MS } from './publisher.js';
import type { Roster } from './roster.js';

/** How long a ghost that has left one feed waits for the next, and one whose server has died for its heir. */
export const LIMBO_MS = 2000;
const ORPHAN_MS = 10_000;
/** One that a snapshot leaves out has most likely ended, and waits less. */
const LEFT_OUT_MS = 700;
/** A container that is no longer wanted is kept this long, since it often is again. */
const LINGER_MS = 2000;
const ASK_AGAIN_TICKS = 5;
/** Blocks that wait for their tick, as they do while this server is suspended. More are a gap. */
const MOST_WAITING = 256;

interface Subscription {
  readonly label: string;
  readonly stop: Stop;
  /** The tick of the last block that was applied from each server. */
  readonly heard: Map<number, number>;
  waiting: (readonly [block: Block, from: number])[];
  hasGap: boolean;
  heardTick: number;
  askedTick: number;
  wantedTick: number;
}

export class Subscriber {
  gaps = 0;
  private skippedTick = 0;
  private readonly subscriptions = new Map<string, Subscription>();

  constructor(
    private readonly core: Core,
    private readonly post: Post,
    private readonly roster: Roster,
    private readonly holdings: Holdings,
    /** Gets what a block has besides state, and the tick of the last block that was applied before it. */
    private readonly events: (block: Block, since: number) => void,
  ) {}

  get size(): number {
    return this.subscriptions.size;
  }

  want(label: string): void {
    const { post, core } = this;
    let subscription = this.subscriptions.get(label);
    if (!subscription) {
      const stop = post.listen<unknown[]>(post.subjectOf('state', label), (block, from) => {
        if (subscription!.waiting.push([unpackBlock(block), from]) > MOST_WAITING) subscription!.waiting.shift();
      });
      subscription = {
        label,
        stop,
        heard: new Map(),
        waiting: [],
        hasGap: true,
        heardTick: core.tick,
        askedTick: -Infinity,
        wantedTick: 0,
      };
      this.subscriptions.set(label, subscription);
    }
    subscription.wantedTick = core.tick;
  }

  /** Whether a container's first snapshot is in. */
  has(label: string): boolean {
    return (this.subscriptions.get(label)?.heard.size ?? 0) > 0;
  }

  /** The tick at whose end a ghost was as it is. */
  newsTickOf({ label, source, tick, limboUntil }: Ghost): number {
    const heard = limboUntil === undefined ? this.subscriptions.get(label)?.heard.get(source) : undefined;
    return Math.max(tick, heard ?? 0);
  }

  /** The clock has been set forward. */
  skip(ticks: number): void {
    for (const ghost of this.holdings.ghosts.values()) if (ghost.limboUntil !== undefined) ghost.limboUntil += ticks;
    for (const subscription of this.subscriptions.values()) subscription.wantedTick += ticks;
    this.skippedTick = this.core.tick;
  }

  /** Call before the tick is sent to clients. */
  apply(): void {
    const { tick } = this.core;
    const due: (readonly [Block, number, Subscription])[] = [];
    for (const subscription of this.subscriptions.values()) {
      const { waiting } = subscription;
      while (waiting.length > 0 && waiting[0][0].tick <= tick) due.push([...waiting.shift()!, subscription]);
    }
    due.sort(([a], [b]) => a.tick - b.tick);
    // One tick at a time, and all its containers together: a hierarchy may be in a leave of one and a record of another.
    for (let from = 0, to = 0; from < due.length; from = to) {
      while (to < due.length && due[to][0].tick === due[from][0].tick) to++;
      this.applyTick(due.slice(from, to));
    }
    this.sweep();
  }

  /** Call once this tick's wants are known. */
  ask(): void {
    for (const subscription of this.subscriptions.values()) this.askFor(subscription);
  }

  private applyTick(blocks: readonly (readonly [Block, number, Subscription])[]): void {
    const links = new Map<EntityImpl, number>();
    const applied: (readonly [Block, number, Subscription, number])[] = [];
    for (const [block, from, subscription] of blocks) {
      const last = subscription.heard.get(from);
      if (this.roster.isSilenced(from)) continue;
      if (block.after !== 0 && block.after !== last) {
        if (!subscription.hasGap && last !== undefined) this.gaps++;
        subscription.hasGap = true;
        continue;
      }
      if (block.after === 0) subscription.hasGap = false;
      subscription.heard.set(from, (subscription.heardTick = block.tick));
      applied.push([block, from, subscription, last ?? block.tick - 1]);
      this.applyChanges(block, from, subscription.label);
    }
    // What changes its links as it leaves has a record in both containers, and that of the new one must be the last.
    for (const leaves of [true, false]) {
      for (const [block, from, { label }] of applied) {
        if (block.records.length === 0) continue;
        const leaving = new Set(block.leaves.map(([key]) => key));
        for (const record of block.records) {
          if (leaving.has(record.key) !== leaves) continue;
          const ghost = this.holdings.put(record, from, label, block.tick);
          if (ghost) links.set(ghost.entity, record.parent);
        }
      }
    }
    this.holdings.relink(links);
    for (const [block, , , since] of applied) this.events(block, since);
    for (const [block, from, { label }] of applied) this.applyLeaves(block, from, label);
  }

  private ghostOf(key: number, from: number, label: string): Ghost | undefined {
    const ghost = this.holdings.ghosts.get(key);
    return ghost?.source === from && ghost.label === label ? ghost : undefined;
  }

  private applyChanges({ changes }: Block, from: number, label: string): void {
    for (let i = 0; i < changes.length; i += 4) {
      const entity = this.ghostOf(changes[i] as number, from, label)?.entity;
      if (entity)
        this.holdings.filler.change(
          entity,
          changes[i + 1] as number | string,
          changes[i + 2] as number,
          changes[i + 3],
        );
    }
  }

  private applyLeaves({ leaves, after, tick }: Block, from: number, label: string): void {
    const limboUntil = tick + ticksIn(LIMBO_MS, this.core);
    for (const [key, to] of leaves) {
      const ghost = this.ghostOf(key, from, label);
      if (ghost && to === null) this.holdings.drop(ghost.entity);
      else if (ghost) Object.assign(ghost, { label: to, tick, limboUntil });
    }
    if (after !== 0) return;
    // What a snapshot leaves out has ended or moved on in a block that was lost.
    for (const ghost of this.holdings.ghosts.values()) {
      if (ghost.source === from && ghost.label === label && ghost.tick < tick)
        ghost.limboUntil = Math.min(ghost.limboUntil ?? Infinity, tick + ticksIn(LEFT_OUT_MS, this.core));
    }
  }

  private sweep(): void {
    const { core, subscriptions } = this;
    const { tick } = core;
    if (tick % QUIET_TICKS !== 0) return;
    for (const [label, { wantedTick, stop, heard }] of subscriptions) {
      // A server that no longer has the container falls silent on it.
      for (const [from, last] of heard)
        if (tick - Math.max(last, this.skippedTick) > ticksIn(ORPHAN_MS, core)) heard.delete(from);
      if (tick - wantedTick > ticksIn(LINGER_MS, core) && subscriptions.delete(label)) stop();
    }
    for (const ghost of this.holdings.ghosts.values()) {
      const { entity, label, source } = ghost;
      // What lies below a node and is never published goes when that does.
      if (!entity.isRoot && entity.extra?.parent) continue;
      const isFed = subscriptions.get(label)?.heard.has(source);
      if (ghost.limboUntil === undefined ? isFed : tick <= ghost.limboUntil) continue;
      ghost.graceTicks = (ghost.graceTicks ?? 0) - QUIET_TICKS;
      if (ghost.graceTicks < 0) this.holdings.drop(entity);
    }
  }

  private askFor(subscription: Subscription): void {
    const { post, core } = this;
    const { hasGap, heardTick, askedTick, label } = subscription;
    const needsSnapshot = hasGap || core.tick - heardTick > 2 * QUIET_TICKS;
    if (core.tick - askedTick < (needsSnapshot ? ASK_AGAIN_TICKS : ticksIn(WANTED_MS / 4, core))) return;
    subscription.askedTick = core.tick;
    post.send(post.subjectOf('rpc', label), { wants: needsSnapshot ? 'snapshot' : 'more' } satisfies Request);
  }

  /** A container has another holder, which knows nothing of this server yet. */
  askAnew(label: string): void {
    const subscription = this.subscriptions.get(label);
    if (subscription) Object.assign(subscription, { hasGap: true, askedTick: -Infinity });
  }
}
