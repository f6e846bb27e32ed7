/**
 * The motion of a feed: for each mover, in slot order, the error of repeating its last step.
 *
 *   step   = { code word for up to four lanes, then the sign and size of each large one }
 *   mover  = step | ESCAPE 1 mask step | ESCAPE 0 (it falls asleep)
 */
import type { BitSink } from '../bits/sink.js';
import type { EntityImpl } from '../world/entity.js';
import { STEADY } from '../world/flags.js';
import { MAX_LANES } from '../world/table.js';
import type { Baseline } from './baseline.js';
import { advance, sampleMovers } from './extrapolation.js';
import type { Feed } from './feed.js';
import type { Layout } from './layout.js';
import { SLOTS } from './movers.js';
import { placeWords, takePlainSteps } from './plain-writer.js';
import { RESIDUALS, writeLarge } from './residuals.js';

const { ACTIVE, MASK, STILL, USED } = SLOTS;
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

function writeEscape(out: BitSink, active: number, goesOn: boolean): void {
  writeWord(out, Math.min(active, GROUP_LANES), ESCAPE);
  out.flag(goesOn);
}

function lowestLane(lanes: number): number {
  return 31 - Math.clz32(lanes & -lanes);
}

function writeStep(out: BitSink, mask: number): void {
  while (mask !== 0) {
    let symbol = 0;
    let large = 0;
    let count = 0;
    for (; count < GROUP_LANES && mask !== 0; count++, mask &= mask - 1) {
      const error = errors[lowestLane(mask)];
      if (Math.abs(error) > 1) large |= mask & -mask;
      symbol |= (Math.abs(error) > 1 ? LARGE : error + 1) << (2 * count);
    }
    writeWord(out, count, symbol);
    for (; large !== 0; large &= large - 1) writeLarge(out, errors[lowestLane(large)]);
  }
}

function shouldSleep(pool: Int32Array, place: number): boolean {
  for (let lanes = pool[place + MASK]; lanes !== 0; lanes &= lanes - 1) {
    if (Math.abs(errors[lowestLane(lanes)]) > SUDDEN_STOP) return true;
  }
  return ++pool[place + STILL] > STILL_TICKS;
}

/** Moves any mover on, and writes it. @returns False if it fell asleep. */
function writeMover(out: BitSink, baseline: Baseline, place: number, review: boolean): boolean {
  const { movers } = baseline;
  const { pool } = movers;
  const moved = advance(baseline, place, errors);
  if (moved !== 0) pool[place + STILL] = 0;
  else if (shouldSleep(pool, place)) {
    writeEscape(out, pool[place + ACTIVE], false);
    return false;
  }
  const used = pool[place + USED] | moved;
  const widened = pool[place + MASK] | moved;
  const mask = used !== 0 && review ? used : widened;
  pool[place + USED] = review ? moved : used;
  if (mask !== pool[place + MASK]) {
    writeEscape(out, pool[place + ACTIVE], true);
    out.put(mask, movers.lanes);
    movers.setMask(place, mask);
  }
  writeStep(out, mask);
  return true;
}

/** A mover that has fallen asleep, and the slot that it had at that moment. */
export interface Sleeper {
  readonly slot: number;
  readonly entity: EntityImpl;
}

export class MotionWriter {
  /** While it is set, it gets each feed's sleepers, in order. */
  sleepers: Map<Feed, Sleeper[]> | undefined = undefined;
  /**
   * Every mover's plain step in the order of writing, or 0 where it has none. Filling this table by table costs far
   * fewer cache misses than going from each feed to its members.
   */
  private words = new Int32Array(0);

  /**
   * Moves the baselines on, and writes the motion of each feed. These must be all the feeds that have movers.
   * @param bounds Gets where each feed's bits start and end, by its number.
   */
  write(out: BitSink, feeds: readonly Feed[], bounds: Int32Array, layouts: readonly Layout[], tick: number): void {
    let count = 0;
    for (let i = 0; i < feeds.length; i++) {
      // Until it is written, this is where its movers start among the words.
      bounds[feeds[i].number] = count;
      count += feeds[i].movers;
    }
    if (count > this.words.length) this.words = new Int32Array(2 * count);
    const review = tick % REVIEW_TICKS === 0;
    for (let i = 0; i < layouts.length; i++) {
      const layout = layouts[i];
      if (!layout || layout.baseline.movers.isEmpty) continue;
      sampleMovers(layout.baseline);
      placeWords(layout, bounds);
      takePlainSteps(layout.baseline, this.words, review ? -1 : 0);
    }
    for (let i = 0; i < feeds.length; i++) this.writeFeed(out, feeds[i], bounds, layouts, review);
  }

  private noteSleeper(feed: Feed, slot: number): void {
    const sleepers = this.sleepers!.get(feed) ?? [];
    sleepers.push({ slot, entity: feed.members[slot] });
    this.sleepers!.set(feed, sleepers);
  }

  private writeFeed(out: BitSink, feed: Feed, bounds: Int32Array, layouts: readonly Layout[], review: boolean): void {
    const { words } = this;
    const first = bounds[feed.number];
    bounds[feed.number] = out.bitLength;
    for (let at = first; (at = out.putWords(words, at, first + feed.movers)) < first + feed.movers;) {
      const { table, row } = feed.members[at - first];
      const { baseline } = layouts[table.index];
      if (writeMover(out, baseline, baseline.movers.placeOf[row], review)) {
        at++;
        continue;
      }
      table.flags[row] &= ~STEADY;
      baseline.stop(row);
      if (this.sleepers) this.noteSleeper(feed, at - first);
      feed.sleep(at - first);
      words[at] = words[first + feed.movers];
    }
    bounds[feed.number + 1] = out.bitLength;
  }
}
