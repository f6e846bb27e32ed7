/**
 * Plain data as tagged bytes, so that reading a save needs no definitions. Each text, and each list of an object's keys,
 * is spelt out once and numbered from then on. It shares no code with the wire, which is free to change.
 */
import { ReplicationError } from '../../errors.js';
import { MAX_DEPTH, MAX_SAVE_BYTES } from '../../limits.js';
import { badSave } from './envelope.js';

const [
  NULL,
  FALSE,
  TRUE,
  WHOLE,
  NEGATIVE,
  FLOAT32,
  FLOAT64,
  NEW_TEXT,
  TEXT,
  BYTES,
  LIST,
  SET,
  MAP,
  NEW_OBJECT,
  OBJECT,
] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14];
/** Tags from here on are the numbers 0 to 223 themselves. */
const SMALL = 32;
/** JSON can nest inside the deepest type, which is inside an entity. */
const MAX_NESTING = 2 * MAX_DEPTH + 16;

/** Long text is joined from pieces, since a call takes only so many arguments. */
const TEXT_PIECE = 4096;

/** A tree of lists of keys. */
interface Shape {
  number: number;
  readonly next: Map<string, Shape>;
}

class Writer {
  bytes = new Uint8Array(256);
  at = 0;
  private view = new DataView(this.bytes.buffer);
  private readonly texts = new Map<string, number>();
  private readonly shapes: Shape = { number: -1, next: new Map() };
  private shapeCount = 0;

  private reserve(size: number): void {
    if (this.at + size <= this.bytes.length) return;
    if (this.at + size > MAX_SAVE_BYTES) {
      const fix = 'Mark large fields persist: false, or save hierarchies apart';
      throw new ReplicationError('LIMIT_EXCEEDED', `A save holds at most ${MAX_SAVE_BYTES} bytes. ${fix}.`);
    }
    const bytes = new Uint8Array(Math.min(2 * (this.at + size), MAX_SAVE_BYTES));
    bytes.set(this.bytes);
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer);
  }

  private count(value: number): void {
    this.reserve(8);
    for (; value > 127; value = Math.floor(value / 128)) this.bytes[this.at++] = (value & 127) | 128;
    this.bytes[this.at++] = value;
  }

  private tag(tag: number, count?: number): void {
    this.reserve(9);
    this.bytes[this.at++] = tag;
    if (count !== undefined) this.count(count);
  }

  value(value: unknown): void {
    if (typeof value === 'number') this.number(value);
    else if (typeof value === 'string') this.text(value);
    else if (typeof value !== 'object' || value === null)
      this.tag(value === true ? TRUE : value === false ? FALSE : NULL);
    else if (Array.isArray(value)) this.each(LIST, value.length, value);
    else if (value instanceof Set) this.each(SET, value.size, value);
    else if (value instanceof Map) this.each(MAP, value.size, [...value].flat());
    else if (value instanceof Uint8Array) {
      this.tag(BYTES, value.length);
      this.reserve(value.length);
      this.bytes.set(value, this.at);
      this.at += value.length;
    } else this.object(value as Record<string, unknown>);
  }

  private each(tag: number, count: number, values: Iterable<unknown>): void {
    this.tag(tag, count);
    for (const value of values) this.value(value);
  }

  private number(value: number): void {
    if (Number.isSafeInteger(value) && !Object.is(value, -0)) {
      if (value >= 0 && value < 256 - SMALL) return this.tag(SMALL + value);
      return this.tag(value < 0 ? NEGATIVE : WHOLE, Math.abs(value));
    }
    const isShort = Math.fround(value) === value;
    this.tag(isShort ? FLOAT32 : FLOAT64);
    if (isShort) this.view.setFloat32(this.at, value, true);
    else this.view.setFloat64(this.at, value, true);
    this.at += isShort ? 4 : 8;
  }

  /** Code units rather than UTF-8, so that even half a surrogate pair comes back as it was. */
  private text(text: string): void {
    const number = this.texts.get(text);
    if (number !== undefined) return this.tag(TEXT, number);
    this.texts.set(text, this.texts.size);
    this.tag(NEW_TEXT, text.length);
    for (let i = 0; i < text.length; i++) this.count(text.charCodeAt(i));
  }

  private object(object: Record<string, unknown>): void {
    const keys = Object.keys(object);
    let shape = this.shapes;
    for (const key of keys) {
      let next = shape.next.get(key);
      if (!next) shape.next.set(key, (next = { number: -1, next: new Map() }));
      shape = next;
    }
    if (shape.number >= 0) this.tag(OBJECT, shape.number);
    else {
      shape.number = this.shapeCount++;
      this.each(NEW_OBJECT, keys.length, keys);
    }
    for (const key of keys) this.value(object[key]);
  }
}

function unreadable(what: string): never {
  throw badSave(`does not parse: ${what}`);
}

class Reader {
  private at = 0;
  private readonly view: DataView;
  private readonly texts: string[] = [];
  private readonly shapes: (readonly string[])[] = [];

  constructor(private readonly bytes: Uint8Array) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** @returns Where they begin. */
  private take(size: number): number {
    if (size > this.bytes.length - this.at) unreadable('it ends early');
    return (this.at += size) - size;
  }

  private count(): number {
    for (let value = 0, scale = 1; scale < 2 ** 53; scale *= 128) {
      const byte = this.bytes[this.take(1)];
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    return unreadable('a number is too long');
  }

  /** Each takes a byte or more, so a few bytes cannot ask for a lot of memory. */
  private several<T>(read: () => T): T[] {
    const items: T[] = [];
    for (let left = this.count(); left > 0; left--) items.push(read());
    return items;
  }

  value(depth: number): unknown {
    const tag = this.bytes[this.take(1)];
    if (tag >= SMALL) return tag - SMALL;
    switch (tag) {
      case NULL:
        return null;
      case FALSE:
      case TRUE:
        return tag === TRUE;
      case WHOLE:
        return this.count();
      case NEGATIVE:
        return -this.count();
      case FLOAT32:
        return this.view.getFloat32(this.take(4), true);
      case FLOAT64:
        return this.view.getFloat64(this.take(8), true);
      case NEW_TEXT:
        return this.newText();
      case TEXT:
        return this.texts[this.count()] ?? unreadable('it repeats a text that it has not given');
      case BYTES:
        return new Uint8Array(this.bytes.subarray(this.take(this.count()), this.at));
    }
    if (depth >= MAX_NESTING) unreadable('it nests too deeply');
    return tag === OBJECT || tag === NEW_OBJECT ? this.object(tag, depth + 1) : this.collection(tag, depth + 1);
  }

  private newText(): string {
    const units = this.several(() => this.count());
    let text = '';
    for (let at = 0; at < units.length; at += TEXT_PIECE)
      text += String.fromCharCode(...units.slice(at, at + TEXT_PIECE));
    this.texts.push(text);
    return text;
  }

  private collection(tag: number, depth: number): unknown {
    const read = (): unknown => this.value(depth);
    if (tag === LIST) return this.several(read);
    if (tag === SET) return new Set(this.several(read));
    if (tag === MAP) return new Map(this.several(() => [read(), read()] as const));
    return unreadable(`it has the unknown tag ${tag}`);
  }

  private object(tag: number, depth: number): unknown {
    if (tag === NEW_OBJECT) {
      const keys = this.several(() => this.value(depth));
      if (!keys.every((key) => typeof key === 'string')) unreadable('a key is no text');
      this.shapes.push(keys);
    }
    const keys = this.shapes[tag === OBJECT ? this.count() : this.shapes.length - 1];
    if (!keys) unreadable('it repeats a list of keys that it has not given');
    const object: Record<string, unknown> = {};
    for (let i = 0; i < keys.length; i++) setOwn(object, keys[i], this.value(depth));
    return object;
  }

  finish(): void {
    if (this.at < this.bytes.length) unreadable('it goes on past its end');
  }
}

/** An assignment that also works for a key named `__proto__`. */
export function setOwn<T>(object: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

export function encode(value: unknown): Uint8Array {
  const writer = new Writer();
  writer.value(value);
  return writer.bytes.subarray(0, writer.at);
}

export function decode(bytes: Uint8Array): unknown {
  const reader = new Reader(bytes);
  const value = reader.value(0);
  reader.finish();
  return value;
}
