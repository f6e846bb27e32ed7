/** Adding and removing components at run time (rule N4). */
import { badArgument, ReplicationError } from '../errors.js';
import { REPLICATED } from '../schema/builtins.js';
import type { ComponentDef } from '../schema/component.js';
import { announceRemoval, releaseLoose } from './despawn.js';
import type { EntityImpl } from './entity.js';
import type { Site } from './extra.js';
import { deadHandle, notAuthority } from './failures.js';
import { LOCAL } from './flags.js';
import { announceComponent, runHook, setPresent } from './materialize.js';
import { stillHas } from './signals.js';
import { startValues } from './start-values.js';
import { nodeRootOf } from './tree.js';

function checkSwitchable(entity: EntityImpl, component: ComponentDef, verb: 'added to' | 'removed from'): void {
  if (entity.isGhost) throw notAuthority(`${component.name} cannot be ${verb} ${entity.name}`, entity.table.core);
  const toggle = entity.table.storeOf(component)?.toggle;
  if (toggle) return toggle.checkWritable(entity.row);
  const isItem = component.replicated && !entity.extra?.loose?.has(component) && nodeRootOf(entity) !== undefined;
  if (!isItem && component !== REPLICATED) return;
  const cause = `${component.name} cannot be ${verb} ${entity.name}: a node's items are fixed once it is spawned`;
  const fix =
    component === REPLICATED
      ? 'List it in the prefab, and use node.release() to leave replication'
      : `Declare ${component.name}.optional() in the prefab, at ${entity.entry.path}`;
  throw new ReplicationError('NODE_IS_FIXED', `${cause}. ${fix}.`);
}

export function addComponent(entity: EntityImpl, component: ComponentDef, values: unknown): void {
  if (!entity.alive) throw deadHandle(`The entity ${entity.name}`);
  checkSwitchable(entity, component, 'added to');
  if (entity.holds(component)) {
    throw badArgument(`${entity.name} already has ${component.name}. Check with has(), or change it through get().`);
  }
  const own = entity.table.storeOf(component);
  const store = own ?? entity.table.core.tableOf(component).stores[0];
  const prototype = own ? entity.blueprint.prototypes[own.index] : component.defaults;
  const raws = store.check(values, startValues(entity, prototype), 'entity.add');
  const row = own ? entity.row : store.table.allocate();
  store.table.entities[row] = entity;
  raws.forEach((raw, i) => (own ? store.columns[i].assign(row, raw) : store.columns[i].fill(row, raw)));
  let made = false;
  try {
    runHook(entity, store, row, prototype);
    // The hook may have despawned the entity, whose row may by now be another's.
    made = entity.alive;
  } finally {
    if (!made && !own) releaseLoose({ store, row });
    else if (!made && entity.alive) store.retire(row);
  }
  if (!made) return;
  if (!own) (entity.extras().loose ??= new Map()).set(component, { store, row });
  store.toggle?.assign(row, true);
  setPresent(store, row);
  announceComponent(entity, store, row);
}

export function removeComponent(entity: EntityImpl, component: ComponentDef): void {
  const site = entity.siteOf(component);
  if (!site) return;
  checkSwitchable(entity, component, 'removed from');
  site.store.toggle?.assign(site.row, false);
  switchOff(entity, site);
}

/** Signals a component's removal, and then removes it. */
export function switchOff(entity: EntityImpl, site: Site): void {
  const { store, row } = site;
  if (!entity.alive || !entity.holds(store.component)) return;
  const accessor = store.accessor(row);
  announceRemoval(entity, site);
  if (!stillHas(entity, store.component, accessor)) return;
  store.table.version++;
  store.table.core.losses++;
  if (entity.extra?.loose?.delete(store.component)) return releaseLoose(site);
  store.retire(row);
  // No frame resets these when the component is switched on again.
  const values = startValues(entity, entity.blueprint.prototypes[store.index]);
  store.columns.forEach((column, i) => column.flag === LOCAL && column.fill(row, values[i]));
}
