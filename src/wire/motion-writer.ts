/**
 * The motion of a feed: for each mover, in slot order, the error of repeating its last step.
 *
 *   step   = { code word for up to four lanes, then the sign and size of each large one }
 *   mover  = step | ESCAPE 1 mask step | ESCAPE 0 (it falls asleep)
 */
import type { BitSink } from '../bits/sink.js';
import { STEADY } from '../world/flags.js';
import { MAX_LANES } from '../world/table.js';
import type { Baseline } from './baseline.js';
import { advanceMovers, leap } from './extrapolation.js';
import type { Feed } from './feed.js';
import type { Layout } from './layout.js';
import { type Movers, SLOTS } from './movers.js';
import { RESIDUALS } from './residuals.js';

const { ACTIVE, LEAPS, MASK, MOVED, ROW, STILL, USED, VELOCITY } = SLOTS;
const { CODES, ESCAPE, FIRST_WORDS, GROUP_LANES, LARGE } = RESIDUALS;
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

function writeLarge(out: BitSink, error: number): void {
  out.put(+(error < 0), 1);
  out.putSmall(Math.abs(error) - 2);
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

/** Writes a mover whose errors are known. @returns False if it fell asleep. */
function writeInFull(out: BitSink, movers: Movers, place: number, moved: number, review: boolean): boolean {
  const { pool } = movers;
  if (moved === 0 && shouldSleep(pool, place)) {
    writeEscape(out, pool[place + ACTIVE], false);
    return false;
  }
  const used = pool[place + USED];
  const mask = review && used !== 0 ? used : pool[place + MASK] | moved;
  if (review) pool[place + USED] = moved;
  if (mask !== pool[place + MASK]) {
    writeEscape(out, pool[place + ACTIVE], true);
    out.put(mask, movers.lanes);
    movers.setMask(place, mask);
  }
  writeStep(out, mask);
  return true;
}

/** The class of an error: 0, 1 or 2 for -1, 0 or 1, and otherwise LARGE. */
function classOf(error: number): number {
  return ((error + 1) | (((error + 1) | (1 - error)) >> 31)) & LARGE;
}

/**
 * Writes movers of one table for as long as they take the step that nearly all do: in some of the first four lanes,
 * and in none that they did not have before.
 * @returns Where in the order it stopped.
 */
function writePlain(out: BitSink, { pool, lanes }: Movers, order: Int32Array, at: number, end: number): number {
  const table = order[at];
  const errorsAt = VELOCITY + 2 * lanes;
  for (; at < end && order[at] === table; at = (at + 2) | 0) {
    const place = order[at + 1];
    const mask = pool[(place + MASK) | 0];
    const moved = pool[(place + MOVED) | 0];
    if (moved === 0 || ((moved & ~mask) | (mask >> GROUP_LANES) | pool[(place + LEAPS) | 0]) !== 0) break;
    pool[(place + MOVED) | 0] = pool[(place + STILL) | 0] = 0;
    pool[(place + USED) | 0] |= moved;
    const first = (place + errorsAt) | 0;
    const a = (pool[first] + 1) | 0;
    const b = (pool[(first + 1) | 0] + 1) | 0;
    const c = (pool[(first + 2) | 0] + 1) | 0;
    const d = (pool[(first + 3) | 0] + 1) | 0;
    // Adding one more carries into a third bit exactly for a 3, so this tests that all are 0, 1 or 2.
    if (((a | b | c | d | (a + 1) | (b + 1) | (c + 1) | (d + 1)) & ~3) === 0) {
      const word = FIRST_WORDS[(mask << 8) | a | (b << 2) | (c << 4) | (d << 6)];
      out.put(word >> 4, word & 15);
    } else writeRough(out, pool, first, mask);
  }
  return at;
}

/** The plain step, where an error is large. */
function writeRough(out: BitSink, pool: Int32Array, first: number, mask: number): void {
  let classes = 0;
  for (let lane = 0; lane < GROUP_LANES; lane++) classes |= classOf(pool[first + lane]) << (2 * lane);
  const word = FIRST_WORDS[(mask << 8) | classes];
  out.put(word >> 4, word & 15);
  for (let large = classes & (classes >> 1) & 0b01010101; large !== 0; large &= large - 1) {
    writeLarge(out, pool[first + (lowestLane(large) >> 1)]);
  }
}

/** Writes any mover. @returns False if it fell asleep. */
function writeMover(out: BitSink, baseline: Baseline, place: number, review: boolean): boolean {
  const { pool, lanes } = baseline.movers;
  let moved = pool[place + MOVED];
  pool[place + MOVED] = 0;
  for (let lane = 0; lane < lanes; lane++) errors[lane] = pool[place + VELOCITY + 2 * lanes + lane];
  if (pool[place + LEAPS] !== 0) moved |= leap(baseline, place, errors);
  pool[place + USED] |= moved;
  if (moved !== 0) pool[place + STILL] = 0;
  return writeInFull(out, baseline.movers, place, moved, review);
}

export class MotionWriter {
  /**
   * Every mover in the order of writing: its table's number, then its place in that table's pool. Filling this table by
   * table costs far fewer cache misses than going from each feed to its members.
   */
  private order = new Int32Array(0);

  /**
   * Moves the baselines on, and writes the motion of each feed. These must be all the feeds that have movers.
   * @param bounds Gets where each feed's bits start and end, by its number.
   */
  write(out: BitSink, feeds: readonly Feed[], bounds: Int32Array, layouts: readonly Layout[], tick: number): void {
    let count = 0;
    for (let i = 0; i < feeds.length; i++) {
      // Until it is written, this is where its movers start in the order.
      bounds[feeds[i].number] = count;
      count += 2 * feeds[i].movers;
    }
    if (count > this.order.length) this.order = new Int32Array(2 * count);
    for (const layout of layouts) {
      if (!layout || layout.baseline.movers.isEmpty) continue;
      advanceMovers(layout.baseline);
      this.arrange(layout, bounds);
    }
    const review = tick % REVIEW_TICKS === 0;
    for (let i = 0; i < feeds.length; i++) this.writeFeed(out, feeds[i], bounds, layouts, review);
  }

  private arrange({ baseline, feeds, slots, table: { index } }: Layout, starts: Int32Array): void {
    const { order } = this;
    const { pool, size, end } = baseline.movers;
    for (let place = size; place < end; place += size) {
      const row = pool[place + ROW];
      const at = starts[feeds[row]!.number] + 2 * slots[row];
      order[at] = index;
      order[at + 1] = place;
    }
  }

  private writeFeed(out: BitSink, feed: Feed, bounds: Int32Array, layouts: readonly Layout[], review: boolean): void {
    const { order } = this;
    const first = bounds[feed.number];
    bounds[feed.number] = out.bitLength;
    for (let slot = 0; slot < feed.movers;) {
      const at = first + 2 * slot;
      const { baseline } = layouts[order[at]];
      const plain = review ? 0 : (writePlain(out, baseline.movers, order, at, first + 2 * feed.movers) - at) >> 1;
      if (plain > 0 || writeMover(out, baseline, order[at + 1], review)) {
        slot += plain || 1;
        continue;
      }
      const { table, row } = feed.members[slot];
      table.flags[row] &= ~STEADY;
      baseline.stop(row);
      feed.sleep(slot);
      order.copyWithin(at, first + 2 * feed.movers, first + 2 * feed.movers + 2);
    }
    bounds[feed.number + 1] = out.bitLength;
  }
}
