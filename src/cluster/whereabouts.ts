/** The container of each tree that this server has authority over, and which of them are due on another server. */
import type { Containers } from '../server/containers.js';
import { staysIn } from '../server/grid.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { readGround } from '../world/transforms.js';
import type { Leases, Place } from './leases.js';
import { placeOf } from './leases.js';
import type { Publisher } from './publisher.js';
import { topOf } from './records.js';
import type { Roster } from './roster.js';
import type { Subscriber } from './subscriber.js';

/** For this long after a container was leased, other servers may not have asked for it yet. */
const NEW_LEASE_MS = 400;

interface Stay {
  place: Place;
  /** It is not handed over before this tick. */
  untilTick: number;
}

export interface Departure {
  readonly to: number;
  readonly label: string;
}

export class Whereabouts {
  /** As of the last `review`. */
  readonly staying = new Map<EntityImpl, string>();
  readonly leaving = new Map<EntityImpl, Departure>();
  private readonly stays = new WeakMap<EntityImpl, Stay>();
  private readonly summons = new Map<EntityImpl, number>();
  private readonly ground = new Float64Array(2);

  constructor(
    private readonly core: Core,
    private readonly containers: Containers,
    private readonly roster: Roster,
    private readonly leases: Leases,
    private readonly publisher: Publisher,
    private readonly subscriber: Subscriber,
  ) {}

  settle(top: EntityImpl, label: string, untilTick: number): void {
    this.stays.set(top, { place: placeOf(label), untilTick });
  }

  /** Keeps a tree here until a tick, unless another server asks for it. */
  hold(top: EntityImpl, untilTick: number): void {
    const stay = this.stays.get(top);
    if (stay) stay.untilTick = Math.max(stay.untilTick, untilTick);
  }

  /** Another server wants a tree, and sends it back as soon as it can. */
  summon(entity: EntityImpl, to: number): void {
    this.summons.set(entity, to);
  }

  labelOf(entity: EntityImpl): string {
    const top = topOf(entity);
    return this.leaving.get(top)?.label ?? (this.stays.get(top)?.place ?? this.placeFor(top, undefined)).label;
  }

  /** A tree keeps its cell until it is well outside it. That travels with it, or two servers could pass it to and fro. */
  private placeFor(top: EntityImpl, current: Place | undefined): Place {
    const { containers, ground } = this;
    const name = containers.nameFor(top);
    if (name !== undefined) return current?.label === name ? current : { label: name, column: NaN, row: NaN };
    readGround(top, ground);
    const [x, y] = [ground[0] * containers.scale, ground[1] * containers.scale];
    if (current && staysIn(current.column, current.row, x, y)) return current;
    const [column, row] = [Math.floor(x) || 0, Math.floor(y) || 0];
    return { label: `cell:${column},${row}`, column, row };
  }

  /** @param claimant The server that is to get a container which nobody has. */
  review(tops: readonly EntityImpl[], nowMs: number, claimant: (place: Place) => number | undefined): void {
    const { leases, roster, publisher, staying, leaving } = this;
    const summoners = new Map([...this.summons].map(([entity, to]) => [topOf(entity), to]));
    this.summons.clear();
    staying.clear();
    leaving.clear();
    for (const top of tops) {
      let stay = this.stays.get(top);
      const place = this.placeFor(top, stay?.place);
      if (!stay) this.stays.set(top, (stay = { place, untilTick: 0 }));
      const { label } = place;
      const holder = leases.holderOf(label);
      const summoner = summoners.size > 0 ? summoners.get(top) : undefined;
      const isNew = holder !== 0 && nowMs - leases.all.get(label)!.sinceMs < NEW_LEASE_MS;
      const mustWait =
        this.core.tick < stay.untilTick || (isNew && place !== stay.place && !this.subscriber.has(label));
      const to = summoner ?? (mustWait ? roster.self : holder);
      if (to !== roster.self && roster.isTaking(to)) {
        leaving.set(top, { to, label });
        // What happens to it over there is published on its container's subject.
        if (summoner !== undefined) this.subscriber.want(label);
        continue;
      }
      // Until it can be seen in its new container it stays in the old one, so that its ghosts never stand still.
      if (holder === 0) {
        const wanted = claimant(place);
        if (wanted !== undefined) leases.pass(label, wanted);
      } else if (holder === roster.self && place !== stay.place) {
        if (!isNew || publisher.isWanted(label) || !publisher.isListed(top)) stay.place = place;
      }
      staying.set(top, stay.place.label);
    }
  }
}
