/** Integers, floats, angles and fixed-point numbers. */
import { bitsFor } from '../../bits/codes.js';
import type { BitSink } from '../../bits/sink.js';
import type { BitSource } from '../../bits/source.js';
import { nearestFP } from '../../math/fp-round.js';
import { MAX_STEPS, type Step } from '../../math/step.js';
import { badOption, type Raw, Rejection, ValueType, wrongType } from './type.js';

export interface NumberSpec {
  readonly kind: 'int' | 'float' | 'fixed';
  readonly min?: number;
  readonly max?: number;
  readonly clamp?: boolean;
  readonly step?: Step;
  /** A moment on the world's clock, which a restore moves with the clock. */
  readonly isDeadline?: boolean;
  /** Values between two of its own mean nothing, so it is drawn as it is. */
  readonly discrete?: boolean;
  readonly isAngle?: boolean;
}

const LARGEST = { int: Number.MAX_SAFE_INTEGER, float: Number.MAX_VALUE, fixed: Number.MAX_VALUE };

export class NumberType extends ValueType {
  readonly signature: string;
  readonly kind: NumberSpec['kind'];
  readonly min: number;
  readonly max: number;
  readonly clamp: boolean;
  readonly isDeadline: boolean;
  readonly discrete: boolean;
  readonly isAngle: boolean;
  readonly step: Step | undefined;
  /** The lowest count of steps, the highest, and the bits between them if that is few enough to send plainly. */
  private readonly low: number;
  private readonly high: number;
  private readonly bits: number;

  constructor({
    kind,
    min,
    max,
    clamp = false,
    isDeadline = false,
    step,
    discrete = kind === 'int',
    isAngle = false,
  }: NumberSpec) {
    super();
    const largest = step ? Math.min(MAX_STEPS * step.size, Number.MAX_VALUE) : LARGEST[kind];
    this.kind = kind;
    this.min = Math.max(min ?? -largest, -largest);
    this.max = Math.min(max ?? largest, largest);
    if (this.min > this.max) throw badOption(`has min ${min} above max ${max ?? largest}. Swap or widen them`);
    if (kind === 'fixed' && step) {
      this.min = step.value(Math.ceil(this.min * step.scale));
      this.max = step.value(Math.floor(this.max * step.scale));
      if (this.min > this.max) throw badOption('has no multiple of 1/65,536 from its min to its max. Widen them');
    }
    this.clamp = clamp;
    this.isDeadline = isDeadline;
    this.discrete = discrete;
    this.isAngle = isAngle;
    this.step = step;
    this.low = step ? step.count(this.min) : this.min;
    this.high = step ? step.count(this.max) : this.max;
    const span = this.high - this.low;
    this.bits = (step || kind === 'int') && span < 2 ** 31 ? Math.max(1, bitsFor(span + 1)) : 0;
    this.signature = `${kind}(${this.min},${this.max},${step?.size ?? 0},${step?.turn ?? 0})`;
    this.initial = this.within(0);
    this.keyable = !step || kind === 'fixed';
  }

  within(value: number): number {
    return value < this.min ? this.min : value > this.max ? this.max : value;
  }

  accept(value: unknown): number {
    if (typeof value !== 'number' || Number.isNaN(value)) throw wrongType('a number', value);
    if (this.kind === 'int' && Math.floor(value) !== value) {
      throw new Rejection('BAD_VALUE', `must be a whole number, but got ${value}. Round it, or use t.float`);
    }
    const kept = this.clamp ? this.within(value) : this.check(value);
    if (this.kind === 'float') return kept;
    return this.kind === 'fixed' ? nearestFP(kept) : kept + 0;
  }

  private check(value: number): number {
    if (value >= this.min && value <= this.max) return value;
    if (!Number.isFinite(value)) throw new Rejection('OUT_OF_RANGE', `must be finite, but got ${value}`);
    const fix = 'Keep it in range, or declare the field with a wider range or clamp: true';
    throw new Rejection('OUT_OF_RANGE', `must be from ${this.min} to ${this.max}, but got ${value}. ${fix}`);
  }

  write(out: BitSink, raw: Raw): void {
    const value = this.step ? this.step.count(raw as number) : (raw as number);
    if (this.bits > 0) out.putLong(value - this.low, this.bits);
    else if (this.step || this.kind === 'int') out.putSignedWide(value);
    else if (out.flag(Object.is(value | 0, value))) out.putSignedWide(value);
    else if (out.flag(Math.fround(value) === value)) out.putFloat32(value);
    else out.putFloat64(value);
  }

  read(input: BitSource): number {
    if (!this.step && this.kind === 'float') {
      return this.check(input.flag() ? input.getSignedWide() : input.flag() ? input.getFloat32() : input.getFloat64());
    }
    const count = this.bits > 0 ? this.low + input.getLong(this.bits) : input.getSignedWide();
    if (!this.step) return this.check(count);
    const value = this.step.value(count);
    // The nearest step to a bound may lie just outside it.
    return count >= this.low && count <= this.high ? this.within(value) : this.check(value);
  }
}
