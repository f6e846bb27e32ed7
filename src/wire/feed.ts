/**
 * A feed as both ends keep it. Blocks address members by slot, and the members that move fill the first slots, so
 * motion needs no ids. Both ends must make the same edits in the same order.
 */
import { objects } from '../world/bag.js';
import type { EntityImpl } from '../world/entity.js';
import type { Mover } from './movers.js';
import { Runs } from './runs.js';

export class Feed {
  readonly members = objects<EntityImpl>();
  /** How many of the first members move. */
  movers = 0;
  /** Their movers, by slot. What lies past them means nothing. */
  readonly moverAt = objects<Mover>();
  /** On the server, while it has movers: where the bounds of its motion are kept. */
  number = 0;
  /** The ids of map nodes that are here and as the map has them. They have no slot. */
  resting: Runs | undefined = undefined;

  protected seat(entity: EntityImpl, slot: number): void {
    this.members[slot] = entity;
  }

  private swap(a: number, b: number): void {
    if (a === b) return;
    const first = this.members[a];
    this.seat(this.members[b], a);
    this.seat(first, b);
  }

  add(entity: EntityImpl, mover: Mover | undefined): void {
    this.seat(entity, this.members.length);
    if (mover) this.wake(this.members.length - 1, mover);
  }

  remove(slot: number): void {
    if (slot < this.movers) {
      this.sleep(slot);
      slot = this.movers;
    }
    const last = this.members.pop()!;
    if (slot < this.members.length) this.seat(last, slot);
  }

  wake(slot: number, mover: Mover): void {
    this.moverAt[this.movers] = mover;
    mover.slot = this.movers;
    mover.feed = this.number;
    this.swap(slot, this.movers++);
  }

  sleep(slot: number): void {
    this.swap(slot, --this.movers);
    (this.moverAt[slot] = this.moverAt[this.movers]).slot = slot;
  }

  restingRuns(): Runs {
    return (this.resting ??= new Runs());
  }
}

/** The feeds of one view, in the order that both ends know. */
export class FeedList<F extends Feed> {
  readonly feeds = objects<F>();
  /** Those with movers, in the order in which their motion is joined, and their numbers. */
  readonly moving = objects<F>();
  readonly movingNumbers: number[] = [];

  add(feed: F): void {
    this.feeds.push(feed);
    if (feed.movers > 0) this.wake(feed);
  }

  /** Call when events have given a feed its first mover. */
  wake(feed: F): void {
    this.moving.push(feed);
    this.movingNumbers.push(feed.number);
  }

  /** Call after the tick's motion for a feed that has no movers left. */
  still(feed: F): void {
    const { moving, movingNumbers } = this;
    const at = moving.indexOf(feed);
    if (at < 0) return;
    for (let i = at + 1; i < moving.length; i++) {
      moving[i - 1] = moving[i];
      movingNumbers[i - 1] = movingNumbers[i];
    }
    moving.pop();
    movingNumbers.pop();
  }

  clear(): void {
    this.feeds.length = this.moving.length = this.movingNumbers.length = 0;
  }

  /** The last feed takes the dropped one's place. */
  drop(index: number): void {
    const { feeds } = this;
    this.still(feeds[index]);
    const last = feeds.pop()!;
    if (index < feeds.length) feeds[index] = last;
  }
}
