/** Vectors, quaternions and colours. Inside another type they are structs; as a field they are a typed column. */
import type { Euler } from '../../math/euler.js';
import { type NumberSpec, NumberType } from './number.js';
import { type Member, type StructCell, StructType } from './struct.js';
import type { Raw } from './type.js';

export type VectorKind = 'vec2' | 'vec3' | 'quat' | 'color';

export const AXES: Record<VectorKind, readonly string[]> = {
  vec2: ['x', 'y'],
  vec3: ['x', 'y', 'z'],
  quat: ['x', 'y', 'z', 'w'],
  color: ['r', 'g', 'b', 'a'],
};

function membersOf(kind: VectorKind, spec: NumberSpec): Member[] {
  return AXES[kind].map((name, axis) => {
    const type = new NumberType(spec);
    // No rotation, and opaque white.
    if (axis === 3 || kind === 'color') type.initial = 1;
    type.omittable = name === 'a';
    return { name, type };
  });
}

export class VectorType extends StructType {
  readonly element: NumberType;
  protected override lenient = true;

  /** @param euler For a quaternion that moves as three angles. */
  constructor(
    readonly kind: VectorKind,
    spec: NumberSpec,
    readonly euler?: Euler,
  ) {
    super(membersOf(kind, spec), `${kind}(${euler?.steps ?? 0})`);
    this.element = this.members[0].type as NumberType;
  }
}

/** The numbers of a stored number or vector. */
export function numbersOf(raw: Raw): readonly number[] {
  return typeof raw === 'number' ? [raw] : ((raw as StructCell).values as number[]);
}
