/** The tree of entities, and the nodes and hierarchies that follow from it (rules N4, N5 and N8). */
import { ReplicationError } from '../errors.js';
import { MAX_DEPTH } from '../limits.js';
import type { EntityImpl } from './entity.js';
import { notAuthority } from './failures.js';
import { BUILDING, LINKED } from './flags.js';
import { assignWorldPose, worldPoseOf } from './transforms.js';

const NONE: readonly EntityImpl[] = Object.freeze([]);

/** Children are sorted by id, so that every peer lists them alike. A client's own come last. */
function rankOf({ key }: EntityImpl): number {
  return key > 0 ? key : Number.MAX_SAFE_INTEGER;
}

/** Children come and go in constant time, and their list is put right when it is read or has doubled. */
function tidy(entity: EntityImpl): void {
  const extra = entity.extra!;
  const children = extra.children!.filter((child) => child.extra!.listed && child.extra!.parent === entity);
  const isSorted = children.every((child, i) => i === 0 || rankOf(children[i - 1]) < rankOf(child));
  // One that left and came back is there twice.
  extra.children = isSorted ? children : [...new Set(children)].sort((a, b) => rankOf(a) - rankOf(b));
  extra.untidy = 0;
}

export function childrenOf(entity: EntityImpl): readonly EntityImpl[] {
  if (entity.extra?.untidy) tidy(entity);
  return entity.extra?.children ?? NONE;
}

export function frozenChildrenOf(entity: EntityImpl): readonly EntityImpl[] {
  return entity.extra?.children ? (entity.extra.frozenChildren ??= Object.freeze(childrenOf(entity).slice())) : NONE;
}

/** Whether a child is where its prefab put it. One that carries no item, or was released, is free to move. */
function isInPlace(child: EntityImpl, parent: EntityImpl): boolean {
  return (
    child.entry.parent === parent.entry && child.key - child.blueprint.offset === parent.key - parent.blueprint.offset
  );
}

/** The entity that roots the node that this one belongs to. */
export function nodeRootOf(entity: EntityImpl): EntityImpl | undefined {
  const { root } = entity.entry;
  let at: EntityImpl | undefined = entity;
  while (root && at && at.entry !== root) {
    const parent: EntityImpl | undefined = at.extra?.parent;
    at = parent && isInPlace(at, parent) ? parent : undefined;
  }
  return root && at?.isRoot ? at : undefined;
}

export function nodeParentOf(root: EntityImpl): EntityImpl | undefined {
  return root.table.independent ? undefined : root.extra?.parent;
}

export function isChildNode(entity: EntityImpl): boolean {
  return entity.isRoot && !entity.table.independent;
}

/** The root of the top node above a node's root. */
export function hierarchyRootOf(root: EntityImpl): EntityImpl {
  for (let parent = nodeParentOf(root); parent; parent = nodeParentOf(root)) root = parent;
  return root;
}

/** Visits the entities of a node that are on the wire, its root first. */
export function eachMember(root: EntityImpl, visit: (member: EntityImpl) => void): void {
  if (root.entry.onWire) visit(root);
  if (root.entry.members.length === 1) return;
  for (const child of childrenOf(root)) if (child.entry.pinned && isInPlace(child, root)) eachMember(child, visit);
}

/** Visits a node's root and those of the nodes below it. Returning false leaves out what is below that one. */
export function eachNode(root: EntityImpl, visit: (root: EntityImpl) => boolean | void): void {
  if (visit(root) === false) return;
  for (const child of childrenOf(root)) if (isChildNode(child)) eachNode(child, visit);
}

export function depthOf(entity: EntityImpl): number {
  let depth = 1;
  for (let at = entity.extra?.parent; at; at = at.extra?.parent) depth++;
  return depth;
}

function heightOf(entity: EntityImpl): number {
  return 1 + childrenOf(entity).reduce((height, child) => Math.max(height, heightOf(child)), 0);
}

function countIndependent(entity: EntityImpl, sign: number): void {
  const count = sign * (entity.extras().independentBelow + Number(entity.table.independent));
  for (let at = entity.extra!.parent; at && count !== 0; at = at.extra!.parent) at.extra!.independentBelow += count;
}

/** Takes an entity out of its parent's children. It still knows the parent. */
export function unlist(entity: EntityImpl): void {
  if (!entity.extra?.listed) return;
  const parent = entity.extra.parent!;
  const above = parent.extra!;
  entity.extra.listed = false;
  above.frozenChildren = undefined;
  if (++above.untidy > above.children!.length / 2) tidy(parent);
  countIndependent(entity, -1);
}

/** Changes the link and nothing else. */
export function link(entity: EntityImpl, parent: EntityImpl | undefined): void {
  unlist(entity);
  entity.extras().parent = parent;
  if (!parent) return;
  const above = parent.extras();
  const last = above.children?.at(-1);
  if (last && rankOf(last) > rankOf(entity)) above.untidy++;
  if (above.children) above.children.push(entity);
  else above.children = [entity];
  above.frozenChildren = undefined;
  entity.extra!.listed = true;
  countIndependent(entity, 1);
}

/** Changes an entity's id, and with that its place among its parent's children. */
export function renumber(entity: EntityImpl, key: number): void {
  const { index } = entity.table.core;
  if (entity.entry.onWire) index.delete(entity);
  entity.key = key;
  if (entity.entry.onWire) index.add(entity);
  const above = entity.extra?.parent?.extra;
  if (above) [above.untidy, above.frozenChildren] = [above.untidy + 1, undefined];
}

export function isAtOrAbove(entity: EntityImpl, other: EntityImpl | undefined): boolean {
  while (other && other !== entity) other = other.extra?.parent;
  return other === entity;
}

/** Throws unless the entity may leave its place, by despawning or by a change of parent. */
export function checkFree(entity: EntityImpl, doing: string): void {
  const { entry, name } = entity;
  const { core } = entity.table;
  if (core.locked) core.checkUnlocked(`${name} cannot ${doing}`);
  if (entity.isProxy && (entry.options || entry.pinned || entity.isGhost))
    throw notAuthority(`${name} cannot ${doing}`, entity.table.core);
  const root = entry.pinned ? nodeRootOf(entity) : undefined;
  if (!root) return;
  const cause = `${name} cannot ${doing}: it holds items of the node of ${root.name}, which are fixed once it is spawned`;
  throw new ReplicationError('NODE_IS_FIXED', `${cause}. Give it its own Replicated in the prefab, at ${entry.path}.`);
}

/** Throws unless something of this height, which roots a node or not, may go under `parent`. */
export function checkParent(parent: EntityImpl, name: string, isRoot: boolean, height: number): void {
  const refuse = (problem: string): never => {
    throw new ReplicationError('BAD_PARENT', `${name} cannot go under ${parent.name}: ${problem}.`);
  };
  if (parent.isGhost) throw notAuthority(`${parent.name} cannot get the child ${name}`, parent.table.core);
  if (!parent.alive) refuse('that is being despawned. Pick a living parent');
  if (isRoot && !parent.isRoot) {
    const fix = `Add Replicated to ${parent.entry.path}, or make the node a direct child of an entity that has one`;
    refuse(`a node's parent entity must itself root a node. ${fix}`);
  }
  if (depthOf(parent) + height > MAX_DEPTH) refuse(`entities nest at most ${MAX_DEPTH} deep. Flatten the tree`);
}

export function setParent(entity: EntityImpl, parent: EntityImpl | undefined, keepWorld = false): void {
  const previous = entity.extra?.parent;
  if (parent === previous) return;
  checkFree(entity, parent ? 'change parent' : 'be detached');
  if (!entity.alive) {
    throw new ReplicationError(
      'BAD_PARENT',
      `${entity.name} is being despawned. Move it before that, not in a callback.`,
    );
  }
  if (parent && isAtOrAbove(entity, parent)) {
    const cause = `${entity.name} cannot go under ${parent.name}: that would make a cycle`;
    throw new ReplicationError('BAD_PARENT', `${cause}. Detach ${parent.name} first.`);
  }
  if (parent) checkParent(parent, entity.name, entity.isRoot, heightOf(entity));
  const pose = keepWorld ? worldPoseOf(entity) : undefined;
  link(entity, parent);
  if (pose) assignWorldPose(entity, pose);
  if (entity.isRoot) entity.table.touch(entity.row, LINKED);
  if (entity.life !== BUILDING) entity.table.core.signals.parent.emit(entity, parent ?? null, previous ?? null);
}

/** Visits the nodes below an entity that stream on their own. */
export function eachIndependent(entity: EntityImpl, visit: (root: EntityImpl) => void): void {
  if (!entity.extra?.independentBelow) return;
  for (const child of childrenOf(entity)) {
    if (child.table.independent) visit(child);
    eachIndependent(child, visit);
  }
}
