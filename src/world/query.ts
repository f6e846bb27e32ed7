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

/** What a result needs to tell whether one of its entities has stopped matching. */
class Filter {
  /** The world's count of losses when every entity was last known to match. */
  losses: number;

  constructor(
    private readonly core: Core,
    private readonly components: readonly ComponentDef[],
  ) {
    this.losses = core.losses;
  }

  passes(entity: EntityImpl): boolean {
    return this.core.losses === this.losses || matches(entity, this.components);
  }
}

/** A generator would be several times slower, and games walk queries every tick. */
class Walk {
  private index = 0;

  constructor(
    private readonly entities: readonly EntityImpl[],
    private readonly filter: Filter,
  ) {}

  next(): IteratorResult<EntityImpl, undefined> {
    const { entities, filter } = this;
    while (this.index < entities.length && !filter.passes(entities[this.index])) this.index++;
    const done = this.index === entities.length;
    return { value: done ? undefined : entities[this.index++], done } as IteratorResult<EntityImpl, undefined>;
  }
}

// Makes it iterable, with the helpers that the platform gives an array's iterator.
Object.setPrototypeOf(Walk.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].values())) as object);

class Matches extends Array<EntityImpl> {
  #filter!: Filter;

  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }

  static for(filter: Filter): Matches {
    const result = new Matches();
    result.#filter = filter;
    return result;
  }

  /** Leaves out what was despawned, or lost a component, since the walk began. */
  override [Symbol.iterator](): ArrayIterator<EntityImpl> {
    return new Walk(this, this.#filter) as unknown as ArrayIterator<EntityImpl>;
  }

  override forEach(visit: (entity: EntityImpl, index: number, all: EntityImpl[]) => void, self?: unknown): void {
    for (let i = 0; i < this.length; i++) if (this.#filter.passes(this[i])) visit.call(self, this[i], i, this);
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
  private filter: Filter | undefined = undefined;
  /** Until the world gains something, nothing before this source and row matches. */
  private readonly start = { gains: -1, source: 0, row: 0 };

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

  /** Goes on where it last stopped, so that despawning the first until none is left takes linear time. */
  first(): EntityImpl | undefined {
    this.findTables();
    const { start, sources, core } = this;
    if (start.gains !== core.gains) start.source = start.row = 0;
    start.gains = core.gains;
    for (; start.source < sources.length; start.source++, start.row = 0) {
      const { entities, size } = sources[start.source];
      for (; start.row < size; start.row++) {
        const entity = entities[start.row];
        if (entity && matches(entity, this.components)) return entity;
      }
    }
    return undefined;
  }

  all(): readonly EntityImpl[] {
    this.findTables();
    const { core, components } = this;
    let version = 0;
    for (const table of this.watched) version += table.version;
    if (version === this.version) {
      this.filter!.losses = core.losses;
      return this.result;
    }
    const result = Matches.for((this.filter = new Filter(core, components)));
    for (const { entities, size } of this.sources) {
      for (let row = 0; row < size; row++) {
        const entity = entities[row];
        if (entity && matches(entity, components)) result.push(entity);
      }
    }
    this.version = version;
    return (this.result = Object.freeze(result));
  }
}
