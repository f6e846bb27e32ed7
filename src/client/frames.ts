/** Reads frames, in the order that server/frames.ts writes their parts. */
import { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import type { Limits } from '../limits.js';
import { isReliable } from '../link/receipts.js';
import { COUNTER_BITS } from '../link/serials.js';
import { type Call, readCallOrResult, type Result } from '../wire/calls.js';
import { readEvents } from '../wire/events.js';
import { type Feed, FeedList } from '../wire/feed.js';
import { readGuarded } from '../wire/guarded.js';
import { MotionReader } from '../wire/motion-reader.js';
import { CALLS, DROPS, EVENTS, GUARDS, LOADS, OPENING, SNAPSHOTS } from '../wire/packets.js';
import { PartReader } from '../wire/parts.js';
import { RecordReader } from '../wire/record.js';
import { readRecords, readSnapshots } from '../wire/snapshot.js';
import type { Core } from '../world/core.js';
import { hideOmitted, letGo, type Seen } from './catch-up.js';
import type { Mirror } from './mirror.js';
import type { Motion } from './motion.js';
import { Pacing } from './pacing.js';

/** The part of a frame that is not state. */
export interface Delivery {
  readonly calls: readonly (Call | Result)[];
  /** Ids that were waited for, and have been despawned. */
  readonly gone: ReadonlySet<number>;
}

const NOTHING: Delivery = { calls: [], gone: new Set() };

export class FrameReader {
  readonly input = new BitSource();
  readonly list = new FeedList<Feed>();
  private readonly records: RecordReader;
  private readonly movers: MotionReader;
  readonly parts: PartReader;
  /** Set while motion is slowed. */
  pacing: Pacing | undefined = undefined;
  /** Whether the frame that is being read has parts, and whether motion is slowed after it. */
  private hasParts = false;
  private slows = false;

  constructor(
    private readonly core: Core,
    private readonly mirror: Mirror,
    private readonly motion: Motion,
    limits: Limits,
  ) {
    this.records = new RecordReader(mirror);
    this.movers = new MotionReader(mirror.layouts.byTable, mirror.journal);
    this.parts = new PartReader(mirror, this.records, limits.inboxBytes);
  }

  /**
   * Writes a frame's state into the world. No signal is sent, so a frame that does not parse has none.
   * @param followsGap Whether frames may have been lost before it.
   */
  read(header: number, followsGap: boolean): Delivery {
    const { input, list, core, mirror } = this;
    const isOpening = (header & OPENING) !== 0;
    if (!isOpening && (core.identity === 0 || followsGap)) throw malformed('the first frame is missing');
    core.decoding = true;
    this.hasParts = this.slows = false;
    const seen = isOpening ? this.readOpening() : void core.tick++;
    if (header & LOADS) this.readLoads(isOpening ? core.loads.length : 0);
    if (header & DROPS) this.readDrops();
    if (header & EVENTS) this.readEvents();
    this.readMotion();
    let known = list.feeds.length;
    if (header & SNAPSHOTS) readSnapshots(input, mirror, list, this.readMembers);
    if (this.slows) [this.pacing, known] = [new Pacing(mirror), 0];
    for (; this.pacing && known < list.feeds.length; known++) this.pacing.adopt(list.feeds[known]);
    if (!this.hasParts || this.parts.progress === 1) this.parts.clear();
    while (header & GUARDS && input.flag()) {
      // No entity has the id 0, which stands for the controls.
      const key = input.getWide();
      if (key === 0) this.motion.readControls(input);
      else readGuarded(input, key, mirror);
    }
    if (seen) hideOmitted(seen, mirror);
    const delivery = header & CALLS ? this.readCalls(isOpening) : NOTHING;
    input.finish();
    return delivery;
  }

  private readMotion(): void {
    const { input, list, pacing } = this;
    const { moving } = list;
    if (!pacing) this.movers.read(input, moving);
    else if (!pacing.read(input, moving)) this.pacing = undefined;
    for (let i = moving.length - 1; i >= 0; i--) if (moving[i].movers === 0) list.still(moving[i]);
  }

  private readonly readMembers = (feed: Feed): void =>
    this.hasParts ? this.parts.readMembers(this.input, feed) : readRecords(this.input, feed, this.mirror, this.records);

  private readOpening(): Seen {
    const { input, core } = this;
    const [tick, identity] = [input.getWide(), input.getWide()];
    if (core.identity !== 0 && (tick <= core.tick || identity !== core.identity))
      throw malformed('it is of another time');
    [core.tick, core.identity] = [tick, identity];
    this.pacing = undefined;
    return letGo(this.list, this.mirror);
  }

  /** @param known How many of them the client has already. */
  private readLoads(known: number): void {
    const { input, core } = this;
    for (let left = input.getCount(); left > 0; left--) {
      const [layout, base] = [core.protocol.maps[input.getSmall()], input.getWide()];
      if (known-- > 0) continue;
      const last = core.loads.at(-1);
      if (!layout || base < (last ? last.base + last.layout.placements.length : 1)) throw malformed('it loads no map');
      this.mirror.load({ layout, base });
    }
    this.motion.readBindings(input);
  }

  private readDrops(): void {
    const { input, list } = this;
    let left = input.getCount();
    if (left === 0) {
      if ((this.hasParts = input.flag())) this.parts.read(input);
      this.slows = input.flag();
      left = input.getCount();
    }
    for (; left > 0; left--) {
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

  /** Reads unreliable messages that came outside the order. */
  readLoose(): Call[] {
    const { input } = this;
    const calls: Call[] = [];
    input.skip(COUNTER_BITS);
    while (input.flag()) {
      const call = readCallOrResult(input, this.core);
      if (!('args' in call) || isReliable(call.def)) throw malformed('a reliable call is outside the order');
      calls.push(call);
    }
    input.finish();
    return calls;
  }

  private readCalls(isOpening: boolean): Delivery {
    const { input } = this;
    for (let left = isOpening ? input.getCount() : 1; left > 0; left--)
      readRecords(input, undefined, this.mirror, this.records);
    let gone: Set<number> | undefined;
    for (let left = input.getCount(); left > 0; left--) (gone ??= new Set()).add(input.getWide());
    const calls: (Call | Result)[] = [];
    for (let left = input.getCount(); left > 0; left--) calls.push(readCallOrResult(input, this.core));
    return { calls, gone: gone ?? NOTHING.gone };
  }
}
