/** Materializes a proxy's components. Hooks see the prototype's values, and then the authority's replace them (rule M3). */
import { messageOf, ReplicationError } from '../errors.js';
import type { Entity } from '../schema/handles.js';
import { BitReader } from '../schema/streams.js';
import type { Blob } from '../schema/values/blob.js';
import type { EntityImpl } from '../world/entity.js';
import { ABSENT, LOCAL, PROXY } from '../world/flags.js';
import { runHook, setPresent } from '../world/materialize.js';
import type { Store } from '../world/store.js';
import { runBeforeInject } from './journal.js';

function creating(entity: EntityImpl, what: string, run: () => void): void {
  try {
    if (entity.table.core.runsHooks) run();
  } catch (cause) {
    throw new ReplicationError(
      'CREATION_FAILURE',
      `${entity.name} could not be made: ${what} threw: ${messageOf(cause)}`,
      { cause },
    );
  }
}

/** Lets the hooks write anything, and then puts back every replicated value of the entity. */
function runHooks(entity: EntityImpl, store: Store): void {
  const { table, row, blueprint } = entity;
  const columns = table.stores.flatMap((other) => other.columns).filter(({ flag }) => flag !== LOCAL);
  const kept = columns.map((column) => ({ raw: column.clone(row), marks: column.marks[row] }));
  const flags = table.flags[row];
  table.flags[row] = 0;
  store.fill(row, blueprint.prototypes[store.index]);
  creating(entity, `${store.component.name}'s materialize`, () =>
    runHook(entity, store, row, blueprint.prototypes[store.index]),
  );
  table.flags[row] = flags;
  if (store.isItem) runBeforeInject(entity, store);
  columns.forEach((column, i) => {
    column.fill(row, kept[i].raw);
    column.settle(row);
    column.marks[row] = kept[i].marks;
  });
}

/** Makes a component present. Its `onAdd` comes later, when the whole frame is applied. */
export function materializeProxy(entity: EntityImpl, store: Store): void {
  const { hooks } = store.component;
  if (hooks.materialize || hooks.beforeInject) runHooks(entity, store);
  setPresent(store, entity.row);
}

export function makeProxy({ table, row }: EntityImpl): void {
  table.flags[row] = PROXY;
}

export function runLoad(entity: EntityImpl, store: Store, blob: Blob): void {
  if (store.present[entity.row] === ABSENT) return;
  const { name, hooks } = store.component;
  const reader = BitReader.within(store.table.core, blob);
  creating(entity, `${name}'s load`, () =>
    hooks.load!(store.accessor(entity.row), reader, entity as unknown as Entity),
  );
}
