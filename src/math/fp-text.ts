/** FP values as decimal text. */
import { badArgument, show } from '../errors.js';
import { operand, outOfRange } from './fp-checks.js';
import { LARGEST_FP, nearestFP, ONE } from './fp-round.js';

const MAX_TEXT_LENGTH = 1024;
const DECIMAL = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i;

/** The nearest FP to a decimal number such as `-0.85` or `1e3`. A tie goes to the even raw value. */
export function parse(text: string): number {
  const match = typeof text === 'string' && text.length <= MAX_TEXT_LENGTH && DECIMAL.exec(text.trim());
  if (!match) {
    const wanted = `a decimal number such as "-0.85", of at most ${MAX_TEXT_LENGTH} characters`;
    throw badArgument(`FP.parse needs the text of ${wanted}, but got ${show(text)}.`);
  }
  // Number(text) would round twice, and engines may differ past 20 digits.
  const [, sign, whole, fraction = '', exponent = '0'] = match;
  const power = BigInt(Number(exponent) - fraction.length);
  const scaled = BigInt(whole + fraction) * BigInt(ONE) * (power > 0 ? 10n ** power : 1n);
  const unit = power < 0 ? 10n ** -power : 1n;
  const below = scaled / unit;
  const isUp = 2n * (scaled % unit) + (below & 1n) > unit;
  const value = Number(isUp ? below + 1n : below) / ONE;
  if (value > LARGEST_FP) throw outOfRange(`FP.parse got ${show(text)}`);
  return sign === '-' ? 0 - value : value;
}

/** The shortest decimal that parses back to the same FP. It has at most five places, and no exponent. */
export function format(value: number): string {
  const rounded = operand(value, 'FP.format');
  const whole = Math.trunc(Math.abs(rounded));
  const fraction = Math.abs(rounded) - whole;
  const head = `${rounded < 0 ? '-' : ''}${whole}`;
  if (fraction === 0) return head;
  for (let places = 1, scale = 10; ; places++, scale *= 10) {
    const digits = Math.round(fraction * scale);
    if (nearestFP(digits / scale) === fraction) return `${head}.${String(digits).padStart(places, '0')}`;
  }
}
