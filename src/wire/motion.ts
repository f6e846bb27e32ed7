/**
 * The motion of a feed: for each mover, in slot order, the error of repeating its last step.
 *
 *   step   = { code word for up to four lanes, then the sign and size of each large one }
 *   mover  = step | ESCAPE 1 mask step | ESCAPE 0 (it falls asleep)
 */
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import { ACTIVE, type Baseline, type Journal, MASK, STILL, USED, VELOCITY } from './baseline.js';
import type { Feed } from './feed.js';
import type { Layout } from './layout.js';
import { ESCAPE, GROUP_LANES, LARGE, RESIDUAL_CODES } from './residuals.js';

/** A pause this short costs less than falling asleep and waking. */
const STILL_TICKS = 4;
/** Coming to a dead stop from this speed costs more than falling asleep. */
const SUDDEN_STOP = 24;
/** Lanes that did not move for this many ticks leave the mask. */
const REVIEW_TICKS = 64;
/** A longer step is a jump, and not worth repeating. */
const MAX_VELOCITY = 1 << 24;

const large = new Float64Array(GROUP_LANES);

/** The step to expect after one that was not expected. An angle that wraps goes on the short way. */
function velocityAfter(delta: number, turn: number): number {
  const step = turn > 0 ? delta - turn * Math.round(delta / turn) : delta;
  return Math.abs(step) < MAX_VELOCITY ? step : 0;
}

function writeEscape(out: BitSink, active: number): void {
  const word = RESIDUAL_CODES[Math.min(active, GROUP_LANES) - 1].encode[ESCAPE];
  out.put(word >> 4, word & 15);
}

function shouldSleep({ pool, lanes }: Baseline, mover: number): boolean {
  for (let lane = 0; lane < lanes; lane++) if (Math.abs(pool[mover + VELOCITY + lane]) > SUDDEN_STOP) return true;
  return ++pool[mover + STILL] > STILL_TICKS;
}

function writeLarge(out: BitSink, count: number): void {
  for (let i = 0; i < count; i++) {
    out.flag(large[i] < 0);
    out.putSmall(Math.abs(large[i]) - 2);
  }
}

function writeStep(out: BitSink, baseline: Baseline, row: number, mover: number): void {
  const { next, values, pool } = baseline;
  const at = row * baseline.lanes;
  let symbol = 0;
  let inGroup = 0;
  let larges = 0;
  for (let rest = pool[mover + MASK]; rest !== 0;) {
    const lane = 31 - Math.clz32(rest & -rest);
    rest &= rest - 1;
    const delta = next[lane] - values[at + lane];
    const error = delta - pool[mover + VELOCITY + lane];
    values[at + lane] = next[lane];
    if (Math.abs(error) < 2) {
      symbol |= (error + 1) << (2 * inGroup);
      pool[mover + VELOCITY + lane] = delta;
    } else {
      symbol |= LARGE << (2 * inGroup);
      large[larges++] = error;
      pool[mover + VELOCITY + lane] = velocityAfter(delta, baseline.turns[lane]);
    }
    if (++inGroup < GROUP_LANES && rest !== 0) continue;
    const word = RESIDUAL_CODES[inGroup - 1].encode[symbol];
    out.put(word >> 4, word & 15);
    if (larges > 0) writeLarge(out, larges);
    symbol = inGroup = larges = 0;
  }
}

/** @returns False if the mover fell asleep. */
function writeMover(out: BitSink, baseline: Baseline, row: number, review: boolean): boolean {
  const changed = baseline.differences(row);
  const { pool } = baseline;
  const mover = baseline.moverAt[row];
  if (changed !== 0) pool[mover + STILL] = 0;
  else if (shouldSleep(baseline, mover)) {
    writeEscape(out, pool[mover + ACTIVE]);
    out.flag(false);
    baseline.stop(row);
    return false;
  }
  const used = pool[mover + USED] | changed;
  const mask = review && used !== 0 ? used : pool[mover + MASK] | changed;
  pool[mover + USED] = review ? changed : used;
  if (mask !== pool[mover + MASK]) {
    writeEscape(out, pool[mover + ACTIVE]);
    out.flag(true);
    out.put(mask, baseline.lanes);
    baseline.setMask(mover, mask);
  }
  writeStep(out, baseline, row, mover);
  return true;
}

export function writeMotion(out: BitSink, feed: Feed, layouts: readonly Layout[], tick: number): void {
  const review = tick % REVIEW_TICKS === 0;
  for (let slot = 0; slot < feed.movers;) {
    const { table, row } = feed.members[slot];
    if (writeMover(out, layouts[table.index].baseline, row, review)) slot++;
    else feed.sleep(slot);
  }
}

export function readMask(input: BitSource, { lanes }: Baseline): number {
  const mask = input.get(lanes);
  if (mask === 0) throw malformed('a mover has no lanes');
  return mask;
}

function readSymbol(input: BitSource, lanes: number): number {
  const { decode, mask } = RESIDUAL_CODES[Math.min(lanes, GROUP_LANES) - 1];
  const entry = decode[input.peek() & mask];
  input.skip(entry & 15);
  return entry >> 4;
}

/** @returns The lanes that moved. */
function readStep(input: BitSource, baseline: Baseline, row: number, mover: number, symbol: number): number {
  const { pool } = baseline;
  const at = row * baseline.lanes;
  let moved = 0;
  for (let rest = pool[mover + MASK], done = 0; rest !== 0; rest &= rest - 1, done++, symbol >>= 2) {
    if (done > 0 && done % GROUP_LANES === 0) symbol = readSymbol(input, pool[mover + ACTIVE] - done);
    if (symbol === ESCAPE) throw malformed('a step is cut short');
    const lane = 31 - Math.clz32(rest & -rest);
    let delta = pool[mover + VELOCITY + lane];
    if ((symbol & 3) !== LARGE) pool[mover + VELOCITY + lane] = delta += (symbol & 3) - 1;
    else {
      delta += (input.flag() ? -1 : 1) * (input.getSmall() + 2);
      pool[mover + VELOCITY + lane] = velocityAfter(delta, baseline.turns[lane]);
    }
    const count = baseline.values[at + lane] + delta;
    if ((count | 0) !== count) baseline.fit(count);
    baseline.values[at + lane] = count;
    moved |= Number(delta !== 0) << lane;
  }
  return moved;
}

export function readMotion(input: BitSource, feed: Feed, layouts: readonly Layout[], journal: Journal): void {
  for (let slot = 0; slot < feed.movers;) {
    const { table, row } = feed.members[slot];
    const { baseline } = layouts[table.index];
    const mover = baseline.moverAt[row];
    if (!mover) throw malformed('it moves something that is at rest');
    let symbol = readSymbol(input, baseline.pool[mover + ACTIVE]);
    if (symbol === ESCAPE) {
      if (!input.flag()) {
        baseline.stop(row);
        feed.sleep(slot);
        continue;
      }
      baseline.setMask(mover, readMask(input, baseline));
      symbol = readSymbol(input, baseline.pool[mover + ACTIVE]);
    }
    baseline.publish(row, readStep(input, baseline, row, mover, symbol), journal);
    slot++;
  }
}
