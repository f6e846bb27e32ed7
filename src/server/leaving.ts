/** What becomes of the nodes that a connection owned when it left (rule N10). */
import type { Peer } from '../schema/handles.js';
import type { Core } from '../world/core.js';
import { destroy } from '../world/despawn.js';
import type { EntityImpl } from '../world/entity.js';
import { give } from '../world/node.js';
import { childrenOf, depthOf, setParent } from '../world/tree.js';

/** A node follows its prefab's choice, and one that is part of a larger prefab that prefab's. */
function isKept({ entry }: EntityImpl): boolean {
  let at: typeof entry | undefined = entry;
  while (at && at.prefab?.onOwnerLeave === undefined) at = at.parent;
  return at?.prefab?.onOwnerLeave === 'keep';
}

/** Detaches what must outlive the node above it: others' nodes, and those that are kept, such as a carried flag. */
function rescue(entity: EntityImpl, leaver: Peer): void {
  for (const child of [...childrenOf(entity)]) {
    const owner = child.extra?.owner;
    if (!child.alive || child.extra?.parent !== entity) continue;
    if (child.isRoot && ((owner && owner !== leaver) || isKept(child))) setParent(child, undefined, true);
    else rescue(child, leaver);
  }
}

export function dismiss(core: Core, leaver: Peer): void {
  const owned = (): EntityImpl[] =>
    [...(core.owned.get(leaver) ?? [])].filter(({ isProxy }) => !isProxy).sort((a, b) => depthOf(a) - depthOf(b));
  for (const root of owned()) {
    if (!root.alive || root.extra?.owner !== leaver || isKept(root)) continue;
    rescue(root, leaver);
    // Detaching ran callbacks, which may have found it a new owner.
    if (root.extra.owner === leaver) destroy([root]);
  }
  for (const root of owned()) if (root.alive && root.extra?.owner === leaver) give(root, undefined);
}
