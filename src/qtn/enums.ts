/** Works out the numbers of enums and flags. */
import { ALIASES, INTEGERS, type IntegerType } from './builtins.js';
import { memberNames } from './names.js';
import type { Report } from './report.js';
import type { Scope } from './scope.js';
import { attributeOf, type EnumNode, lastName, type Word } from './syntax.js';

export interface Enumeration {
  readonly node: EnumNode;
  readonly base: IntegerType;
  readonly isFlags: boolean;
  readonly values: ReadonlyMap<string, bigint>;
  /** What a field holds, by value: the first name of each value, or for flags the name of each bit. */
  readonly names: ReadonlyMap<bigint, string>;
}

export function baseOf(word: Word | undefined, fallback: string, report: Report): IntegerType {
  const name = word ? lastName(word) : fallback;
  const base = INTEGERS.get(ALIASES.get(name) ?? name);
  if (base) return base;
  const candidates = (): string[] => [...INTEGERS.keys(), 'byte', 'short', 'int', 'long'];
  report.missing(word!, `An enum's base is an integer type, and ${name} is not one.`, candidates, 'Use Byte or Int32.');
  return INTEGERS.get('Int64')!;
}

export function enumerate(node: EnumNode, scope: Scope, report: Report): Enumeration {
  const countsBits = node.kind === 'flags';
  // Quantum 2 gave flags 64 bits.
  const base = baseOf(node.base, countsBits && node.members.length > 32 ? 'Int64' : 'Int32', report);
  const [min, max] = countsBits ? [0n, BigInt(node.base ? base.bits - 1 : 63)] : [base.min, base.max];
  const keys = memberNames(node.members, node.name.text, report);
  const written = new Map<string, bigint>();
  const values = new Map<string, bigint>();
  let next = 0n;
  node.members.forEach(({ name, value }, index) => {
    let number = (value && (written.get(value.text) ?? scope.integer(value, written.keys()))) ?? next;
    if (number < min || number > max) {
      const message = countsBits
        ? `${name.text} is bit ${number}, but the bits run from 0 to ${max}. In flags a number is a bit's index: ` +
          'widen the base, or write [Flags] enum to give masks.'
        : `${name.text} is ${number}, but ${base.name} runs from ${min} to ${max}. Change it, or widen the base.`;
      report.error(value ?? name, message);
      number = 0n;
    }
    written.set(name.text, number);
    values.set(keys[index], countsBits ? 1n << number : number);
    next = number + 1n;
  });
  const isFlags = countsBits || attributeOf(node, 'Flags') !== undefined;
  const names = new Map<bigint, string>();
  for (const [name, value] of values) if (!names.has(value)) names.set(value, name);
  return { node, base, isFlags, values, names: isFlags ? bitsOf(names, values, base) : names };
}

/** `None = 0` and `All = 7` are no flags themselves. A bit that only such a mask has is named by its index. */
function bitsOf(
  names: ReadonlyMap<bigint, string>,
  values: ReadonlyMap<string, bigint>,
  base: IntegerType,
): Map<bigint, string> {
  const used = [...names.keys()].reduce((all, value) => (value > 0n ? all | value : all), 0n);
  const bits = new Map<bigint, string>();
  for (let index = 0; used >> BigInt(index) > 0n; index++) {
    const bit = 1n << BigInt(index);
    let name = `Bit${index}`;
    while (values.has(name)) name += '_';
    if (used & bit) bits.set(bit, names.get(bit) ?? name);
  }
  // In a signed base, the top bit is the lowest number.
  if (base.min < 0n && names.has(base.min)) bits.set(base.min, names.get(base.min)!);
  return bits;
}
