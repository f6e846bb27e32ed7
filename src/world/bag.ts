/** A list that is filled and emptied every tick. An array would give its memory back each time it was emptied. */

const KEPT = 1024;
/** Up to this many items are sorted by insertion. */
const FEW = 64;

const NO_OBJECTS: readonly unknown[] = /* @__PURE__ */ [{}].slice(1);

/**
 * An empty array for objects. `[]` starts as an array of integers, and changes its shape with the first object. Each
 * new feed, client or room would then throw out the compiled code that uses it, and leave that slower for good.
 */
export function objects<T>(): T[] {
  return NO_OBJECTS.slice() as T[];
}

export class Bag<T> {
  items = objects<T>();
  size = 0;

  push(item: T): void {
    this.items[this.size++] = item;
  }

  toArray(): T[] {
    return this.items.slice(0, this.size);
  }

  /** It is stable, and allocates nothing for a few items, which an array's own sort does. */
  sort(compare: (a: T, b: T) => number): void {
    const { items, size } = this;
    if (size > FEW) return void (this.items = this.toArray().sort(compare));
    for (let i = 1; i < size; i++) {
      const item = items[i];
      let at = i;
      for (; at > 0 && compare(items[at - 1], item) > 0; at--) items[at] = items[at - 1];
      items[at] = item;
    }
  }

  clear(): void {
    const { items, size } = this;
    this.size = 0;
    if (items.length > KEPT && 8 * size < items.length) this.items = objects();
    else if (size > 0 && typeof items[0] === 'object') for (let i = 0; i < size; i++) items[i] = undefined as T;
  }
}

/** A longer copy of a typed array. */
export function grown<T extends Uint8Array | Int32Array | Float64Array>(array: T, length: number): T {
  const copy = new (array.constructor as new (length: number) => T)(length);
  copy.set(array);
  return copy;
}

/** A longer copy of an array, with no room to spare. */
export function lengthened<T>(array: readonly (T | undefined)[], length: number): (T | undefined)[] {
  return array.concat(new Array<undefined>(length - array.length).fill(undefined));
}
