/** The state of one world. `World` is its public face, and the server or client around it is its host. */
import type { Entry } from '../assets/entry.js';
import type { MapLayout } from '../assets/layout.js';
import type { Placement } from '../assets/map.js';
import type { PrefabDef } from '../assets/prefab.js';
import type { ProtocolDef } from '../assets/protocol.js';
import { isRecord } from '../checks.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import type { CallDef } from '../schema/calls.js';
import type { ComponentDef } from '../schema/component.js';
import type { Peer } from '../schema/handles.js';
import { type RefRule, Rejection, type Scope, wrongType } from '../schema/values/type.js';
import { Bag, objects } from './bag.js';
import { EntityImpl } from './entity.js';
import { readOnlyNow } from './failures.js';
import { BUILDING, GONE } from './flags.js';
import { IdIndex } from './id-index.js';
import { Reporter } from './listeners.js';
import type { MotionHost, Running } from './motion-host.js';
import type { Saves } from './saving.js';
import type { Relay } from './relay.js';
import { Signals } from './signals.js';
import { Table } from './table.js';

/** What a world asks of the server or client that it is in. */
export interface Host {
  call(entity: EntityImpl, rpc: CallDef, args: unknown): unknown;
  containerOf(entity: EntityImpl): string | null;
  /** Throws unless the peer may own nodes here. */
  checkOwner(owner: unknown, place: string): void;
}

/** One loading of a map: its entities have the ids from `base` on. */
export interface Load {
  readonly layout: MapLayout;
  readonly base: number;
}

const NO_HOST: Host = {
  call(_entity, rpc) {
    const fix = 'Use server.world or client.world, or play offline()';
    throw new ReplicationError('CALL_DROPPED', `${rpc.label} has nowhere to go: this world stands alone. ${fix}.`);
  },
  containerOf: () => null,
  checkOwner(owner, place) {
    if (isRecord(owner) && typeof owner.id === 'number') return;
    throw badArgument(`${place} needs a peer or null for the owner, but got ${show(owner)}.`);
  },
};

export class Core implements Scope {
  readonly catalogs: ProtocolDef['catalogs'];
  readonly isClient: boolean;
  /** Whether changes are queued for the wire. */
  readonly tracking: boolean;
  host = NO_HOST;
  /** Undefined on a client. */
  saves: Saves | undefined = undefined;
  motion: MotionHost = {};
  running: Running | undefined = undefined;
  /** Set in a cluster. */
  relay: Relay | undefined = undefined;
  /** Set on a client that the server runs for a JSON peer. The peer does the drawing. */
  peer: { readonly drawnTick: number } | undefined = undefined;
  /** On a client, the id of its connection. */
  identity = 0;
  tick = 0;
  /** Set while the server reads state for sending. */
  locked = false;
  /** Set while a client reads a frame. References do not find what it brings until it is all there. */
  decoding = false;
  /** How many entities a snapshot that is being read still has, so that storage can grow in fewer steps. */
  coming = 0;
  /** False for a copy of a recorded world that the game never sees, where its hooks would do harm. */
  runsHooks = true;
  /** Count the entities and components that have come and gone, so that a query knows when to look again. */
  gains = 0;
  losses = 0;
  readonly reporter = new Reporter();
  readonly signals = new Signals(this.reporter);
  readonly index = new IdIndex();
  readonly tables = objects<Table>();
  /** Tables with queued rows, and entities with a guarded field that changed. */
  readonly touched = new Bag<Table>();
  readonly guarded = new Bag<EntityImpl>();
  readonly loads: Load[] = [];
  /** The roots of the nodes that each peer owns. */
  readonly owned = new Map<Peer, Set<EntityImpl>>();
  private readonly tableBy = new Map<Entry | ComponentDef, Table>();
  /** The first id that has not been reserved. */
  nextKey = 1;
  /** The end of the range of ids that this world may use. */
  keyLimit = Infinity;
  /** Set while a room's setup is given the ids that it had before a reload. */
  chooseKeys: ((count: number, source: PrefabDef | MapLayout | undefined) => number) | undefined = undefined;
  private lowestLocalKey = 0;

  constructor(
    readonly protocol: ProtocolDef,
    side: 'alone' | 'server' | 'client',
  ) {
    this.catalogs = protocol.catalogs;
    this.isClient = side === 'client';
    this.tracking = side === 'server';
  }

  get nowMs(): number {
    return (this.tick * 1000) / this.protocol.tickRate;
  }

  /** The table of a prefab entry, or of a component that entities gain at run time. */
  tableOf(subject: Entry | ComponentDef): Table {
    let table = this.tableBy.get(subject);
    if (table) return table;
    const { length } = this.tables;
    table =
      'prototypes' in subject
        ? new Table(this, length, subject, subject.prototypes)
        : new Table(this, length, undefined, [subject.defaults]);
    this.tables.push(table);
    this.tableBy.set(subject, table);
    return table;
  }

  /** Takes a range of ids. A client's own are negative, so that they cannot meet the server's. */
  reserveKeys(count: number, source?: PrefabDef | MapLayout): number {
    if (this.chooseKeys) return this.chooseKeys(count, source);
    if (this.nextKey + count > this.keyLimit) this.relay!.moreKeys(count);
    return this.isClient ? (this.lowestLocalKey -= count) : (this.nextKey += count) - count;
  }

  loadOf(key: number): Load | undefined {
    const { loads } = this;
    let [low, high] = [0, loads.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (loads[middle].base <= key) low = middle + 1;
      else high = middle;
    }
    const load = loads[low - 1];
    return load && key < load.base + load.layout.placements.length ? load : undefined;
  }

  placementOf(key: number): Placement | undefined {
    const load = this.loads.length > 0 ? this.loadOf(key) : undefined;
    return load?.layout.placements[key - load.base];
  }

  checkUnlocked(what: string): void {
    if (this.locked) throw readOnlyNow(what);
  }

  entityOf(id: number, { target }: RefRule): EntityImpl | null {
    const entity = this.index.get(id);
    if (!entity || (this.decoding && entity.life === BUILDING)) return null;
    // A despawn that a simulation has predicted must look to it as it will on the server.
    if (this.running && !entity.alive) return null;
    return (target ? entity.holds(target() as ComponentDef) : entity.entry.addressable) ? entity : null;
  }

  idOf(entity: unknown, { target }: RefRule): number {
    if (!(entity instanceof EntityImpl)) throw wrongType('an entity', entity);
    const { name, entry } = entity;
    if (entity.table.core !== this) {
      throw refused(`${name}, which is of another world`, 'Find it in this one with world.byId(entity.id)');
    }
    if (entity.life === GONE) throw new Rejection('DEAD_HANDLE', `cannot refer to ${name}, which is gone`);
    if (!entry.root || entity.extra?.released) {
      throw refused(`${name}, which is in no node`, 'Add Replicated to its prefab, or keep it in a t.local field');
    }
    const component = target?.() as ComponentDef | undefined;
    if (!component) {
      if (entry.addressable) return entity.key;
      throw refused(`${name}, which is not an item`, 'Set addressable: true in its prefab entry');
    }
    if (!entity.holds(component)) throw refused(`${name}, which has no ${component.name}`, 'Pick an entity that has');
    if (entry.itemComponents.includes(component) || (component.replicated && entry.options)) return entity.key;
    throw refused(`the ${component.name} of ${name}, which is not an item`, 'Declare it with replicated: true');
  }

  keyOf(entity: unknown): number {
    return entity instanceof EntityImpl && entity.table.core === this ? entity.key : 0;
  }

  isGone(id: number): boolean {
    const entity = this.index.get(id);
    return !this.isClient && (!entity || entity.extra?.released === true);
  }
}

function refused(what: string, fix: string): Rejection {
  return new Rejection('BAD_REFERENCE', `cannot refer to ${what}. ${fix}`);
}
