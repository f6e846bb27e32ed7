/**
 * The motion of a feed: for each mover, in slot order, the error of repeating its last step.
 *
 *   step   = { code word for up to four lanes, then the sign and size of each large one }
 *   mover  = step | ESCAPE 1 mask step | ESCAPE 0 (it falls asleep)
 */
import type { BitSink } from '../bits/sink.js';
import type { EntityImpl } from '../world/entity.js';
import { Bag, grown, objects } from '../world/bag.js';
import { STEADY } from '../world/flags.js';
import { MAX_LANES } from '../world/table.js';
import { advance } from './extrapolation.js';
import type { Feed } from './feed.js';
import type { Layout } from './layout.js';
import { laneCount, lowestLane, type Mover } from './movers.js';
import { takePlainSteps } from './plain-writer.js';
import { RESIDUALS, writeLarge } from './residuals.js';
import { Samples } from './samples.js';

const { CODES, ESCAPE, GROUP_LANES, LARGE } = RESIDUALS;
/** A pause this short costs less than falling asleep and waking. */
const STILL_TICKS = 4;
/** Coming to a dead stop from this speed costs more than falling asleep. */
const SUDDEN_STOP = 24;
/** Lanes that did not move for this many ticks leave the mask. */
const REVIEW_TICKS = 64;

/** The errors of the mover that is being written, by lane. */
const errors = new Float64Array(MAX_LANES);

function writeWord(out: BitSink, lanes: number, symbol: number): void {
  const word = CODES[lanes - 1].encode[symbol];
  out.put(word >> 4, word & 15);
}

function writeEscape(out: BitSink, { mask }: Mover, goesOn: boolean): void {
  writeWord(out, Math.min(laneCount(mask), GROUP_LANES), ESCAPE);
  out.flag(goesOn);
}

function writeStep(out: BitSink, mask: number): void {
  while (mask !== 0) {
    let symbol = 0;
    let large = 0;
    let count = 0;
    for (; count < GROUP_LANES && mask !== 0; count++, mask &= mask - 1) {
      const error = errors[lowestLane(mask)];
      // All ones or none, since a branch on it would often be mispredicted.
      const isLarge = 0 - +(Math.abs(error) > 1);
      large |= mask & -mask & isLarge;
      symbol |= ((((error | 0) + 1) | isLarge) & LARGE) << (2 * count);
    }
    writeWord(out, count, symbol);
    for (; large !== 0; large &= large - 1) writeLarge(out, errors[lowestLane(large)]);
  }
}

function shouldSleep(mover: Mover): boolean {
  for (let lanes = mover.mask; lanes !== 0; lanes &= lanes - 1) {
    if (Math.abs(errors[lowestLane(lanes)]) > SUDDEN_STOP) return true;
  }
  return ++mover.still > STILL_TICKS;
}

/** Moves any mover on, and writes it. @returns False if it fell asleep. */
function writeMover(out: BitSink, mover: Mover, review: boolean): boolean {
  const moved = advance(mover, errors);
  if (moved !== 0) mover.still = 0;
  else if (shouldSleep(mover)) {
    writeEscape(out, mover, false);
    return false;
  }
  const used = mover.moved | moved;
  const mask = used !== 0 && review ? used : mover.mask | moved;
  mover.moved = review ? moved : used;
  if (mask !== mover.mask) {
    writeEscape(out, mover, true);
    out.put(mask, mover.baseline.lanes);
    mover.setMask(mask);
  }
  writeStep(out, mask);
  return true;
}

/** A mover that has fallen asleep, and the slot that it had at that moment. */
export interface Sleeper {
  readonly slot: number;
  readonly entity: EntityImpl;
}

export class MotionWriter<F extends Feed> {
  /** While it is set, it gets each feed's sleepers, in order. */
  sleepers: Map<Feed, Sleeper[]> | undefined = undefined;
  /**
   * Every mover's plain step in the order of writing, or 0 where it has none. Filling this table by table costs far
   * fewer cache misses than going from each feed to its members.
   */
  private words = new Int32Array(0);
  /** By table number. */
  private readonly samples = objects<Samples>();
  /** By a feed's number, where its bits start and end. Frames read this, and not thousands of feeds. */
  bounds = new Int32Array(0);
  /** The feeds that lost their last mover in this tick. */
  readonly stilled = new Bag<F>();
  /** By half their numbers, the feeds that have movers and how many. Only one with an unusual step is looked at. */
  private readonly feeds = objects<F | undefined>();
  private counts = new Int32Array(0);
  /** The halves in use, so that feeds that once moved cost nothing. */
  private readonly live = new Bag<number>();
  private readonly freeNumbers: number[] = [];

  /** Call when events have given a feed its first mover. */
  add(feed: F): void {
    const number = (feed.number = this.freeNumbers.pop() ?? 2 * this.feeds.length);
    for (let slot = 0; slot < feed.movers; slot++) feed.moverAt[slot].feed = number;
    this.feeds[number >> 1] = feed;
    this.live.push(number >> 1);
    if (number < this.bounds.length) return;
    this.bounds = grown(this.bounds, 2 * number + 2);
    this.counts = grown(this.counts, number + 1);
  }

  /** Call after the events of a feed that has or had movers. */
  recount(feed: F): void {
    const { number } = feed;
    this.counts[number >> 1] = feed.movers;
    if (feed.movers > 0) return;
    this.feeds[number >> 1] = undefined;
    this.stilled.push(feed);
  }

  /** Moves the baselines on, and writes the motion of each feed. */
  write(out: BitSink, layouts: readonly Layout[], tick: number): void {
    const { bounds } = this;
    const count = this.findStarts();
    if (count > this.words.length) this.words = new Int32Array(2 * count);
    else this.words.fill(0, 0, count);
    const review = tick % REVIEW_TICKS === 0;
    for (let i = 0; i < layouts.length; i++) {
      const layout = layouts[i];
      if (!layout || layout.baseline.movers.size === 0) continue;
      const samples = (this.samples[i] ??= new Samples(layout.baseline));
      samples.prepare();
      takePlainSteps(samples, this.words, bounds, review ? -1 : 0);
    }
    this.writeFeeds(out, review);
    const { items, size } = this.stilled;
    for (let i = 0; i < size; i++) this.freeNumbers.push(items[i].number);
    if (size > 0) this.dropStilled();
  }

  private dropStilled(): void {
    const { live, counts } = this;
    let kept = 0;
    for (let at = 0; at < live.size; at++) if (counts[live.items[at]] > 0) live.items[kept++] = live.items[at];
    live.size = kept;
  }

  /** Until a feed is written, its first bound is where its movers start among the words. @returns How many there are. */
  private findStarts(): number {
    const { bounds, counts } = this;
    const { items, size } = this.live;
    let count = 0;
    for (let at = 0; at < size; count += counts[items[at++]]) bounds[2 * items[at]] = count;
    return count;
  }

  private writeFeeds(out: BitSink, review: boolean): void {
    const { bounds, counts, feeds, words } = this;
    const { items, size } = this.live;
    for (let nth = 0; nth < size; nth++) {
      const i = items[nth];
      const first = bounds[2 * i];
      const end = first + counts[i];
      bounds[2 * i] = out.bitLength;
      const at = out.putWords(words, first, end);
      if (at < end) this.writeRest(out, feeds[i]!, first, at, review);
      bounds[2 * i + 1] = out.bitLength;
    }
  }

  private noteSleeper(feed: Feed, slot: number): void {
    const sleepers = this.sleepers!.get(feed) ?? [];
    sleepers.push({ slot, entity: feed.members[slot] });
    this.sleepers!.set(feed, sleepers);
  }

  /** Writes a feed from the first mover on that has no word. */
  private writeRest(out: BitSink, feed: F, first: number, at: number, review: boolean): void {
    const { words } = this;
    while (at < first + feed.movers) {
      if (words[at] !== 0) {
        at = out.putWords(words, at, first + feed.movers);
        continue;
      }
      const mover = feed.moverAt[at - first];
      if (writeMover(out, mover, review)) {
        at++;
        continue;
      }
      feed.members[at - first].table.flags[mover.row] &= ~STEADY;
      mover.baseline.stop(mover.row);
      if (this.sleepers) this.noteSleeper(feed, at - first);
      feed.sleep(at - first);
      words[at] = words[first + feed.movers];
    }
    this.recount(feed);
  }
}
