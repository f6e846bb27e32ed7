/** Turns the options of each `t` function into a value type, or says what is wrong with them. */
import { isRecord } from '../checks.js';
import { show } from '../errors.js';
import { MAX_BYTES, MAX_ELEMENTS } from '../limits.js';
import { Euler } from '../math/euler.js';
import { ONE } from '../math/fp-round.js';
import { Step } from '../math/step.js';
import { buildMembers, buildType, isReserved, type Options } from './field.js';
import { BitReader, type BitSerializer, type BitWriter, serializerOver } from './streams.js';
import { CustomType, type ValueCodec } from './values/custom.js';
import { KeyedType } from './values/keyed.js';
import { type NumberSpec, NumberType } from './values/number.js';
import { RefType } from './values/refs.js';
import { BoolType, EnumType } from './values/scalars.js';
import { type Member, StructType } from './values/struct.js';
import { badOption, under, type ValueType } from './values/type.js';
import { type VectorKind, VectorType } from './values/vector.js';

const MAX_ANGLE_STEPS = 2 ** 24;

function option<T>(options: Options, key: string, wanted: string, valid: (value: unknown) => boolean): T | undefined {
  const value = options[key];
  if (value === undefined || valid(value)) return value as T | undefined;
  throw badOption(`needs ${wanted} for ${key}, but got ${show(value)}`);
}

function flag(options: Options, key: string): boolean {
  return option<boolean>(options, key, 'true or false', (value) => typeof value === 'boolean') ?? false;
}

export function count(options: Options, key: string, min: number, max: number): number | undefined {
  const valid = (value: unknown): boolean => Number.isInteger(value) && Number(value) >= min && Number(value) <= max;
  return option(options, key, `a whole number from ${min} to ${max}`, valid);
}

export function maxBytes(options: Options): number {
  return count(options, 'max', 1, 2 ** 26) ?? MAX_BYTES;
}

export function maxElements(options: Options): number {
  return count(options, 'max', 1, 2 ** 23) ?? MAX_ELEMENTS;
}

function stepOf(options: Options): Step | undefined {
  const valid = (value: unknown): boolean => typeof value === 'number' && value >= 1e-12 && value <= 1e12;
  const size = option<number>(options, 'step', 'a number above 0, such as 0.01,', valid);
  return size === undefined ? undefined : new Step(size);
}

function numberSpec(kind: NumberSpec['kind'], options: Options): NumberSpec {
  const [wanted, valid] =
    kind === 'int'
      ? [
          'a whole number',
          (value: unknown): boolean => Number.isInteger(value) || Math.abs(value as number) === Infinity,
        ]
      : ['a number', (value: unknown): boolean => typeof value === 'number' && !Number.isNaN(value)];
  return {
    kind,
    min: option(options, 'min', wanted, valid),
    max: option(options, 'max', wanted, valid),
    clamp: flag(options, 'clamp'),
    step: kind === 'fixed' ? new Step(1 / ONE) : stepOf(options),
  };
}

export function numberType(kind: NumberSpec['kind'], options: Options): ValueType {
  // A default out of range is a mistake even where assignments are clamped.
  const spec = numberSpec(kind, options);
  if (typeof options.default === 'number' && spec.clamp) {
    try {
      new NumberType({ ...spec, clamp: false }).accept(options.default);
    } catch {
      throw badOption(`has the default ${options.default}, which it cannot hold. Pick one from min to max`);
    }
  }
  return new NumberType(spec);
}

export function angleType(options: Options): ValueType {
  const steps = count(options, 'steps', 2, MAX_ANGLE_STEPS);
  return new NumberType({
    kind: 'float',
    isAngle: true,
    step: steps ? new Step((2 * Math.PI) / steps, steps) : undefined,
  });
}

export function vectorType(kind: VectorKind, options: Options): ValueType {
  if (kind === 'color') return new VectorType(kind, { kind: 'float', min: 0, max: 1, step: new Step(1 / 255) });
  const fixed = flag(options, 'fixed');
  if (fixed && options.step !== undefined) throw badOption('has both fixed and step. Keep one');
  return new VectorType(kind, numberSpec(fixed ? 'fixed' : 'float', options));
}

export function quatType(options: Options): ValueType {
  const steps = count(options, 'steps', 4, MAX_ANGLE_STEPS);
  if (!steps) return vectorType('quat', options);
  if (flag(options, 'fixed')) throw badOption('has both fixed and steps. Keep one');
  if (options.step !== undefined) throw badOption('has both step and steps. Keep one');
  // Where it cannot move as angles, each part is rounded finely enough to be as good.
  return new VectorType('quat', { kind: 'float', step: new Step(1 / steps) }, new Euler(steps));
}

export function elementType(field: unknown, depth: number, step = '[]'): ValueType {
  try {
    const type = buildType(field, depth + 1);
    if (type.excluded)
      throw badOption('cannot take the option excludeFromPrototype. Move it to the field that holds it');
    return type;
  } catch (error) {
    throw under(error, step);
  }
}

export function membersOf(fields: unknown, depth: number): Member[] {
  const members = buildMembers(fields, depth + 1);
  if (members.length === 0) throw badOption('has no members. Give it at least one');
  return members;
}

export function flagsType(names: unknown): ValueType {
  new EnumType(names);
  const members = (names as unknown[]).map((name) => {
    if (typeof name !== 'string' || isReserved(name)) throw badOption(`cannot have the flag ${show(name)}. Rename it`);
    const type = new BoolType();
    type.omittable = true;
    return { name, type };
  });
  return new StructType(members, 'flags');
}

export function keyedType(key: unknown, value: ValueType | undefined, options: Options, depth: number): ValueType {
  const type = elementType(key, depth, ' (its key)');
  if (!type.keyable) {
    throw badOption('needs keys that compare exactly. Use t.string, t.int, t.enum, t.bool, t.ref or t.prefabRef');
  }
  return new KeyedType(type, value, maxElements(options));
}

export function targetOf(target: unknown): (() => unknown) | undefined {
  if (target === undefined || typeof target === 'function') return target as (() => unknown) | undefined;
  throw badOption('needs its component inside a function, as in t.ref(() => Health)');
}

export function refType(target: unknown, options: Options): ValueType {
  return new RefType({ target: targetOf(target), wait: flag(options, 'wait'), pull: flag(options, 'pull') });
}

export function customType(codec: unknown, options: Options): ValueType {
  if (isRecord(codec) && typeof codec.serialize === 'function') {
    const serialize = codec.serialize.bind(codec) as (serializer: BitSerializer, value: unknown) => unknown;
    const run = (stream: BitWriter | BitReader, value?: unknown): unknown => {
      const result = serialize(serializerOver(stream), value);
      if (result === undefined && stream instanceof BitReader) throw new Error('serialize must return the value');
      return result;
    };
    return new CustomType({ write: run, read: run }, maxBytes(options));
  }
  if (!isRecord(codec) || typeof codec.write !== 'function' || typeof codec.read !== 'function') {
    throw badOption('needs a codec: { write(writer, value), read(reader) } or { serialize(serializer, value) }');
  }
  return new CustomType(codec as unknown as ValueCodec, maxBytes(options));
}
