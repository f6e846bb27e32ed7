/** A node's handle, and ownership (rule N10). */
import { checkName } from '../checks.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import { REPLICATED } from '../schema/builtins.js';
import type { ComponentDef } from '../schema/component.js';
import type { Display, Peer } from '../schema/handles.js';
import { INSPECT } from '../schema/values/plain.js';
import type { EntityImpl } from './entity.js';
import { notAuthority } from './failures.js';
import { BUILDING, LINKED } from './flags.js';
import { childrenOf, eachMember, eachNode, hierarchyRootOf, isChildNode, nodeParentOf } from './tree.js';

/** Stores the owner of one node. */
export function setOwner(root: EntityImpl, owner: Peer | undefined): void {
  const { owned } = root.table.core;
  const previous = root.extra?.owner;
  if (owner === previous) return;
  root.extras().owner = owner;
  forgetOwner(root, previous);
  if (owner) owned.set(owner, (owned.get(owner) ?? new Set<EntityImpl>()).add(root));
}

export function forgetOwner(root: EntityImpl, owner: Peer | undefined): void {
  const { owned } = root.table.core;
  if (owner && owned.get(owner)?.delete(root) && owned.get(owner)!.size === 0) owned.delete(owner);
}

export function give(root: EntityImpl, owner: Peer | undefined): void {
  const from = root.extra?.owner;
  const changed: [EntityImpl, Peer | undefined][] = [];
  eachNode(root, (node) => {
    const previous = node.extra?.owner;
    if (previous && previous !== from && previous !== owner) return false;
    if (previous !== owner) changed.push([node, previous]);
    return true;
  });
  for (const [node] of changed) {
    setOwner(node, owner);
    node.table.touch(node.row, LINKED);
  }
  for (const [node, previous] of changed) {
    if (node.alive && node.life !== BUILDING) root.table.core.signals.owner.emit(node, owner ?? null, previous ?? null);
  }
}

export function release(entity: EntityImpl): void {
  entity.extras().released = true;
  setOwner(entity, undefined);
  if (entity.entry.onWire) entity.table.touch(entity.row, LINKED);
  childrenOf(entity).forEach(release);
}

export function audiencesOf(root: EntityImpl): readonly string[] {
  return root.extra?.audiences ?? root.blueprint.options!.audiences;
}

export class NodeImpl {
  constructor(readonly entity: EntityImpl) {}

  /** Its root, which must still root a node. */
  private get root(): EntityImpl {
    const { entity } = this;
    entity.checkLive();
    if (entity.isRoot) return entity;
    throw new ReplicationError(
      'DEAD_HANDLE',
      `The node of ${entity.name} was released. Spawn it again to replicate it.`,
    );
  }

  private rootToChange(doing: string): EntityImpl {
    const { root } = this;
    if (root.table.core.isClient || root.isProxy) throw notAuthority(`${root.name} cannot ${doing}`, root.table.core);
    root.table.core.checkUnlocked(`${root.name} cannot ${doing}`);
    return root;
  }

  get items(): readonly { entity: EntityImpl; component: ComponentDef | null }[] {
    const items: { entity: EntityImpl; component: ComponentDef | null }[] = [
      { entity: this.root, component: REPLICATED },
    ];
    eachMember(this.root, (entity) => {
      if (entity.entry.addressable) items.push({ entity, component: null });
      for (const component of entity.entry.itemComponents) items.push({ entity, component });
    });
    return items;
  }

  get parent(): NodeImpl | null {
    return nodeParentOf(this.root)?.node ?? null;
  }

  get children(): readonly NodeImpl[] {
    return childrenOf(this.root)
      .filter(isChildNode)
      .map((child) => child.node!);
  }

  get role(): 'authority' | 'proxy' {
    return this.root.isProxy ? 'proxy' : 'authority';
  }

  get origin(): 'loadtime' | 'runtime' | 'local' {
    const { key, extra } = this.root;
    return key < 0 ? 'local' : extra?.placement?.loadtime ? 'loadtime' : 'runtime';
  }

  get owner(): Peer | null {
    return this.root.extra?.owner ?? null;
  }

  get isOwner(): boolean {
    const { owner, root } = this;
    return root.isProxy && !root.isGhost ? owner?.id === root.table.core.identity : owner === null;
  }

  get container(): string | null {
    return this.root.table.core.host.containerOf(hierarchyRootOf(this.root));
  }

  set container(name: string | null) {
    const top = hierarchyRootOf(this.rootToChange('change container'));
    if (name !== null) checkContainerName(name, 'node.container');
    top.extras().container = name ?? undefined;
    top.table.touch(top.row, LINKED);
  }

  get audiences(): readonly string[] {
    return audiencesOf(hierarchyRootOf(this.root));
  }

  set audiences(names: readonly string[]) {
    const top = hierarchyRootOf(this.rootToChange('change audiences'));
    if (!Array.isArray(names)) throw badArgument(`node.audiences needs an array of names, but got ${show(names)}.`);
    const checked = names.map((name) => checkName(name, 'An audience', 'BAD_ARGUMENT'));
    top.extras().audiences = Object.freeze([...new Set(checked)]);
    top.table.touch(top.row, LINKED);
  }

  get display(): Display {
    const { root } = this;
    return root.table.core.motion.displayOf?.(root) ?? root.entry.motion?.others ?? 'interpolated';
  }

  set display(display: Display) {
    const { root } = this;
    const { motion } = root.table.core;
    if (motion.setDisplay) motion.setDisplay(root, display);
    else
      throw badArgument(
        `Each client chooses how it shows ${root.name}. Assign node.display there, or set display in the prefab.`,
      );
  }

  give(owner: Peer | null): void {
    const root = this.root.isGhost ? this.root : this.rootToChange('change owner');
    const { host, relay } = root.table.core;
    if (owner !== null) host.checkOwner(owner, 'node.give');
    if (relay?.isAway(root)) relay.give(root, owner ?? undefined);
    else give(root, owner ?? undefined);
  }

  release(): void {
    release(this.rootToChange('be released'));
  }

  toJSON(): unknown {
    return this.entity.toJSON();
  }

  [INSPECT](): string {
    return `Node(${this.entity[INSPECT]()})`;
  }
}

function checkContainerName(name: unknown, place: string): void {
  if (!checkName(name, place, 'BAD_ARGUMENT').startsWith('cell:')) return;
  throw badArgument(
    `${place} got ${show(name)}, but a node's cell follows from its position. Move it, or assign null.`,
  );
}
