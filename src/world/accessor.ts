/**
 * The objects that `entity.get` returns. Their fields are own, enumerable accessors, so they spread, compare and
 * stringify like plain data. The accessor functions are shared, which keeps each object small and of one shape.
 *
 * V8 inlines only so much into a game's loop, and these functions last. One that is left out is a call that boxes its
 * number. So those of numbers work on the column's array themselves, and all else is kept out of line.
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

function gone(column: Column): never {
  throw column.gone();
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
        const column = this.#column;
        const row = this.#row;
        return row < 0 ? gone(column) : column.data[row * width + axis];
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

export interface ComponentAccessor {
  /**
   * Hidden from spreading, and no field can have this name. It is not private, because V8 looks a private field up the
   * slow way once a function has met five shapes, and a game has more components than that.
   */
  readonly '~place': Place;
}

/** Where an accessor's values are. */
class Place {
  readonly #columns: readonly Column[];
  #row: number;
  /** Its vectors in order. The first two are not in a list, which would be two more cache misses. */
  #first: VectorAccessor | undefined;
  #second: VectorAccessor | undefined;
  #rest: VectorAccessor[] | undefined;

  constructor(columns: readonly Column[], row: number) {
    this.#columns = columns;
    this.#row = row;
    for (let i = 0; i < columns.length; i++) {
      const { type } = columns[i];
      if (!(type instanceof VectorType)) continue;
      const vector = makeVector(columns[i], type, row);
      if (!this.#first) this.#first = vector;
      else if (!this.#second) this.#second = vector;
      else (this.#rest ??= []).push(vector);
    }
  }

  static retire(place: Place): void {
    place.#row = -1;
    if (place.#first) VectorAccessor.retire(place.#first);
    if (place.#second) VectorAccessor.retire(place.#second);
    place.#rest?.forEach(VectorAccessor.retire);
    place.#first = place.#second = place.#rest = undefined;
  }

  /** @param nth How many vectors come before this field. */
  static getter(index: number, type: ValueType, nth: number): (this: ComponentAccessor) => unknown {
    if (type instanceof NumberType) {
      return function () {
        const place = this['~place'];
        const column = place.#columns[index] as NumberColumn;
        const row = place.#row;
        return row < 0 ? gone(column) : column.data[row];
      };
    }
    if (!(type instanceof VectorType)) {
      return function () {
        const place = this['~place'];
        return place.#columns[index].get(place.#row);
      };
    }
    const fail = (accessor: ComponentAccessor): never => gone(accessor['~place'].#columns[index]);
    if (nth === 0) {
      return function () {
        return this['~place'].#first ?? fail(this);
      };
    }
    if (nth === 1) {
      return function () {
        return this['~place'].#second ?? fail(this);
      };
    }
    return function () {
      return this['~place'].#rest?.[nth - 2] ?? fail(this);
    };
  }

  static setter(index: number, type: ValueType): (this: ComponentAccessor, value: unknown) => void {
    if (type instanceof VectorType) {
      return function (value) {
        const place = this['~place'];
        place.#columns[index].set(place.#row, value);
      };
    }
    if (!(type instanceof NumberType) || type.kind !== 'float') {
      return function (value) {
        const place = this['~place'];
        assign.call(place.#columns[index], place.#row, value);
      };
    }
    return function (value) {
      const place = this['~place'];
      const column = place.#columns[index] as NumberColumn;
      const row = place.#row;
      if (typeof value === 'number' && value >= column.min && value <= column.max && column.gate[row] & OPEN) {
        column.data[row] = value;
        return;
      }
      put.call(column, row, 0, value);
    };
  }
}

function shapeOf({ fields }: ComponentDef): Shape<new () => object> {
  const descriptors = fields.map(({ type }, index) => ({
    enumerable: true,
    get: Place.getter(index, type, fields.slice(0, index).filter((field) => field.type instanceof VectorType).length),
    set: Place.setter(index, type),
  }));
  return { Maker: disguised(class {}), names: fields.map(({ name }) => name), descriptors };
}

/** Shapes hold no state of any world. Sharing them lets one line of a game's code stay fast for every room. */
const componentShapes = new WeakMap<ComponentDef, Shape<new () => object>>();
const vectorShapes: Partial<Record<VectorKind, Shape<typeof VectorAccessor>>> = {};

function makeVector(column: Column, { kind }: VectorType, row: number): VectorAccessor {
  const shape = (vectorShapes[kind] ??= VectorAccessor.shape(kind));
  return finish(new shape.Maker(column as NumberColumn, row), shape);
}

export function makeAccessor(component: ComponentDef, columns: readonly Column[], row: number): ComponentAccessor {
  let shape = componentShapes.get(component);
  if (!shape) componentShapes.set(component, (shape = shapeOf(component)));
  const accessor = Object.defineProperty(new shape.Maker(), '~place', { value: new Place(columns, row) });
  return finish(accessor as ComponentAccessor, shape);
}

/** From now on it throws, so that it can never show the next entity in its row. */
export function retireAccessor(accessor: ComponentAccessor): void {
  Place.retire(accessor['~place']);
}
