/** The shapes that a .qtn type can take, and the types that need no declaration. */
import type { BlockNode, EnumNode } from './syntax.js';

/** A type that is one call of a `t` function with options only. */
export interface Leaf {
  readonly kind: 'leaf';
  readonly maker: string;
  readonly options?: readonly string[];
  readonly range?: IntegerType;
  /** Its value in TypeScript. A capitalized name is one that the engine exports. */
  readonly type: string;
  readonly nullable?: boolean;
  readonly keyable?: boolean;
}

export type Shape =
  | Leaf
  | { readonly kind: 'block'; readonly node: BlockNode }
  | { readonly kind: 'enum'; readonly node: EnumNode }
  | { readonly kind: 'supplied'; readonly name: string; readonly keyable: boolean }
  | { readonly kind: 'prototypeRef'; readonly component: BlockNode }
  | { readonly kind: 'optional' | 'list' | 'set'; readonly element: Shape }
  | { readonly kind: 'array'; readonly element: Shape; readonly length: number }
  | { readonly kind: 'map'; readonly key: Shape; readonly element: Shape }
  | { readonly kind: 'struct'; readonly members: Readonly<Record<string, Shape>> };

export interface IntegerType {
  readonly name: string;
  readonly bits: number;
  readonly min: bigint;
  readonly max: bigint;
}

function integerType(name: string, bits: number, signed: boolean): IntegerType {
  const size = 2n ** BigInt(bits);
  return { name, bits, min: signed ? -size / 2n : 0n, max: (signed ? size / 2n : size) - 1n };
}

export const INTEGERS = new Map(
  [
    ...[integerType('Byte', 8, false), integerType('SByte', 8, true)],
    ...[integerType('UInt16', 16, false), integerType('Int16', 16, true)],
    ...[integerType('UInt32', 32, false), integerType('Int32', 32, true)],
    ...[integerType('UInt64', 64, false), integerType('Int64', 64, true)],
  ].map((type) => [type.name, type]),
);

/** The other spellings of a type. */
export const ALIASES = new Map(
  Object.entries({
    ...{ byte: 'Byte', sbyte: 'SByte', ushort: 'UInt16', short: 'Int16', uint: 'UInt32', int: 'Int32' },
    ...{ ulong: 'UInt64', long: 'Int64', bool: 'Boolean', QBoolean: 'Boolean', string: 'String' },
    ...{ float: 'Single', double: 'Double', entity_ref: 'EntityRef', player_ref: 'PlayerRef', button: 'Button' },
    ...{ asset_ref: 'AssetRef' },
  }),
);

export function integer(range: IntegerType): Leaf {
  // A 64-bit field holds the safe integers, which is t.int's own range.
  const bounds = range.bits < 64 ? { range } : { options: range.min === 0n ? ['min: 0'] : [] };
  return { kind: 'leaf', maker: 'int', type: 'number', keyable: true, ...bounds };
}

export function text(max?: number): Leaf {
  return { kind: 'leaf', maker: 'string', options: max ? [`max: ${max}`] : [], type: 'string', keyable: true };
}

const leaf = (maker: string, type: string, more?: Partial<Leaf>): Leaf => ({ kind: 'leaf', maker, type, ...more });
const vector = (maker: string, type: string): Leaf => leaf(maker, type, { options: ['fixed: true'] });
const struct = (members: Record<string, Shape>): Shape => ({ kind: 'struct', members });
const optional = (element: Shape): Shape => ({ kind: 'optional', element });
const reference = (maker: string, type: string): Leaf => leaf(maker, type, { nullable: true, keyable: true });

const [byte, int] = [integer(INTEGERS.get('Byte')!), integer(INTEGERS.get('Int32')!)];
const FP = leaf('fixed', 'number', { keyable: true });
const [FPVector2, FPVector3, FPQuaternion] = [vector('vec2', 'Vec2'), vector('vec3', 'Vec3'), vector('quat', 'Quat')];

export const BOOL = leaf('bool', 'boolean', { keyable: true });
export const PREFAB = reference('prefabRef', 'AnyPrefab');
export const PROTOTYPE = reference('prototypeRef', 'ComponentPrototype');
/** Any other asset goes by its name. */
export const ASSET = text();
/** Stands in for a type that is not known. */
export const UNKNOWN = optional(leaf('json', 'unknown'));
export const WORLD = leaf('', 'World');

export const BUILTINS = new Map<string, Shape>([
  ...[...INTEGERS].map(([name, range]) => [name, integer(range)] as const),
  ...Object.entries({
    FP,
    FPVector2,
    FPVector3,
    FPQuaternion,
    Boolean: BOOL,
    Button: leaf('button', 'boolean', { keyable: true }),
    Single: leaf('float', 'number', { keyable: true }),
    Double: leaf('float', 'number', { keyable: true }),
    String: text(),
    EntityRef: reference('ref', 'Entity'),
    PlayerRef: integer(INTEGERS.get('UInt64')!),
    AssetRef: ASSET,
    AssetGuid: ASSET,
    EntityPrototypeRef: PREFAB,
    ComponentPrototypeRef: PROTOTYPE,
    NullableFP: optional(FP),
    NullableFPVector2: optional(FPVector2),
    NullableFPVector3: optional(FPVector3),
    IntVector2: struct({ x: int, y: int }),
    IntVector3: struct({ x: int, y: int, z: int }),
    FPMatrix2x2: struct({ M00: FP, M01: FP, M10: FP, M11: FP }),
    Transform2D: struct({ Position: FPVector2, Rotation: FP }),
    Transform3D: struct({ Position: FPVector3, Rotation: FPQuaternion }),
    ColorRGBA: struct({ R: byte, G: byte, B: byte, A: byte }),
    LayerMask: int,
  }),
]);

/** The shapes directly inside one. */
export function partsOf(shape: Shape): readonly Shape[] {
  if (shape.kind === 'struct') return Object.values(shape.members);
  if (shape.kind === 'map') return [shape.key, shape.element];
  return 'element' in shape ? [shape.element] : [];
}
