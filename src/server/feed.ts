/** Containers and their feeds, as the server keeps them. */
import type { Events } from '../wire/events.js';
import { Feed } from '../wire/feed.js';
import type { Layouts } from '../wire/layout.js';
import { objects } from '../world/bag.js';
import type { EntityImpl } from '../world/entity.js';
import type { Edits } from './parts.js';
import type { Rule } from './rules.js';
import type { ViewImpl } from './view.js';

/** The container that every view holds. */
export const WORLD = 'world';

/** A grid cell, or a named set of hierarchies. */
export class Container {
  readonly feeds = objects<ServerFeed>();

  /** @param name Undefined for a cell. */
  constructor(
    readonly name: string | undefined,
    readonly column = 0,
    readonly row = 0,
  ) {}

  get label(): string {
    return this.name ?? `cell:${this.column},${this.row}`;
  }
}

export class ServerFeed extends Feed {
  /** The last pass over a view that wanted it. */
  stamp = 0;
  readonly holders = objects<ViewImpl>();
  events: Events | undefined = undefined;
  /** Where this tick's departures and arrivals are in the events sink. */
  departuresFrom = 0;
  departuresTo = 0;
  arrivalsFrom = 0;
  arrivalsTo = 0;
  /** Whether this tick's events gave it its first mover. */
  woke = false;
  snapshotTick = -1;
  snapshotFrom = 0;
  snapshotTo = 0;
  /** Its place in its container's feeds; -1 once it is disposed of. */
  place = -1;
  /** Its entities that have guarded fields. */
  guarded: Set<EntityImpl> | undefined = undefined;
  /** Set while it is being sent in parts. */
  edits: Edits | undefined = undefined;
  readonly madeTick: number;

  /**
   * @param serial Its number in the order of creation.
   * @param solo Set when it holds one hierarchy, because not every view gets that alike.
   */
  constructor(
    private readonly layouts: Layouts,
    readonly serial: number,
    public container: Container,
    public audiences: readonly string[],
    readonly solo: Solo | undefined,
  ) {
    super();
    this.madeTick = layouts.core.tick;
  }

  protected override seat(entity: EntityImpl, slot: number): void {
    this.members[slot] = entity;
    this.layouts.byTable[entity.table.index].slots[entity.row] = slot;
    this.edits?.change(slot);
  }

  /** Takes a view out of its holders. `splice` would allocate. */
  letGo(view: ViewImpl): void {
    const { holders } = this;
    for (let i = holders.indexOf(view) + 1; i < holders.length; i++) holders[i - 1] = holders[i];
    holders.pop();
  }

  get isEmpty(): boolean {
    return this.members.length === 0 && !this.resting?.bounds.length;
  }
}

export interface Solo {
  readonly root: EntityImpl;
  rules: readonly Rule[];
  /** What its manual rules said of each view. */
  verdicts: WeakMap<ViewImpl, boolean>;
}
