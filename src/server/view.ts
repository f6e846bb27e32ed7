/** A view: what one connection asks to hold, and the feeds that it holds as a result. */
import { checkKeys, checkName, checkNumber, isRecord } from '../checks.js';
import { badArgument, show } from '../errors.js';
import type { Group } from '../schema/field.js';
import type { Entity, Peer, Stop } from '../schema/handles.js';
import type { RefRule } from '../schema/values/type.js';
import { FeedList } from '../wire/feed.js';
import type { Layouts } from '../wire/layout.js';
import { Bag } from '../world/bag.js';
import type { Core } from '../world/core.js';
import { type EntityImpl, entityIn } from '../world/entity.js';
import { readGround } from '../world/transforms.js';
import type { ServerFeed } from './feed.js';
import { Reach } from './grid.js';
import type { Load } from './loader.js';
import { nodeIn, type Rules } from './rules.js';

/** What a view asks for adds up. Each method but `groups` and `clear` returns a function that takes the request back. */
export interface View {
  /** Holds everything within `radius` of the entity, until that is despawned. Following it again sets a new radius. */
  follow(entity: Entity, options: { readonly radius: number }): Stop;
  /** Holds a named container. */
  subscribe(container: string): Stop;
  /** Also holds what is meant for this audience, in the containers that it holds. */
  join(audience: string): Stop;
  /** Holds the entity's hierarchy wherever it is, whatever its audiences and rules. It lifts `hide`. */
  show(entity: Entity): Stop;
  /** Does not hold the entity's hierarchy, whatever else asks for it. */
  hide(entity: Entity): Stop;
  /** Sets the groups of fields that it gets: everywhere, or within a radius of what it follows. It starts with none. */
  groups(groups: readonly (Group | { readonly group: Group; readonly radius: number })[]): void;
  /** Takes back every request, whoever made it, and the groups. */
  clear(): void;
}

/** @internal */
export interface Follow {
  readonly entity: EntityImpl;
  readonly radius: number;
  readonly reach: Reach;
  /** Where the entity is on the ground. */
  readonly ground: Float64Array;
}

interface Request {
  /** How many times it was made and not yet taken back. */
  count: number;
}

/** @internal Whether a group's radius limits it by distance, and does not just switch it on or off. */
export function isDistance(radius: number): boolean {
  return radius >= 0 && radius < Infinity;
}

/** @internal */
export class ViewImpl {
  follows: readonly Follow[] = [];
  readonly subscriptions = new Map<string, Request>();
  readonly audiences = new Map<string, Request>();
  /** By the root of the node that was named. */
  readonly marks = new Map<EntityImpl, Request & { readonly shown: boolean }>();
  /** By group number: within what distance it gets the group, or -1. */
  groupRadii = [Infinity, -1, -1, -1, -1, -1, -1];
  hasDistanceGroups = false;
  /** Whether its feeds must be chosen anew, and its guards asked anew. */
  stale = true;
  guardsStale = false;
  /** Whether its choice depends on a predicate that runs each tick. */
  polling = false;
  closed = false;
  /** Set for a spectator, which holds every feed and field, and of which no predicate is asked. */
  seesAll = false;
  clearings = 0;

  readonly list = new FeedList<ServerFeed>();
  /** Each held feed's place in the list; -1 for one that this tick's frame is yet to add. */
  readonly places = new Map<ServerFeed, number>();
  /** For this tick's frame. */
  readonly eventful = new Bag<ServerFeed>();
  readonly dropped = new Bag<number>();
  readonly added = new Bag<ServerFeed>();
  readonly guarded = new Set<EntityImpl>();
  /** Its feeds that have lost their last mover. */
  readonly stilled = new Bag<ServerFeed>();
  /** Set while snapshots are being spread over ticks. */
  load: Load | undefined = undefined;

  constructor(
    private readonly core: Core,
    private readonly rules: Rules,
    private readonly layouts: Layouts<ServerFeed>,
    readonly connection: Peer,
  ) {}

  holds(feed: ServerFeed | undefined): boolean {
    return feed !== undefined && this.places.has(feed);
  }

  /** Whether it holds what a reference leads to. */
  holdsId(id: number, rule: RefRule): boolean {
    const entity = this.core.entityOf(id, rule);
    return entity !== null && this.holds(this.layouts.feedOf(entity));
  }

  follow(given: unknown, options: { radius: number }): Stop {
    const entity = entityIn(this.core, given, 'view.follow');
    checkKeys(options, ['radius'], 'view.follow', 'BAD_ARGUMENT');
    const radius = checkNumber(options.radius, 0, Infinity, 'view.follow: radius');
    const { cell } = this.core.protocol;
    const ground = new Float64Array(2);
    if (!readGround(entity, ground) && cell) {
      throw badArgument(`view.follow got ${entity.name}, which has no position. Give it a Transform2D or Transform3D.`);
    }
    const follow = { entity, radius, reach: new Reach(radius / (cell ?? 1)), ground };
    this.setFollows([...this.follows.filter((other) => other.entity !== entity), follow]);
    return () => this.setFollows(this.follows.filter((other) => other !== follow));
  }

  setFollows(follows: readonly Follow[]): void {
    this.follows = follows;
    this.stale = true;
  }

  /** Two parts of a game may ask for the same thing, and it ends when both have taken it back. */
  private request<K, R extends Request>(requests: Map<K, R>, key: K, fresh: R, onEnd?: () => void): Stop {
    const request = requests.get(key) ?? fresh;
    requests.set(key, request);
    if (request.count++ === 0) this.stale = true;
    let isActive = true;
    return () => {
      if (!isActive) return;
      isActive = false;
      if (requests.get(key) !== request || --request.count > 0) return;
      requests.delete(key);
      this.stale = true;
      onEnd?.();
    };
  }

  subscribe(container: string): Stop {
    return this.request(this.subscriptions, checkName(container, 'view.subscribe', 'BAD_ARGUMENT'), { count: 0 });
  }

  join(audience: string): Stop {
    return this.request(this.audiences, checkName(audience, 'view.join', 'BAD_ARGUMENT'), { count: 0 });
  }

  show(entity: unknown): Stop {
    return this.mark(nodeIn(this.core, entity, 'view.show'), true);
  }

  hide(entity: unknown): Stop {
    return this.mark(nodeIn(this.core, entity, 'view.hide'), false);
  }

  private mark(root: EntityImpl, shown: boolean): Stop {
    this.core.checkUnlocked(`${root.name} cannot be shown or hidden`);
    if (this.closed) return () => {};
    if (!this.marks.has(root)) this.rules.mark(root, 1);
    else if (this.marks.get(root)!.shown !== shown) this.marks.delete(root);
    return this.request(this.marks, root, { shown, count: 0 }, () => this.rules.mark(root, -1));
  }

  groups(groups: unknown): void {
    const example = 'such as [1, { group: 2, radius: 20 }]';
    if (!Array.isArray(groups)) throw badArgument(`view.groups needs an array, ${example}, but got ${show(groups)}.`);
    const radii = [Infinity, -1, -1, -1, -1, -1, -1];
    for (const given of groups as unknown[]) {
      const { group, radius } = isRecord(given) ? given : { group: given, radius: Infinity };
      if (![1, 2, 3, 4, 5, 6].includes(group as number)) {
        throw badArgument(`view.groups got the group ${show(group)}. Groups run from 1 to 6, ${example}.`);
      }
      radii[group as number] = Math.max(
        radii[group as number],
        checkNumber(radius, 0, Infinity, 'view.groups: radius'),
      );
    }
    this.groupRadii = radii;
    this.hasDistanceGroups = radii.some(isDistance);
    this.guardsStale = this.stale = true;
  }

  clear(): void {
    this.core.checkUnlocked('A view cannot be cleared');
    this.unmark();
    this.clearings++;
    this.subscriptions.clear();
    this.audiences.clear();
    this.setFollows([]);
    this.groups([]);
  }

  private unmark(): void {
    for (const root of this.marks.keys()) this.rules.mark(root, -1);
    this.marks.clear();
  }

  /** Gives up everything, for a connection that has ended. */
  close(): void {
    this.closed = true;
    this.unmark();
    for (const feed of this.places.keys()) feed.letGo(this);
    this.places.clear();
    this.guarded.clear();
    this.follows = [];
  }
}
