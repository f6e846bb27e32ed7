/** Writes what another server has sent into a ghost, which refuses all other writes. */
import type { Peer } from '../schema/handles.js';
import type { Raw } from '../schema/values/type.js';
import type { Core } from '../world/core.js';
import { releaseLoose } from '../world/despawn.js';
import type { EntityImpl } from '../world/entity.js';
import type { Site } from '../world/extra.js';
import { ABSENT, LINKED, LOCAL, PROXY } from '../world/flags.js';
import { runHook, setPresent } from '../world/materialize.js';
import { setOwner } from '../world/node.js';
import { type EntityRecord, type Fields, type Records, travels } from './records.js';
import type { Values } from './values.js';

/** A server-only field that was written once is written without checks from then on, which a ghost's must not be. */
export function closeGates({ store, row }: Site): void {
  for (const column of store.columns) if (column.flag === LOCAL) column.settle(row);
}

/** A component that was added at run time has a row of its own, whose flags its writes go by. */
export function flagLoose({ store: { table }, row }: Site, isGhost: boolean): void {
  table.flags[row] = (table.flags[row] & ~PROXY) | (isGhost ? PROXY : 0);
}

export class Filler {
  constructor(
    private readonly core: Core,
    private readonly values: Values,
    private readonly records: Records,
    private readonly peerOf: (id: number) => Peer,
  ) {}

  /** Changes one field of a ghost. @param component Its number in the prefab, or the name of one that was added. */
  change(entity: EntityImpl, component: number | string, field: number, plain: unknown): void {
    const site =
      typeof component === 'number'
        ? { store: entity.table.stores[component], row: entity.row }
        : [...(entity.extra?.loose?.values() ?? [])].find(({ store }) => store.component.name === component);
    if (!site) return;
    const column = site.store.columns[field];
    this.write(entity, () => column.assign(site.row, this.values.unpackField(column, plain)));
    if (column.flag === LOCAL) column.settle(site.row);
  }

  /** Runs writes to an entity, which a ghost would refuse. */
  private write(entity: EntityImpl, run: () => void): void {
    const { table, row } = entity;
    const proxy = table.flags[row] & PROXY;
    table.flags[row] &= ~PROXY;
    try {
      run();
    } finally {
      table.flags[row] |= proxy;
    }
  }

  fill(entity: EntityImpl, record: EntityRecord): void {
    const { table, row, blueprint, extra } = entity;
    this.write(entity, () => {
      table.stores.forEach((store, i) =>
        this.fillSite(entity, { store, row }, record.stores[i], blueprint.prototypes[i].values),
      );
      this.fillLoose(entity, record);
    });
    if (record.released) entity.extras().released = true;
    if (!entity.entry.options) return;
    const owner = record.owner === 0 ? undefined : this.peerOf(record.owner);
    const [container, audiences] = [record.container ?? undefined, record.audiences ?? undefined];
    if (extra?.owner === owner && extra?.container === container && String(extra?.audiences) === String(audiences))
      return;
    setOwner(entity, owner);
    Object.assign(entity.extras(), { container, audiences: audiences && Object.freeze(audiences) });
    table.touch(row, LINKED);
  }

  private fillSite(entity: EntityImpl, site: Site, fields: Fields, base: readonly Raw[]): void {
    const { store, row } = site;
    const raws = [...base];
    for (let i = 0; fields && i < fields.length; i += 2) {
      raws[fields[i] as number] = this.values.unpackField(store.columns[fields[i] as number], fields[i + 1]);
    }
    const assign = (): void => store.columns.forEach((column, i) => travels(column) && column.assign(row, raws[i]));
    if (fields) assign();
    if (this.switchTo(entity, site, fields !== null) && store.component.hooks.materialize) assign();
    closeGates(site);
  }

  /** @returns Whether the component has just been made, and so its hook has run. */
  private switchTo(entity: EntityImpl, { store, row }: Site, isOn: boolean): boolean {
    const { table, component } = store;
    if (isOn === (store.present[row] !== ABSENT)) return false;
    store.toggle?.assign(row, isOn);
    // A visibility rule may go by the component.
    if (entity.isRoot) entity.table.touch(entity.row, LINKED);
    if (!isOn) {
      store.retire(row);
      table.version++;
      this.core.losses++;
      return false;
    }
    const prototype = table.entry ? entity.blueprint.prototypes[store.index] : component.defaults;
    if (component.hooks.materialize)
      this.core.reporter.run(`${component.name}'s materialize`, runHook, entity, store, row, prototype);
    setPresent(store, row);
    return true;
  }

  private fillLoose(entity: EntityImpl, { loose }: EntityRecord): void {
    const { records, core } = this;
    for (const [component, site] of entity.extra?.loose ?? []) {
      if (loose.some(([name]) => name === component.name)) continue;
      entity.extra!.loose!.delete(component);
      releaseLoose(site);
      core.losses++;
      if (entity.isRoot) entity.table.touch(entity.row, LINKED);
    }
    for (const [name, fields] of loose) {
      const component = records.ifKnown(() => records.componentOf(name));
      if (!component) continue;
      let site = entity.extra?.loose?.get(component);
      if (!site) {
        const [store] = core.tableOf(component).stores;
        site = { store, row: store.table.allocate() };
        store.table.entities[site.row] = entity;
        store.fill(site.row, component.defaults);
        (entity.extras().loose ??= new Map()).set(component, site);
      }
      this.fillSite(entity, site, fields, component.defaults.values);
      flagLoose(site, true);
    }
  }
}
