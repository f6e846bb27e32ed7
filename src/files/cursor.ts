/** A value in a file, which knows its place and so can report what is wrong with it. */
import { isRecord } from '../checks.js';
import { show } from '../errors.js';
import type { Findings } from './findings.js';
import type { JsonDocument } from './json.js';

export class Cursor {
  constructor(
    readonly document: JsonDocument,
    readonly findings: Findings,
    /** Undefined where the file has none. */
    readonly value: unknown,
    private readonly parent?: Cursor,
    readonly key: string = '',
    /** Whether the value was made from the member's name. */
    private readonly isName = false,
  ) {}

  get isGiven(): boolean {
    return this.value !== undefined;
  }

  /** The value where it is a name or a path, which like a key is read with its accents composed. */
  get name(): unknown {
    return typeof this.value === 'string' ? this.value.normalize() : this.value;
  }

  private get path(): string[] {
    return this.parent ? [...this.parent.path, this.key] : [];
  }

  at(key: string): Cursor {
    const { value } = this;
    const has = typeof value === 'object' && value !== null && Object.hasOwn(value, key);
    return new Cursor(this.document, this.findings, has ? value[key as never] : undefined, this, key);
  }

  /** The members of an object or the elements of an array. */
  get inner(): Cursor[] {
    const { value } = this;
    return typeof value === 'object' && value !== null ? Object.keys(value).map((key) => this.at(key)) : [];
  }

  /** The name of this member, read as `value`. */
  asName(value: unknown = this.key): Cursor {
    return new Cursor(this.document, this.findings, value, this.parent, this.key, true);
  }

  fail(message: string): undefined {
    return this.findings.add(this.document.problemAt(this.path, message, this.isName ? 'name' : 'value'));
  }

  failName(message: string): undefined {
    return this.asName().fail(message);
  }

  expect(label: string, wanted: string): undefined {
    return this.fail(`${label} must be ${wanted}, but is ${this.isGiven ? show(this.value) : 'missing'}.`);
  }

  /** The members of an object that may be left out. */
  members(label: string, wanted: string): Cursor[] {
    if (isRecord(this.value)) return this.inner;
    if (this.isGiven) this.expect(label, wanted);
    return [];
  }

  /**
   * Reports the keys that are not known. A misspelt one must not pass as a default.
   * @returns The keys that were probably meant.
   */
  checkKeys(label: string, known: readonly string[]): (string | undefined)[] {
    const unknown = Object.keys(this.value as object).filter((key) => !known.includes(key));
    return unknown.map((key) => {
      this.at(key).failName(`${label} has no ${show(key)}.${this.findings.suggest(key, () => known)}`);
      return this.findings.nearest(key, () => known);
    });
  }

  choice<T>(label: string, choices: readonly T[]): T | undefined {
    const value = choices.includes(this.value as T) ? this.value : this.name;
    if (!this.isGiven || choices.includes(value as T)) return value as T | undefined;
    const near = typeof value === 'string' ? this.findings.nearest(value, () => choices.map(String)) : undefined;
    const meant =
      choices.find((choice) => String(choice) === value) ?? choices.find((choice) => String(choice) === near);
    const list = choices.slice(0, 20).map(show).join(', ') + (choices.length > 20 ? ', …' : '');
    const suggestion = meant === undefined ? '' : ` Did you mean ${show(meant)}?`;
    return this.fail(`${label} must be one of ${list}, but is ${show(value)}.${suggestion}`);
  }

  /** The first place at or below here that holds this text, as a value or as a name. */
  find(text: string): Cursor | undefined {
    if (this.name === text) return this;
    for (const inner of this.inner) {
      const found = inner.find(text) ?? (inner.key === text && isRecord(this.value) ? inner.asName() : undefined);
      if (found) return found;
    }
    return undefined;
  }
}
