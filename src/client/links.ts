/** Applies the parents and owners that a frame names, once all its entities are there. */
import { malformed } from '../errors.js';
import { MAX_DEPTH } from '../limits.js';
import type { Peer } from '../schema/handles.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { BUILDING } from '../world/flags.js';
import { setOwner } from '../world/node.js';
import { childrenOf, depthOf, isAtOrAbove, link } from '../world/tree.js';
import { parentsFirst } from './journal.js';
import type { Shadows } from './shadows.js';

export class Links {
  /** The parent that each node is to get in this frame, by id. */
  private readonly pending = new Map<EntityImpl, number>();
  /** Nodes that stream on their own remember their parent, which may come and go. */
  readonly parentKeys = new Map<EntityImpl, number>();
  private readonly byParentKey = new Map<number, Set<EntityImpl>>();
  private readonly peers = new Map<number, Peer>();
  private reparented: [EntityImpl, EntityImpl | undefined][] = [];
  private given: [EntityImpl, Peer | undefined][] = [];

  constructor(
    private readonly core: Core,
    private readonly shadows: Shadows,
  ) {}

  set(root: EntityImpl, parentKey: number, ownerId: number): void {
    const owner = root.extra?.owner;
    if ((owner?.id ?? 0) !== ownerId) {
      setOwner(root, ownerId === 0 ? undefined : this.peerOf(ownerId));
      if (root.life !== BUILDING) this.given.push([root, owner]);
    }
    if (root.table.independent) this.remember(root, parentKey);
    if ((root.extra?.parent?.key ?? 0) !== parentKey) this.pending.set(root, parentKey);
  }

  /** One object for each owner, so that owners compare with `===`. */
  private peerOf(id: number): Peer {
    if (this.peers.has(id)) return this.peers.get(id)!;
    if (this.peers.size > 64 + 2 * this.core.owned.size) {
      for (const peer of this.peers.values()) if (!this.core.owned.has(peer)) this.peers.delete(peer.id);
    }
    this.peers.set(id, Object.freeze({ id }));
    return this.peers.get(id)!;
  }

  remember(root: EntityImpl, parentKey: number): void {
    const { parentKeys, byParentKey } = this;
    const old = parentKeys.get(root) ?? 0;
    if (byParentKey.get(old)?.delete(root) && byParentKey.get(old)!.size === 0) byParentKey.delete(old);
    if (parentKey === 0) return void parentKeys.delete(root);
    parentKeys.set(root, parentKey);
    byParentKey.set(parentKey, (byParentKey.get(parentKey) ?? new Set<EntityImpl>()).add(root));
  }

  /** @param isLeaving Whether a node is despawned at the end of this frame. What stays is not left under it. */
  apply(fresh: readonly EntityImpl[], leaving: readonly EntityImpl[], isLeaving: (root: EntityImpl) => boolean): void {
    const { pending, byParentKey } = this;
    if (byParentKey.size > 0) {
      for (const { key } of fresh) for (const child of byParentKey.get(key) ?? []) pending.set(child, key);
    }
    for (let i = 0; i < leaving.length; i++) {
      if (!leaving[i].extra?.children) continue;
      for (const child of childrenOf(leaving[i])) {
        if (child.isRoot && child.isProxy && !isLeaving(child) && !pending.has(child)) pending.set(child, 0);
      }
    }
    if (pending.size > 0) this.relink(isLeaving);
  }

  private relink(isLeaving: (root: EntityImpl) => boolean): void {
    const { pending } = this;
    const moves = [...pending].map(([root, key]) => ({
      root,
      previous: root.extra?.parent,
      parent: this.core.index.get(key),
    }));
    pending.clear();
    // All let go first: a parent and its child may have swapped places.
    for (const { root } of moves) link(root, undefined);
    for (const { root, previous, parent } of moves) {
      let kept = parent && (isLeaving(root) || !isLeaving(parent)) ? parent : undefined;
      if (kept && (!kept.isRoot || isAtOrAbove(root, kept) || depthOf(kept) >= MAX_DEPTH)) {
        // In a catch-up, the nodes that leave have links of different ticks.
        if (!isLeaving(root)) throw malformed('its links make no tree');
        kept = undefined;
      }
      if (kept) link(root, kept);
      if (kept !== previous && root.life !== BUILDING) this.reparented.push([root, previous]);
    }
    for (const { root } of moves) this.shadows.displace(root);
  }

  signal(): void {
    const { reparented, given } = this;
    if (reparented.length + given.length === 0) return;
    const { parent, owner } = this.core.signals;
    this.reparented = [];
    this.given = [];
    for (const [root, previous] of parentsFirst(reparented, ([entity]) => entity)) {
      parent.emit(root, root.extra?.parent ?? null, previous ?? null);
    }
    for (const [root, previous] of parentsFirst(given, ([entity]) => entity)) {
      owner.emit(root, root.extra?.owner ?? null, previous ?? null);
    }
  }
}
