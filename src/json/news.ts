/** Writes down a client's signals and calls, until they are taken as one tick's message. */
import type { Client } from '../client/client.js';
import { REPLICATED } from '../schema/builtins.js';
import type { CallDef } from '../schema/calls.js';
import type { ComponentDef, FieldDef } from '../schema/component.js';
import { LocalType } from '../schema/values/scalars.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { ABSENT, BUILDING } from '../world/flags.js';
import type { Store } from '../world/store.js';
import { nodeRootOf } from '../world/tree.js';
import type { JsonObject, Values } from './values.js';

/** In the order in which a peer applies them. */
const LISTS = [
  'spawns',
  'parents',
  'owners',
  'added',
  'changes',
  'teleports',
  'calls',
  'results',
  'removed',
  'despawns',
] as const;

type List = (typeof LISTS)[number];

/** A component may have any name. */
function dictionary<T>(): Record<string, T> {
  return Object.create(null) as Record<string, T>;
}

export class News {
  private readonly core: Core;
  private lists: Partial<Record<List, unknown[]>> = {};
  /** What `changes` has for each entity. */
  private readonly changed = new Map<EntityImpl, Record<string, JsonObject>>();

  constructor(
    private readonly client: Client,
    private readonly values: Values,
  ) {
    const { signals, protocol } = (this.core = client.world.core);
    signals.spawn.add((entity) => this.add('spawns', this.spawnOf(entity)));
    signals.despawn.add(({ key }) => this.add('despawns', key));
    signals.parent.add(({ key }, parent) => this.add('parents', { id: key, parent: parent?.key ?? null }));
    signals.owner.add(({ key }, owner) => this.add('owners', { id: key, owner: owner?.id ?? null }));
    signals.teleport.add(({ key }) => this.add('teleports', key));
    for (const component of protocol.components.items) this.watch(component);
    for (const def of protocol.calls.items) if (def.to !== 'server') this.hear(def);
  }

  add(list: List, element: unknown): void {
    (this.lists[list] ??= []).push(element);
  }

  take(): JsonObject {
    const message: JsonObject = { type: 'tick', tick: this.core.tick };
    for (const list of LISTS) message[list] = this.lists[list];
    this.lists = {};
    this.changed.clear();
    return message;
  }

  private watch(component: ComponentDef): void {
    const { signals } = this.core;
    const { name } = component;
    for (const field of component.fields) {
      if (!field.replicated) continue;
      this.client.world.onChange(component as never, field.name as never, (entity, value) =>
        this.change(entity as unknown as EntityImpl, name, field, value),
      );
    }
    // A spawn and a despawn say the same for all of an entity's components.
    signals.add.add((entity) => {
      if (entity.life === BUILDING) return;
      const values = this.valuesOf(entity.table.storeOf(component)!, entity.row);
      this.add('added', { id: entity.key, component: name, values });
    }, component);
    signals.remove.add(
      ({ alive, key }) => void (alive && this.add('removed', { id: key, component: name })),
      component,
    );
  }

  private hear(def: CallDef): void {
    const { client, values, core } = this;
    const { label } = def;
    const argsOf = (args: unknown): unknown => values.toJson(def.args, args, core);
    const handler = def.component
      ? ({ key }: EntityImpl, args: unknown) => this.add('calls', { id: key, rpc: label, args: argsOf(args) })
      : (args: unknown) => this.add('calls', { message: label, args: argsOf(args) });
    client.handle(def as never, handler as never);
  }

  private change(entity: EntityImpl, component: string, { name, type }: FieldDef, value: unknown): void {
    let components = this.changed.get(entity);
    if (!components) {
      this.changed.set(entity, (components = dictionary()));
      this.add('changes', { id: entity.key, components });
    }
    (components[component] ??= {})[name] = this.values.toJson(type, value, this.core);
  }

  private valuesOf({ columns }: Store, row: number): JsonObject {
    const json: JsonObject = {};
    for (const column of columns) {
      if (column.type instanceof LocalType) continue;
      json[column.field!.name] = this.values.toJson(column.type, column.copy(row), this.core);
    }
    return json;
  }

  private spawnOf(entity: EntityImpl): JsonObject {
    const { key, entry, name, row, table, extra } = entity;
    const root = nodeRootOf(entity);
    const components = dictionary<JsonObject>();
    for (const store of table.stores) {
      if (store.component !== REPLICATED && store.present[row] !== ABSENT)
        components[store.component.name] = this.valuesOf(store, row);
    }
    return {
      id: key,
      entry: entry.path,
      prefab: entry.prefab?.name ?? null,
      name,
      parent: extra?.parent?.key ?? null,
      node: root?.key ?? null,
      owner: root?.extra?.owner?.id ?? null,
      components,
    };
  }
}
