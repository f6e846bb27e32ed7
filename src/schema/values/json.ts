/** Any JSON value, kept frozen beside its text and sent whole. */
import type { BitSink } from '../../bits/sink.js';
import type { BitSource } from '../../bits/source.js';
import { isRecord } from '../../checks.js';
import { malformed } from '../../errors.js';
import { MAX_DEPTH } from '../../limits.js';
import { isPlain } from './plain.js';
import { checkTextSize } from './scalars.js';
import { type Raw, Rejection, under, ValueType, wrongType } from './type.js';

interface Document {
  readonly text: string;
  readonly value: unknown;
}

/** Accessors and live vectors pass for plain objects. */
function isData(value: unknown): value is Record<string, unknown> {
  return isPlain(value) || (isRecord(value) && value.constructor === Object);
}

/** Refuses what `JSON.stringify` would quietly change, such as NaN, a Map or a Date. */
function check(value: unknown, depth: number, freeze: boolean): void {
  if (value === null || typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return;
  if (!Array.isArray(value) && !isData(value)) throw wrongType('JSON data', value);
  if (depth >= MAX_DEPTH) {
    throw new Rejection('LIMIT_EXCEEDED', `nests deeper than ${MAX_DEPTH} levels, or contains itself. Flatten it`);
  }
  for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (member === undefined && typeof key === 'string') continue;
    try {
      check(member, depth + 1, freeze);
    } catch (error) {
      throw depth < 4 ? under(error, `.${key}`) : error;
    }
  }
  if (freeze) Object.freeze(value);
}

export class JsonType extends ValueType {
  readonly signature: string;
  override initial: Raw = { text: 'null', value: null };

  constructor(readonly max: number) {
    super();
    this.signature = `json(${max})`;
  }

  accept(value: unknown): Raw {
    check(value, 0, false);
    return this.parse(JSON.stringify(value));
  }

  private parse(text: string): Document {
    checkTextSize(text, this.max);
    let value: unknown;
    try {
      value = JSON.parse(text);
    } catch {
      throw malformed('a JSON field does not hold JSON');
    }
    check(value, 0, true);
    return { text, value };
  }

  override copy(raw: Raw): unknown {
    return (raw as Document).value;
  }

  override same(a: Raw, b: Raw): boolean {
    return (a as Document).text === (b as Document).text;
  }

  write(out: BitSink, raw: Raw): void {
    out.putText((raw as Document).text);
  }

  read(input: BitSource): Raw {
    return this.parse(input.getText());
  }
}
