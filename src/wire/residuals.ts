/**
 * The prefix code for errors of extrapolation. Up to four lanes share one code word, so that a lane that was predicted
 * well costs less than a bit. Each lane is in one of four classes: -1, 0, +1, or large with its size to follow.
 */
import type { BitSink } from '../bits/sink.js';

const GROUP_LANES = 4;
const LARGE = 3;
/** The symbol that stands before anything but a step: falling asleep, or another set of lanes. */
const ESCAPE = 256;

/** How often each class comes up, in 64ths, for smooth motion and for rough motion. Three of four steps are smooth. */
const SMOOTH = [13, 36, 13, 2];
const ROUGH = [10, 16, 10, 28];

export interface ResidualCode {
  /** By symbol: `word << 4 | length`. */
  readonly encode: Int32Array;
  /** By the next bits, masked: `symbol << 4 | length`. */
  readonly decode: Int16Array;
  readonly mask: number;
}

interface Branch {
  readonly weight: number;
  readonly symbols: readonly number[];
}

function weightOf(symbol: number, lanes: number): number {
  let [smooth, rough] = [3, 1];
  for (let lane = 0; lane < lanes; lane++) {
    smooth *= SMOOTH[(symbol >> (2 * lane)) & 3];
    rough *= ROUGH[(symbol >> (2 * lane)) & 3];
  }
  return smooth + rough;
}

/** Huffman's method on whole numbers, with a stable sort, so that every engine builds the same code. */
function build(lanes: number): ResidualCode {
  const total = 4 * 64 ** lanes;
  const branches: Branch[] = Array.from({ length: 4 ** lanes }, (_, symbol) => ({
    // A floor keeps the longest word, and so the decoding table, small.
    weight: Math.max(total / 2048, weightOf(symbol, lanes)),
    symbols: [symbol],
  }));
  branches.push({ weight: total / (lanes > 2 ? 64 : 16), symbols: [ESCAPE] });
  const symbols = branches.flatMap((branch) => branch.symbols);
  const encode = new Int32Array(ESCAPE + 1);
  while (branches.length > 1) {
    const pair = branches.sort((a, b) => a.weight - b.weight).splice(0, 2);
    pair.forEach((branch, bit) => {
      for (const symbol of branch.symbols) {
        encode[symbol] = ((((encode[symbol] >> 4) << 1) | bit) << 4) | ((encode[symbol] & 15) + 1);
      }
    });
    branches.push({ weight: pair[0].weight + pair[1].weight, symbols: [...pair[0].symbols, ...pair[1].symbols] });
  }
  const decode = new Int16Array(1 << Math.max(...symbols.map((symbol) => encode[symbol] & 15)));
  for (const symbol of symbols) {
    const length = encode[symbol] & 15;
    for (let bits = encode[symbol] >> 4; bits < decode.length; bits += 1 << length)
      decode[bits] = (symbol << 4) | length;
  }
  return { encode, decode, mask: decode.length - 1 };
}

/** By the number of lanes in the group, less one. */
const CODES = [1, 2, 3, 4].map(build);

/** What follows the code word for a large error. */
export function writeLarge(out: BitSink, error: number): void {
  out.put(+(error < 0), 1);
  out.putSmall(Math.abs(error) - 2);
}

export const RESIDUALS = { CODES, ESCAPE, GROUP_LANES, LARGE } as const;
