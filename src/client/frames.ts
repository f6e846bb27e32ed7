/** Reads frames, in the order that server/frames.ts writes their parts. */
import { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import { type Call, readCallOrResult, type Result } from '../wire/calls.js';
import { readEvents } from '../wire/events.js';
import { type Feed, FeedList } from '../wire/feed.js';
import { readGuarded } from '../wire/guarded.js';
import { readMotion } from '../wire/motion-reader.js';
import { CALLS, DROPS, EVENTS, GUARDS, LOADS, OPENING, SNAPSHOTS } from '../wire/packets.js';
import { RecordReader } from '../wire/record.js';
import { readRecords, readSnapshots } from '../wire/snapshot.js';
import type { Core } from '../world/core.js';
import type { Mirror } from './mirror.js';
import type { Motion } from './motion.js';

/** The part of a frame that is not state. */
export interface Delivery {
  readonly calls: readonly (Call | Result)[];
  /** Ids that were waited for, and have been despawned. */
  readonly gone: ReadonlySet<number>;
}

const NOTHING: Delivery = { calls: [], gone: new Set() };

export class FrameReader {
  readonly input = new BitSource();
  private readonly list = new FeedList<Feed>();
  private readonly records: RecordReader;

  constructor(
    private readonly core: Core,
    private readonly mirror: Mirror,
    private readonly motion: Motion,
  ) {
    this.records = new RecordReader(mirror);
  }

  /** Writes a frame's state into the world. No signal is sent, so a frame that does not parse has none. */
  read(header: number): Delivery {
    const { input, list, core, mirror } = this;
    if ((core.identity === 0) !== ((header & OPENING) !== 0)) throw malformed('the first frame is missing or repeated');
    this.motion.beforeFrame();
    core.decoding = true;
    core.tick = header & OPENING ? input.getWide() : core.tick + 1;
    if (header & OPENING) core.identity = input.getWide();
    if (header & LOADS) this.readLoads();
    if (header & DROPS) this.readDrops();
    if (header & EVENTS) this.readEvents();
    for (let i = 0; i < list.moving.length; i++)
      readMotion(input, list.moving[i], mirror.layouts.byTable, mirror.journal);
    for (let i = list.moving.length - 1; i >= 0; i--) if (list.moving[i].movers === 0) list.still(list.moving[i]);
    if (header & SNAPSHOTS) readSnapshots(input, mirror, this.records, list);
    while (header & GUARDS && input.flag()) {
      // No entity has the id 0, which stands for the controls.
      const key = input.getWide();
      if (key === 0) this.motion.readControls(input);
      else readGuarded(input, key, mirror);
    }
    const delivery = header & CALLS ? this.readCalls() : NOTHING;
    input.finish();
    return delivery;
  }

  private readLoads(): void {
    const { input, core } = this;
    for (let left = input.getCount(); left > 0; left--) {
      const [layout, base] = [core.protocol.maps[input.getSmall()], input.getWide()];
      const last = core.loads.at(-1);
      if (!layout || base < (last ? last.base + last.layout.placements.length : 1)) throw malformed('it loads no map');
      this.mirror.load({ layout, base });
    }
    this.motion.readBindings(input);
  }

  private readDrops(): void {
    const { input, list } = this;
    for (let left = input.getCount(); left > 0; left--) {
      const place = input.getSmall();
      if (place >= list.feeds.length) throw malformed('it drops a feed that is not held');
      this.mirror.drop(list.feeds[place]);
      list.drop(place);
    }
  }

  private readEvents(): void {
    const { input, list } = this;
    for (let left = input.getCount() + 1; left > 0; left--) {
      const feed = list.feeds[input.getIndex(list.feeds.length)];
      const wasStill = feed.movers === 0;
      readEvents(input, feed, this.mirror, this.records);
      if (wasStill && feed.movers > 0) list.wake(feed);
    }
  }

  private readCalls(): Delivery {
    const { input } = this;
    readRecords(input, undefined, this.mirror, this.records);
    const gone = new Set(Array.from({ length: input.getCount() }, () => input.getWide()));
    return { gone, calls: Array.from({ length: input.getCount() }, () => readCallOrResult(input, this.core)) };
  }
}
