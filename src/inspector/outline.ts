/**
 * A window on the entity tree or the node tree. At the top, the entities of one prefab entry form a group, in the order
 * of their rows: one pass then finds any window, with nothing sorted or kept.
 */
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import type { Table } from '../world/table.js';
import { childrenOf, isChildNode, nodeParentOf, nodeRootOf } from '../world/tree.js';

export type Tree = 'entities' | 'nodes';
/** An entity's key, or the path of a group's prefab entry. */
export type RowId = number | string;

export interface Row {
  readonly id: RowId;
  readonly depth: number;
  readonly name: string;
  /** Its children, or the members of a group. */
  readonly size: number;
  readonly note: string;
  readonly owner?: number;
  readonly isGhost?: boolean;
  /** Whether it is in no node. */
  readonly isLocal?: boolean;
}

export interface Window {
  readonly tree: Tree;
  /** With one, the rows are a flat list of what matches. */
  readonly filter: string;
  readonly open: ReadonlySet<RowId>;
  readonly from: number;
  readonly count: number;
}

export function parentIn(tree: Tree, entity: EntityImpl): EntityImpl | undefined {
  return tree === 'nodes' ? nodeParentOf(entity) : entity.extra?.parent;
}

export function groupOf({ entry, index }: Table): string {
  return `${entry!.path}:${index}`;
}

/** `12` or `#12` is an id, `@3` an owner, and anything else part of the name of an entity, prefab or component. */
function matcherOf(filter: string, table: Table): (entity: EntityImpl) => boolean {
  if (/^#?-?\d+$/.test(filter)) {
    const id = Number(filter.replace('#', ''));
    return ({ key }) => key === id;
  }
  if (/^@\d+$/.test(filter)) return ({ extra }) => extra?.owner?.id === Number(filter.slice(1));
  const pattern = new RegExp(filter.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');
  if (pattern.test(table.entry!.name) || pattern.test(table.entry!.prefab?.name ?? '')) return () => true;
  const stores = table.stores.filter(({ component }) => pattern.test(component.name));
  return (entity) =>
    stores.some(({ component }) => entity.holds(component)) ||
    (entity.extra?.placement !== undefined && pattern.test(entity.name));
}

export class Outline {
  readonly rows: Row[] = [];
  total = 0;
  /** The number of the row that was sought, or -1. */
  found = -1;

  constructor(
    core: Core,
    private readonly window: Window,
    private readonly sought?: EntityImpl,
  ) {
    const { tree, filter } = window;
    const tables = core.tables.filter(({ entry }) => entry && (tree === 'entities' || entry.options));
    for (const table of tables.sort((a, b) => a.entry!.path.localeCompare(b.entry!.path, 'en')))
      if (filter === '') this.addGroup(table);
      else this.addMatches(table, matcherOf(filter, table));
  }

  /** Counts a row. @returns Whether it is in the window. */
  private next(): boolean {
    const at = this.total++ - this.window.from;
    return at >= 0 && at < this.window.count;
  }

  private isListed(entity: EntityImpl | undefined): entity is EntityImpl {
    return entity !== undefined && entity.alive && (this.window.tree === 'entities' || entity.extra?.released !== true);
  }

  private addMatches({ entities, size }: Table, matches: (entity: EntityImpl) => boolean): void {
    for (let row = 0; row < size; row++) {
      const entity = entities[row];
      if (!this.isListed(entity) || !matches(entity)) continue;
      if (entity === this.sought) this.found = this.total;
      if (this.next()) this.rows.push(this.rowOf(entity, 0, 0));
    }
  }

  private addGroup(table: Table): void {
    const { tree, open } = this.window;
    const { entities } = table;
    const isTop = (entity: EntityImpl | undefined): boolean => this.isListed(entity) && !parentIn(tree, entity);
    let size = 0;
    for (let row = 0; row < table.size; row++) if (isTop(entities[row])) size++;
    const id = groupOf(table);
    if (size > 1 && this.next()) this.rows.push({ id, depth: 0, name: table.entry!.path, size, note: '' });
    if (size === 0 || (size > 1 && !open.has(id))) return;
    for (let row = 0; row < table.size; row++) if (isTop(entities[row])) this.add(entities[row]!, size > 1 ? 1 : 0);
  }

  private add(entity: EntityImpl, depth: number): void {
    if (entity === this.sought) this.found = this.total;
    if (this.next()) this.rows.push(this.rowOf(entity, depth, this.childrenOf(entity).length));
    if (entity.extra?.children && this.window.open.has(entity.key))
      for (const child of this.childrenOf(entity)) this.add(child, depth + 1);
  }

  private childrenOf(entity: EntityImpl): readonly EntityImpl[] {
    return this.window.tree === 'nodes' ? childrenOf(entity).filter(isChildNode) : childrenOf(entity);
  }

  private rowOf(entity: EntityImpl, depth: number, size: number): Row {
    const { key: id, name, isGhost, table, extra } = entity;
    const components = table.stores.map(({ component }) => component).filter((component) => entity.holds(component));
    const note =
      this.window.tree === 'nodes'
        ? (entity.node!.container ?? '')
        : components.flatMap(({ name }) => (name === 'Replicated' ? [] : name)).join(' ');
    return { id, depth, name, size, note, owner: extra?.owner?.id, isGhost, isLocal: !nodeRootOf(entity) };
  }
}
