/** An entity's handle: a row of a table. The public methods check their arguments and leave the work to others. */
import type { Blueprint, Entry } from '../assets/entry.js';
import { checkKeys } from '../checks.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import { CallDef } from '../schema/calls.js';
import type { ComponentDef } from '../schema/component.js';
import type { Stop } from '../schema/handles.js';
import { compareByIdentity, INSPECT } from '../schema/values/plain.js';
import type { ComponentAccessor } from './accessor.js';
import { addComponent, removeComponent } from './components.js';
import { despawn } from './despawn.js';
import { Extra, type Site } from './extra.js';
import { componentOf, deadHandle, fieldOf } from './failures.js';
import { ABSENT, BUILDING, DYING, GONE, GUARDED, LOCAL, PROXY } from './flags.js';
import { Listeners } from './listeners.js';
import { NodeImpl } from './node.js';
import { find } from './out-of-line.js';
import { savesOf } from './saving.js';
import type { Table } from './table.js';
import { drawnPoseOf, teleport, worldTransformOf } from './transforms.js';
import { childrenOf, frozenChildrenOf, nodeRootOf, setParent } from './tree.js';

export class EntityImpl {
  /** That of its table's usual component, which `get` then finds in the first bytes of this object. */
  accessor: ComponentAccessor | undefined;
  readonly table: Table;
  life: number;
  extra: Extra | undefined;
  nextById: EntityImpl | undefined;
  readonly row: number;
  /** Its id on the wire, which it has even when it is not an item itself. */
  key: number;

  constructor(table: Table, row: number, key: number) {
    this.accessor = undefined;
    this.table = table;
    this.life = BUILDING;
    this.extra = this.nextById = undefined;
    this.row = row;
    this.key = key;
  }

  get entry(): Entry {
    return this.table.entry!;
  }

  get blueprint(): Blueprint {
    return this.extra?.placement ?? this.table.entry!;
  }

  get isProxy(): boolean {
    return (this.table.flags[this.row] & PROXY) !== 0;
  }

  /** Whether it is a server's copy of another server's entity. */
  get isGhost(): boolean {
    return this.table.core.tracking && this.isProxy;
  }

  /** Whether it roots a node. */
  get isRoot(): boolean {
    return this.entry.options !== undefined && this.extra?.released !== true;
  }

  extras(): Extra {
    return (this.extra ??= new Extra());
  }

  checkLive(): void {
    if (this.life === GONE) throw deadHandle(`The entity ${this.name}`);
  }

  /** Where a component that it has now is stored. */
  siteOf(component: ComponentDef): Site | undefined {
    const store = this.table.storeOf(component);
    if (!store) return this.extra?.loose?.get(component);
    return store.present[this.row] === ABSENT ? undefined : { store, row: this.row };
  }

  holds(component: ComponentDef): boolean {
    const store = this.table.storeOf(component);
    return store ? store.present[this.row] !== ABSENT : this.extra?.loose?.has(component) === true;
  }

  private locate(component: unknown, method: string): Site | undefined {
    this.checkLive();
    return this.siteOf(componentOf(component, method));
  }

  private require(component: unknown, method: string): Site {
    const site = this.locate(component, method);
    if (site) return site;
    throw new ReplicationError('NOT_FOUND', `${method}: ${this.name} has no ${(component as ComponentDef).name}.`);
  }

  get id(): number {
    return this.entry.addressable ? this.key : 0;
  }

  get name(): string {
    return this.blueprint.name;
  }

  get alive(): boolean {
    return this.life < DYING;
  }

  get prefab(): unknown {
    return this.entry.prefab;
  }

  get node(): NodeImpl | undefined {
    this.checkLive();
    const root = nodeRootOf(this);
    return root && (root.extras().node ??= new NodeImpl(root));
  }

  get parent(): EntityImpl | null {
    this.checkLive();
    return this.extra?.parent ?? null;
  }

  get children(): readonly EntityImpl[] {
    this.checkLive();
    return frozenChildrenOf(this);
  }

  get worldTransform(): unknown {
    this.checkLive();
    return worldTransformOf(this);
  }

  get drawnWorldTransform(): unknown {
    this.checkLive();
    return worldTransformOf(this, drawnPoseOf);
  }

  get(component: ComponentDef): unknown {
    const accessor = component === this.table.usual ? this.accessor : undefined;
    return accessor !== undefined ? accessor : find.call(this, component);
  }

  firstGet(component: ComponentDef): unknown {
    const site = this.locate(component, 'entity.get');
    return site?.store.accessor(site.row);
  }

  read(component: ComponentDef): unknown {
    const site = this.locate(component, 'entity.read');
    return site?.store.copy(site.row);
  }

  drawn(component: ComponentDef): unknown {
    const site = this.locate(component, 'entity.drawn');
    return site && (this.table.core.motion.drawn?.(this, site) ?? site.store.copy(site.row));
  }

  confirmed(component: ComponentDef): unknown {
    const site = this.locate(component, 'entity.confirmed');
    return site && (this.table.core.motion.confirmed?.(this, site) ?? site.store.copy(site.row));
  }

  restore(component: ComponentDef, snapshot: unknown): void {
    const { store, row } = this.require(component, 'entity.restore');
    for (const column of store.columns) column.checkWritable(row);
    store.check(snapshot, undefined, 'entity.restore').forEach((raw, i) => store.columns[i].assign(row, raw));
  }

  has(component: ComponentDef): boolean {
    this.checkLive();
    return this.holds(componentOf(component, 'entity.has'));
  }

  sees(component: ComponentDef, name: string): boolean {
    const site = this.locate(component, 'entity.sees');
    const field = fieldOf(component, name, 'entity.sees');
    if (!site) return false;
    if (!this.table.core.isClient || !this.isProxy || site.store.columns[field.index].flag !== GUARDED) return true;
    return (this.table.seen[this.row] & (1 << this.entry.guardOf(field))) !== 0;
  }

  add(component: ComponentDef, values: unknown = {}): unknown {
    this.checkLive();
    addComponent(this, componentOf(component, 'entity.add'), values);
    return this.life === GONE ? undefined : this.get(component);
  }

  remove(component: ComponentDef): void {
    this.checkLive();
    removeComponent(this, componentOf(component, 'entity.remove'));
  }

  onChange(component: ComponentDef, name: string, listener: (value: unknown, previous: unknown) => void): Stop {
    this.checkLive();
    const field = fieldOf(componentOf(component, 'entity.onChange'), name, 'entity.onChange');
    const column = this.table.storeOf(component)?.columns[field.index];
    if (column && column.flag !== LOCAL) column.watched = true;
    const all = (this.extras().listeners ??= new Map());
    if (!all.has(field)) all.set(field, new Listeners('entity.onChange', this.table.core.reporter));
    return all.get(field)!.add(listener);
  }

  call(rpc: unknown, args: unknown = {}): unknown {
    if (!(rpc instanceof CallDef) || !rpc.component) {
      throw badArgument(`entity.call needs an RPC, such as Door.rpcs.toggle, but got ${show(rpc)}.`);
    }
    this.require(rpc.component, `Calling ${rpc.label}`);
    if (!this.table.storeOf(rpc.component)?.isItem || !nodeRootOf(this)) {
      const fix = 'Add Replicated to its prefab, and do not release it';
      throw new ReplicationError(
        'BAD_REFERENCE',
        `${rpc.label} cannot be called on ${this.name}, which is in no node. ${fix}.`,
      );
    }
    // The first run of the tick has made this call.
    if (this.table.core.running?.isReplay) return rpc.returns && new Promise(() => {});
    return this.table.core.host.call(this, rpc, args);
  }

  child(path: string): EntityImpl | undefined {
    this.checkLive();
    if (typeof path !== 'string') throw badArgument(`entity.child needs a path such as 'a/b', but got ${show(path)}.`);
    const step = (at: EntityImpl | undefined, name: string): EntityImpl | undefined =>
      at && childrenOf(at).find((child) => child.name === name);
    return path.split('/').reduce(step, this);
  }

  setParent(parent: unknown, options: { keepWorld?: boolean } = {}): void {
    this.checkLive();
    checkKeys(options, ['keepWorld'], 'entity.setParent', 'BAD_ARGUMENT');
    const { keepWorld = false } = options;
    if (typeof keepWorld !== 'boolean') {
      throw badArgument(`entity.setParent needs true or false for keepWorld, but got ${show(keepWorld)}.`);
    }
    setParent(this, parent === null ? undefined : entityIn(this.table.core, parent, 'entity.setParent'), keepWorld);
  }

  teleport(to: unknown = {}): void {
    this.checkLive();
    teleport(this, to);
  }

  save(options: unknown = {}): Uint8Array {
    this.checkLive();
    return savesOf(this.table.core, `${this.name} cannot be saved`).save(this, options);
  }

  despawn(): void {
    this.checkLive();
    // With `call`, it stays out of line.
    if (this.life !== DYING && !this.table.core.running?.despawn(this)) despawn.call(undefined, this);
  }

  toJSON(): unknown {
    return { id: this.id, name: this.name };
  }

  [INSPECT](): string {
    return `Entity(${this.name}${this.id === 0 ? '' : ` #${this.id}`}${this.life === GONE ? ', gone' : ''})`;
  }
}

compareByIdentity(EntityImpl.prototype);

/** Throws unless `given` is a live entity of this world. */
export function entityIn(core: Table['core'], given: unknown, place: string): EntityImpl {
  if (!(given instanceof EntityImpl)) throw badArgument(`${place} needs an entity, but got ${show(given)}.`);
  if (given.table.core !== core) {
    const fix = 'Find it in this one with world.byId(entity.id)';
    throw new ReplicationError('BAD_REFERENCE', `${place} got ${given.name} of another world. ${fix}.`);
  }
  given.checkLive();
  return given;
}
