/** Gives a planned entity its components and their values, by the same writes that a game makes. */
import type { ComponentDef } from '../../schema/component.js';
import type { Raw } from '../../schema/values/type.js';
import { switchOff } from '../../world/components.js';
import { releaseLoose } from '../../world/despawn.js';
import type { EntityImpl } from '../../world/entity.js';
import type { Site } from '../../world/extra.js';
import { ABSENT, ALIVE } from '../../world/flags.js';
import { announceComponent, runHook, setPresent, startsOn } from '../../world/materialize.js';
import { startValues } from '../../world/start-values.js';
import type { Store } from '../../world/store.js';
import { teleport } from '../../world/transforms.js';
import { isMapLink } from './capture.js';
import type { Part, Planned } from './plan.js';
import { persists } from './values.js';

/** Runs a `materialize` hook, and decides what becomes of its error. */
export type HookRunner = (component: ComponentDef, run: () => void) => void;

const NOTHING: readonly Raw[] = [];

function partOf({ parts }: Planned, component: ComponentDef): Part | undefined {
  for (let i = 0; i < parts.length; i++) if (parts[i].component === component) return parts[i];
  return undefined;
}

/** The saved values of a component that its prefab lists, or null if it is off. */
function rawsFor(planned: Planned, store: Store): readonly Raw[] | null {
  const part = partOf(planned, store.component);
  return part ? part.raws : startsOn(planned.entity!, store) ? NOTHING : null;
}

function write({ store: { columns }, row }: Site, raws: readonly Raw[]): void {
  for (let i = 0; i < raws.length; i++) if (raws[i] !== undefined) columns[i].assign(row, raws[i]);
}

/** Puts in a new entity's values, before any hook can look at them. */
export function fillNew(planned: Planned): void {
  const entity = planned.entity!;
  const { table, row, extra } = entity;
  for (const { component, raws } of planned.parts) {
    const store = table.storeOf(component);
    if (!store || !raws) continue;
    // Only a marked write tells the server that a map's node is not as the map has it.
    if (extra?.placement) write({ store, row }, raws);
    else {
      store.columns.forEach((column, i) => {
        const { type } = column;
        if (raws[i] !== undefined) column.fill(row, type.rules.length > 0 ? type.clone(raws[i], table.core) : raws[i]);
      });
    }
  }
}

/** Removes what the saved entity did not have, and gives what stays its saved values or else its prefab's. */
export function fillOld(planned: Planned): void {
  const entity = planned.entity!;
  const { table, row, blueprint } = entity;
  for (const [component, site] of entity.extra?.loose ? [...entity.extra.loose] : []) {
    const raws = partOf(planned, component)?.raws;
    if (!entity.alive || entity.extra!.loose!.get(component) !== site) continue;
    if (raws) reset(entity, site, raws, startValues(entity, component.defaults));
    else switchOff(entity, site);
  }
  for (const store of table.stores) {
    if (!entity.alive) return;
    const raws = rawsFor(planned, store);
    if (raws) reset(entity, { store, row }, raws, startValues(entity, blueprint.prototypes[store.index]));
    else {
      store.toggle?.assign(row, false);
      switchOff(entity, { store, row });
    }
  }
}

function reset(entity: EntityImpl, { store, row }: Site, raws: readonly Raw[], base: readonly Raw[]): void {
  if (isMapLink(entity, store)) return;
  const isThere = store.present[row] !== ABSENT;
  let hasMoved = false;
  for (let i = 0; i < store.columns.length; i++) {
    const column = store.columns[i];
    // What no save holds is the game's to keep, and a hook has already given a new field its value.
    if (raws[i] === undefined && isThere && (!persists(column.field!) || store.component.hooks.materialize)) continue;
    const raw = raws[i] === undefined ? base[i] : raws[i];
    if (column.equals(row, raw)) continue;
    column.assign(row, raw);
    hasMoved = store === entity.table.transform;
  }
  // Clients must not draw it on its way back.
  if (hasMoved && entity.life === ALIVE) teleport(entity, {});
}

/** Adds the components that the entity lacks, in the order of rule M4. They are not signalled yet. */
export function materializeRest(planned: Planned, runner: HookRunner): void {
  const entity = planned.entity!;
  const { table, row, blueprint } = entity;
  for (const store of table.stores) {
    if (!entity.alive || store.present[row] !== ABSENT) continue;
    const isOn = rawsFor(planned, store) !== null;
    if (isOn && store.component.hooks.materialize) {
      runner(store.component, () => runHook(entity, store, row, blueprint.prototypes[store.index]));
    }
    if (!entity.alive) return;
    store.toggle?.assign(row, isOn);
    if (isOn) setPresent(store, row);
  }
  for (const { component, raws } of planned.parts) {
    if (entity.alive && !table.storeOf(component) && !entity.holds(component))
      addLoose(entity, component, raws!, runner);
  }
}

function addLoose(entity: EntityImpl, component: ComponentDef, raws: readonly Raw[], runner: HookRunner): void {
  const [store] = entity.table.core.tableOf(component).stores;
  const site = { store, row: store.table.allocate() };
  store.table.entities[site.row] = entity;
  store.fill(site.row, component.defaults);
  write(site, raws);
  let isMade = false;
  try {
    if (component.hooks.materialize) runner(component, () => runHook(entity, store, site.row, component.defaults));
    isMade = entity.alive && !entity.holds(component);
  } finally {
    if (!isMade) releaseLoose(site);
  }
  if (!isMade) return;
  (entity.extras().loose ??= new Map()).set(component, site);
  setPresent(store, site.row);
}

/** Puts the saved values back over whatever hooks and callbacks have written. */
export function fillAgain({ entity, parts }: Planned): void {
  for (const { component, raws } of entity!.alive ? parts : []) {
    const site = raws && entity!.siteOf(component);
    if (site) write(site, raws);
  }
}

export function announceComponents(entity: EntityImpl): void {
  for (const store of entity.table.stores) announceComponent(entity, store, entity.row);
  entity.extra?.loose?.forEach(({ store, row }) => announceComponent(entity, store, row));
}
