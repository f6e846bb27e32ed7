/** Spawning a prefab and loading a map, on the peer that has authority over the result. */
import type { MapLayout } from '../assets/layout.js';
import { PrefabDef } from '../assets/prefab.js';
import { checkKeys, isRecord } from '../checks.js';
import { badArgument, messageOf, ReplicationError, show } from '../errors.js';
import type { Peer } from '../schema/handles.js';
import { objects } from './bag.js';
import type { Core, Load } from './core.js';
import { allocate, enter, insert } from './create.js';
import { destroy } from './despawn.js';
import { type EntityImpl, entityIn } from './entity.js';
import { notAuthority } from './failures.js';
import { announceMaterialized, announceSpawn, materialize } from './materialize.js';
import { setOwner } from './node.js';
import { checkParent, eachNode } from './tree.js';

export interface Options {
  readonly owner?: Peer | null;
  readonly parent?: unknown;
  readonly with?: Readonly<Record<string, unknown>>;
}

const KEYS = ['owner', 'parent', 'with'];

function checkPrefab(core: Core, prefab: unknown): asserts prefab is PrefabDef {
  if (!(prefab instanceof PrefabDef)) throw badArgument(`world.spawn needs a prefab, but got ${show(prefab)}.`);
  // What is never sent needs no number that both sides know.
  if (core.isClient || !prefab.entries[0].options || core.catalogs.prefab.indexOf.has(prefab)) return;
  throw badArgument(`The prefab ${prefab.name} is not in the protocol ${core.protocol.name}. Add it to its prefabs.`);
}

function checkOwner(core: Core, { name, entries }: PrefabDef, owner: Peer): void {
  if (core.isClient) throw notAuthority(`${name} cannot be given an owner`);
  if (!entries[0].options)
    throw badArgument(`${name} cannot have an owner, since it is no node. Add Replicated to it.`);
  core.host.checkOwner(owner, 'world.spawn');
}

function giveAll(root: EntityImpl, owner: Peer): void {
  eachNode(root, (node) => setOwner(node, owner));
}

export function start(entity: EntityImpl, values: unknown): void {
  const { table, row } = entity;
  if (!isRecord(values))
    throw badArgument(`world.spawn needs { Component: { field } } for with, but got ${show(values)}.`);
  const { stores } = table;
  for (const key in values) {
    let i = 0;
    while (i < stores.length && stores[i].component.name !== key) i++;
    if (i === stores.length) {
      const known = stores.map(({ component }) => component.name).join(', ');
      throw badArgument(`world.spawn got values for ${show(key)}, which ${entity.name} lacks. It has ${known}.`);
    }
    if (values[key] !== undefined) stores[i].start(row, values[key], 'world.spawn');
  }
}

/** Game code threw while it built these entities, so none of them is left behind. @returns The error to throw. */
function abandon(made: readonly EntityImpl[], what: string, cause: unknown): ReplicationError {
  for (const entity of made) if (entity.alive) destroy([entity]);
  if (cause instanceof ReplicationError) return cause;
  return new ReplicationError('HANDLER_FAILED', `A materialize hook of ${what} threw: ${messageOf(cause)}`, { cause });
}

/** @param prepare Gets the new entities, parents first, before any hook or signal. */
export function spawn(
  core: Core,
  prefab: unknown,
  options: Options,
  prepare?: (made: readonly EntityImpl[]) => void,
): EntityImpl {
  checkPrefab(core, prefab);
  checkKeys(options, KEYS, 'world.spawn', 'BAD_ARGUMENT');
  if (core.locked) core.checkUnlocked(`${prefab.name} cannot be spawned`);
  const { entries } = prefab;
  const { owner } = options;
  if (owner !== undefined && owner !== null) checkOwner(core, prefab, owner);
  const parent =
    (options.parent ?? undefined) === undefined ? undefined : entityIn(core, options.parent, 'world.spawn');
  if (parent) {
    const height = entries.reduce((most, { depth }) => Math.max(most, depth), 0);
    checkParent(parent, prefab.name, entries[0].options !== undefined, height);
  }
  const root = allocate(core, entries[0], core.reserveKeys(entries.length, prefab));
  try {
    if (options.with !== undefined) start(root, options.with);
  } catch (error) {
    root.table.release(root.row);
    throw error;
  }
  // Most prefabs are one entity, and pushing to an empty list makes room for 17.
  const made = parent || entries.length > 1 ? objects<EntityImpl>() : [root];
  if (made.length === 0) insert(root, parent, made, true);
  else enter(root);
  if (owner) giveAll(root, owner);
  prepare?.(made);
  try {
    for (let i = 0; i < made.length; i++) {
      materialize(made[i], i === 0 ? options.with : undefined);
      announceMaterialized(made[i]);
    }
  } catch (cause) {
    throw abandon(made, prefab.name, cause);
  }
  for (let i = 0; i < made.length; i++) announceSpawn(made[i]);
  return root;
}

export function load(core: Core, layout: MapLayout): Load {
  core.checkUnlocked(`The map ${layout.map.name} cannot be loaded`);
  const base = core.reserveKeys(layout.placements.length, layout);
  const loaded = { layout, base };
  core.loads.push(loaded);
  const made: EntityImpl[] = [];
  for (const first of layout.starts)
    insert(allocate(core, layout.placements[first], base + first), undefined, made, true);
  try {
    for (const entity of made) materialize(entity);
  } catch (cause) {
    const error = abandon(made, `the map ${layout.map.name}`, cause);
    // Or clients would make what is in no node, and nothing would ever despawn that.
    core.loads.splice(core.loads.indexOf(loaded), 1);
    throw error;
  }
  made.forEach(announceMaterialized);
  made.forEach(announceSpawn);
  return loaded;
}
