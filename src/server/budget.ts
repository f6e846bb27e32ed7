/** Meters one connection's bytes. All that its link sends is charged, and motion gets what is left. */
import { cellDistance } from './grid.js';
import type { ServerFeed } from './feed.js';
import type { ViewImpl } from './view.js';

/** How much may be saved up, and how much debt is carried over. */
const [SAVED_SECONDS, OWED_SECONDS] = [0.08, 0.5];
/** What snapshots may take of the budget once the join is over. */
const SNAPSHOT_SHARE = 0.5;

export class Budget {
  /** The bytes that the next frame may take. */
  credit = 0;
  /** The same for its snapshots alone. It starts high, so that a small join is not spread. */
  snapshotCredit: number;
  /** What the link sent in the last tick. */
  lastBytes = 0;
  /** Set for a frame that ends a join or a catch-up, whose size later motion should not pay for. */
  forgives = false;

  constructor(
    public bytesPerSecond: number,
    private readonly tickRate: number,
    private sentBytes: number,
    isNew: boolean,
  ) {
    this.snapshotCredit = isNew ? bytesPerSecond : 0;
    this.credit = this.bytesPerTick;
  }

  get bytesPerTick(): number {
    return this.bytesPerSecond / this.tickRate;
  }

  /** Call at the end of a tick. @param isJoining Whether snapshots may take the whole budget. */
  charge(sentBytes: number, isJoining: boolean): void {
    const { bytesPerSecond, bytesPerTick } = this;
    const [most, least] = [SAVED_SECONDS * bytesPerSecond, this.forgives ? 0 : -OWED_SECONDS * bytesPerSecond];
    this.lastBytes = sentBytes - this.sentBytes;
    this.sentBytes = sentBytes;
    this.forgives = false;
    this.credit = Math.max(least, Math.min(most, this.credit - this.lastBytes)) + bytesPerTick;
    const share = (isJoining ? 1 : SNAPSHOT_SHARE) * bytesPerTick;
    this.snapshotCredit = Math.min(most, this.snapshotCredit) + share;
  }
}

/** From the nearest thing that a view follows, in cells. What has no place counts as near. */
export function distanceOf({ follows }: ViewImpl, { container }: ServerFeed, scale: number): number {
  if (container.name !== undefined || follows.length === 0) return 0;
  let nearest = Infinity;
  for (const { ground } of follows)
    nearest = Math.min(nearest, cellDistance(container, ground[0] * scale, ground[1] * scale));
  return nearest;
}
