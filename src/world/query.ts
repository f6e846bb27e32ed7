/** Queries. A result is a list that is kept until an entity or component comes or goes, so walking it is safe. */
import type { ComponentDef } from '../schema/component.js';
import type { Core } from './core.js';
import type { EntityImpl } from './entity.js';
import type { Table } from './table.js';

function matches(entity: EntityImpl, components: readonly ComponentDef[]): boolean {
  if (!entity.alive) return false;
  for (let i = 0; i < components.length; i++) if (!entity.holds(components[i])) return false;
  return true;
}

class Matches extends Array<EntityImpl> {
  #components: readonly ComponentDef[] = [];

  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }

  static for(components: readonly ComponentDef[]): Matches {
    const result = new Matches();
    result.#components = components;
    return result;
  }

  /** Leaves out what was despawned, or lost a component, since the walk began. */
  override *[Symbol.iterator](): ArrayIterator<EntityImpl> {
    for (let i = 0; i < this.length; i++) if (matches(this[i], this.#components)) yield this[i];
  }

  override forEach(visit: (entity: EntityImpl, index: number, all: EntityImpl[]) => void): void {
    for (let i = 0; i < this.length; i++) if (matches(this[i], this.#components)) visit(this[i], i, this);
  }
}

// Test matchers compare constructors before contents.
Object.defineProperty(Matches.prototype, 'constructor', { value: Array });

export class Query {
  /** The queries that have one more component. */
  private readonly longer = new Map<ComponentDef, Query>();
  /** The tables whose rows may match, and those whose changes may alter the result. */
  private readonly sources: Table[] = [];
  private readonly watched: Table[] = [];
  private tablesSeen = 0;
  private version = -1;
  private result: readonly EntityImpl[] = [];

  constructor(
    private readonly core: Core,
    private readonly components: readonly ComponentDef[],
  ) {}

  and(component: ComponentDef): Query {
    if (!this.longer.has(component)) this.longer.set(component, new Query(this.core, [...this.components, component]));
    return this.longer.get(component)!;
  }

  private findTables(): void {
    const { components, core } = this;
    for (; this.tablesSeen < core.tables.length; this.tablesSeen++) {
      const table = core.tables[this.tablesSeen];
      const isSource = components.length > 0 ? table.storeOf(components[0]) : table.entry;
      if (isSource) this.sources.push(table);
      if (isSource || components.some((component) => table.storeOf(component))) this.watched.push(table);
    }
  }

  /** Visits the matches until `visit` returns true. */
  private scan(visit: (entity: EntityImpl) => boolean): EntityImpl | undefined {
    for (const { entities, size } of this.sources) {
      for (let row = 0; row < size; row++) {
        const entity = entities[row];
        if (entity && matches(entity, this.components) && visit(entity)) return entity;
      }
    }
    return undefined;
  }

  first(): EntityImpl | undefined {
    this.findTables();
    return this.scan(() => true);
  }

  all(): readonly EntityImpl[] {
    this.findTables();
    let version = 0;
    for (const table of this.watched) version += table.version;
    if (version === this.version) return this.result;
    const result = Matches.for(this.components);
    this.scan((entity) => result.push(entity) < 0);
    this.version = version;
    return (this.result = Object.freeze(result));
  }
}
