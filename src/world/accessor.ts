/**
 * The objects that `entity.get` returns. Their fields are own, enumerable accessors, so they spread, compare and
 * stringify like plain data. The accessor functions are shared, which keeps each object small and of one shape.
 *
 * V8 inlines only so much into a game's loop, and setters last. One that is left out is a call that boxes its number. So
 * the setters of floats hold the hot part of `NumberColumn.put` themselves, and all else is kept out of line.
 */
import type { ComponentDef } from '../schema/component.js';
import { NumberType } from '../schema/values/number.js';
import { INSPECT } from '../schema/values/plain.js';
import type { ValueType } from '../schema/values/type.js';
import { AXES, type VectorKind, VectorType } from '../schema/values/vector.js';
import type { Column } from './column.js';
import { MOVED, REPLACED, STEADY } from './flags.js';
import type { NumberColumn } from './number-column.js';
import { assign, put } from './out-of-line.js';

/** The bits that open a gate, whichever kind it is. */
const OPEN = MOVED | STEADY | REPLACED;

interface Shape<Maker> {
  readonly Maker: Maker;
  readonly names: readonly string[];
  readonly descriptors: readonly PropertyDescriptor[];
}

function finish<T extends object>(target: T, { names, descriptors }: Shape<unknown>): T {
  for (let i = 0; i < names.length; i++) Object.defineProperty(target, names[i], descriptors[i]);
  // A misspelt field then fails instead of becoming a property that is never sent.
  return Object.preventExtensions(target);
}

/** Each shape needs a class of its own, or shapes that share a field name would fall back to dictionaries. */
function disguised<T extends { prototype: object }>(Maker: T): T {
  Object.defineProperties(Maker.prototype, {
    constructor: { value: Object },
    [INSPECT]: {
      value(this: object) {
        try {
          return { ...this };
        } catch {
          return '[gone]';
        }
      },
    },
  });
  return Maker;
}

class VectorAccessor {
  readonly #column: NumberColumn;
  #row: number;

  constructor(column: NumberColumn, row: number) {
    this.#column = column;
    this.#row = row;
  }

  static retire(vector: VectorAccessor): void {
    vector.#row = -1;
  }

  static #part(axis: number, width: number): PropertyDescriptor {
    return {
      enumerable: true,
      get(this: VectorAccessor): number {
        return this.#column.at(this.#row, axis);
      },
      set(this: VectorAccessor, value: number): void {
        const column = this.#column;
        const row = this.#row;
        if (typeof value === 'number' && value >= column.min && value <= column.max && column.gate[row] & OPEN) {
          column.data[row * width + axis] = value;
          return;
        }
        put.call(column, row, axis, value);
      },
    };
  }

  static shape(kind: VectorKind): Shape<typeof VectorAccessor> {
    const descriptors = AXES[kind].map((_, axis, { length }) => VectorAccessor.#part(axis, length));
    return { Maker: disguised(class extends VectorAccessor {}), names: AXES[kind], descriptors };
  }
}

export class ComponentAccessor {
  readonly #columns: readonly Column[];
  /** Its vectors in order. The first two are not in a list, which would be two more cache misses. */
  #first: VectorAccessor | undefined;
  #second: VectorAccessor | undefined;
  #rest: readonly VectorAccessor[] | undefined;
  #row: number;

  constructor(columns: readonly Column[], vectors: readonly VectorAccessor[], row: number) {
    this.#columns = columns;
    this.#first = vectors.at(0);
    this.#second = vectors.at(1);
    this.#rest = vectors.length > 2 ? vectors.slice(2) : undefined;
    this.#row = row;
  }

  /** From now on it throws, so that it can never show the next entity in its row. */
  static retire(accessor: ComponentAccessor): void {
    accessor.#row = -1;
    if (accessor.#first) VectorAccessor.retire(accessor.#first);
    if (accessor.#second) VectorAccessor.retire(accessor.#second);
    accessor.#rest?.forEach(VectorAccessor.retire);
    accessor.#first = accessor.#second = accessor.#rest = undefined;
  }

  /** @param nth How many vectors come before this one. */
  static #vectorGetter(index: number, nth: number): () => unknown {
    const gone = (accessor: ComponentAccessor): never => {
      throw accessor.#columns[index].gone();
    };
    if (nth === 0) {
      return function (this: ComponentAccessor) {
        return this.#first ?? gone(this);
      };
    }
    if (nth === 1) {
      return function (this: ComponentAccessor) {
        return this.#second ?? gone(this);
      };
    }
    return function (this: ComponentAccessor) {
      return this.#rest?.[nth - 2] ?? gone(this);
    };
  }

  static #setter(index: number, type: ValueType): (value: unknown) => void {
    if (type instanceof VectorType) {
      return function (this: ComponentAccessor, value) {
        this.#columns[index].set(this.#row, value);
      };
    }
    if (!(type instanceof NumberType) || type.kind !== 'float') {
      return function (this: ComponentAccessor, value) {
        assign.call(this.#columns[index], this.#row, value);
      };
    }
    return function (this: ComponentAccessor, value) {
      const column = this.#columns[index] as NumberColumn;
      const row = this.#row;
      if (typeof value === 'number' && value >= column.min && value <= column.max && column.gate[row] & OPEN) {
        column.data[row] = value;
        return;
      }
      put.call(column, row, 0, value);
    };
  }

  static shape({ fields }: ComponentDef): Shape<typeof ComponentAccessor> {
    const descriptors = fields.map(({ type }, index) => ({
      enumerable: true,
      get:
        type instanceof VectorType
          ? ComponentAccessor.#vectorGetter(
              index,
              fields.slice(0, index).filter((field) => field.type instanceof VectorType).length,
            )
          : function (this: ComponentAccessor): unknown {
              return this.#columns[index].get(this.#row);
            },
      set: ComponentAccessor.#setter(index, type),
    }));
    return { Maker: disguised(class extends ComponentAccessor {}), names: fields.map(({ name }) => name), descriptors };
  }
}

/** Shapes hold no state of any world. Sharing them lets one line of a game's code stay fast for every room. */
const componentShapes = new WeakMap<ComponentDef, Shape<typeof ComponentAccessor>>();
const vectorShapes: Partial<Record<VectorKind, Shape<typeof VectorAccessor>>> = {};

function makeVector(column: Column, { kind }: VectorType, row: number): VectorAccessor {
  const shape = (vectorShapes[kind] ??= VectorAccessor.shape(kind));
  return finish(new shape.Maker(column as NumberColumn, row), shape);
}

export function makeAccessor(component: ComponentDef, columns: readonly Column[], row: number): ComponentAccessor {
  let shape = componentShapes.get(component);
  if (!shape) componentShapes.set(component, (shape = ComponentAccessor.shape(component)));
  const vectors: VectorAccessor[] = [];
  for (const column of columns)
    if (column.type instanceof VectorType) vectors.push(makeVector(column, column.type, row));
  return finish(new shape.Maker(columns, vectors, row), shape);
}
