/** The read-only objects that `entity.drawn` returns. As with accessors, those of one component share their functions. */
import { ReplicationError } from '../errors.js';
import { INSPECT } from '../schema/values/plain.js';
import type { Picture } from './picture.js';
import type { SmoothField } from './smoothing.js';

function refuse(): never {
  throw new ReplicationError('READ_ONLY', 'Drawn values cannot be assigned. Change what entity.get() returns.');
}

function numberOf(picture: Picture, { column, at }: SmoothField, axis: number): number {
  const values = picture.current();
  // What goes on past its newest frame may leave its range.
  return picture.isOwn(column) ? column.at(picture.entity.row, axis) : column.element.within(values[at + axis]);
}

class View {
  readonly #picture: Picture;
  readonly #vectors: readonly View[];

  constructor(picture: Picture, vectors: readonly View[], properties: PropertyDescriptorMap) {
    this.#picture = picture;
    this.#vectors = vectors;
    Object.freeze(Object.defineProperties(this, properties));
  }

  [INSPECT](): unknown {
    return this.#picture.entity.alive ? { ...this } : '[gone]';
  }

  /** @returns A function that makes the view of any picture of this one's table and component. */
  static maker({ store, smoothing }: Picture): (picture: Picture) => object {
    const property = (get: (this: View) => unknown): PropertyDescriptor => ({ enumerable: true, get, set: refuse });
    const number = (field: SmoothField, axis: number): PropertyDescriptor =>
      property(function () {
        return numberOf(this.#picture, field, axis);
      });
    const vectors: ((picture: Picture) => View)[] = [];
    const properties: PropertyDescriptorMap = {};
    for (const column of store.columns) {
      const field = smoothing.fields.find((one) => one.column === column);
      const axes = field?.column.axes;
      if (axes)
        vectors.push(View.#shape(Object.fromEntries(axes.map((name, axis) => [name, number(field, axis)])), []));
      const nth = vectors.length - 1;
      properties[column.field!.name] =
        field && !axes
          ? number(field, 0)
          : property(function () {
              if (axes) return this.#vectors[nth];
              this.#picture.entity.checkLive();
              return column.copy(this.#picture.entity.row);
            });
    }
    return View.#shape(properties, vectors);
  }

  /** Each shape needs a class of its own, or shapes that share a field name would fall back to dictionaries. */
  static #shape(properties: PropertyDescriptorMap, vectors: readonly ((picture: Picture) => View)[]) {
    const Shape = class extends View {};
    // Test matchers compare constructors before contents.
    Object.defineProperty(Shape.prototype, 'constructor', { value: Object });
    return (picture: Picture): View =>
      new Shape(
        picture,
        vectors.map((make) => make(picture)),
        properties,
      );
  }
}

export function viewMakerFor(picture: Picture): (picture: Picture) => object {
  return View.maker(picture);
}
