/** Queries. A result is a list that is kept until an entity or component comes or goes, so walking it is safe. */
import type { ComponentDef } from '../schema/component.js';
import type { Core } from './core.js';
import type { EntityImpl } from './entity.js';
import type { Table } from './table.js';

interface Filter {
  readonly components: readonly ComponentDef[];
  /** A server's systems must not run on what another has authority over. */
  readonly skipsProxies: boolean;
}

function matches(entity: EntityImpl, { components, skipsProxies }: Filter): boolean {
  if (!entity.alive || (skipsProxies && entity.isProxy)) return false;
  for (let i = 0; i < components.length; i++) if (!entity.holds(components[i])) return false;
  return true;
}

/** What stands behind a result. Walks read its plain list, since a frozen array is several times slower to index. */
class Found {
  /** The world's count of losses when every entity was last known to match. */
  losses: number;

  constructor(
    private readonly core: Core,
    private readonly filter: Filter,
    readonly entities: readonly EntityImpl[],
  ) {
    this.losses = core.losses;
  }

  /** The place of the first entity from `index` on that still matches, or the length. */
  seek(index: number): number {
    if (this.core.losses === this.losses) return index;
    const { entities, filter } = this;
    while (index < entities.length && !matches(entities[index], filter)) index++;
    return index;
  }
}

/** A generator would be several times slower, and games walk queries every tick. */
class Walk {
  private index = 0;

  constructor(private readonly found: Found) {}

  next(): IteratorResult<EntityImpl, undefined> {
    const { found } = this;
    const index = found.seek(this.index);
    const done = index >= found.entities.length;
    this.index = index + 1;
    return { value: done ? undefined : found.entities[index], done } as IteratorResult<EntityImpl, undefined>;
  }
}

// Makes it iterable, with the helpers that the platform gives an array's iterator.
Object.setPrototypeOf(Walk.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].values())) as object);

class Matches extends Array<EntityImpl> {
  #found!: Found;

  static override get [Symbol.species](): ArrayConstructor {
    return Array;
  }

  static for(found: Found): readonly EntityImpl[] {
    const result = new Matches();
    result.#found = found;
    for (const entity of found.entities) result.push(entity);
    return Object.freeze(result);
  }

  /** Leaves out what was despawned, or lost a component, since the walk began. */
  override [Symbol.iterator](): ArrayIterator<EntityImpl> {
    return new Walk(this.#found) as unknown as ArrayIterator<EntityImpl>;
  }

  override forEach(visit: (entity: EntityImpl, index: number, all: EntityImpl[]) => void, self?: unknown): void {
    const found = this.#found;
    const { entities } = found;
    for (let i = found.seek(0); i < entities.length; i = found.seek(i + 1)) visit.call(self, entities[i], i, this);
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
  private found: Found | undefined = undefined;
  /** Until the world gains something, nothing before this source and row matches. */
  private readonly start = { gains: -1, source: 0, row: 0 };

  constructor(
    private readonly core: Core,
    readonly components: readonly ComponentDef[],
    readonly skipsProxies: boolean,
  ) {}

  and(component: ComponentDef): Query {
    if (!this.longer.has(component))
      this.longer.set(component, new Query(this.core, [...this.components, component], this.skipsProxies));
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
        if (entity && matches(entity, this)) return entity;
      }
    }
    return undefined;
  }

  all(): readonly EntityImpl[] {
    this.findTables();
    const { core } = this;
    let version = 0;
    for (const table of this.watched) version += table.version;
    if (version === this.version) {
      this.found!.losses = core.losses;
      return this.result;
    }
    const matching: EntityImpl[] = [];
    for (const { entities, size } of this.sources) {
      for (let row = 0; row < size; row++) {
        const entity = entities[row];
        if (entity && matches(entity, this)) matching.push(entity);
      }
    }
    this.version = version;
    this.found = new Found(core, this, matching);
    return (this.result = Matches.for(this.found));
  }
}
