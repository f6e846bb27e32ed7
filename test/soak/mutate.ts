/** Damages bytes and text in the ways that find faults in decoders. */
import type { Random } from '../properties/random.js';

/** Never returns the same bytes. @param others Pieces of these may be spliced in. */
export function mutateBytes(random: Random, real: Uint8Array, others: readonly Uint8Array[]): Uint8Array {
  const bytes = [...real];
  const noise = () => random.pick([0, 1, 127, 128, 255, random.int(0, 255), random.int(0, 255)]);
  for (let edits = random.pick([1, 1, 1, 2, 5]); edits > 0; edits--) {
    // The first byte mostly stays, so that the packet reaches its own decoder, and what is near it matters most.
    const at = random.chance(0.05) ? 0 : random.int(1, Math.min(bytes.length - 1, random.pick([12, 60, Infinity])));
    const way = random.int(0, 11);
    if (way < 5) bytes[at] ^= 1 << random.int(0, 7);
    else if (way < 7) bytes[at] = noise();
    else if (way === 7) bytes.fill(random.pick([0, 255]), at, at + random.int(1, 8));
    else if (way === 8) bytes.splice(at, random.pick([1, 2, Infinity]));
    else if (way === 9) bytes.splice(at, 0, ...random.several(1, 8, noise));
    else if (way === 10) bytes.push(noise());
    else bytes.splice(at, Infinity, ...random.pick(others).subarray(random.pick([1, at])));
  }
  const result = Uint8Array.from(bytes);
  return Buffer.compare(result, real) === 0 ? mutateBytes(random, real, others) : result;
}

const TOKEN = /"[^"\n]*"|[\w.+-]+|\s+|./gsu;
const ODD = [
  ...['{', '}', '[', ']', ',', ':', '"', '\\', '/*', '*/', '//', '\n', '\0', '\ufeff', '\ud800', '%', '&', '='],
  ...['null', 'true', '[]', '{}', '[[]]', '[null]', '{"":{}}', '0', '-1', '0.5', '1e999', '9007199254740993'],
  ...['""', '"."', '".."', '"/"', '"a/../b"', '"__proto__"', '"constructor"', '"\\ud800"', `"${'x'.repeat(300)}"`],
];

/** Most edits swap whole tokens, so that the text often still parses and its meaning is what is wrong. */
export function mutateText(random: Random, real: string): string {
  const tokens = real.match(TOKEN)!;
  const values = tokens.flatMap((token, i) => (/^["\w-]/.test(token) ? [i] : []));
  for (let edits = random.pick([1, 1, 2, 4]); edits > 0; edits--) {
    const at = random.chance(0.8) ? random.pick(values) : random.int(0, tokens.length - 1);
    const way = random.int(0, 9);
    if (way < 4) tokens[at] = tokens[random.pick(values)];
    else if (way < 8) tokens[at] = random.pick(ODD);
    else if (way === 8) tokens.fill('', at, at + random.pick([1, 4, Infinity]));
    else tokens[at] = random.pick(ODD).repeat(random.pick([2, 5000])) + tokens[at];
  }
  return tokens.join('');
}
