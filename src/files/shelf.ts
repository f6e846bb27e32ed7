/** The assets of one kind, by name. One from a file is built when it is first needed, so files may come in any order. */
import { show } from '../errors.js';
import { MAX_ASSET_CHAIN } from '../limits.js';
import type { Cursor } from './cursor.js';
import type { Declaration, Kind } from './declaration.js';

export class Shelf<T> {
  /** Those from code, and those built so far. */
  readonly assets: Map<string, T>;
  private readonly declared = new Map<string, Declaration>();
  private readonly failed = new Set<string>();
  private readonly building: string[] = [];

  /** @param build Returns undefined for an asset that it has reported and cannot make. */
  constructor(
    private readonly kind: Kind,
    fromCode: ReadonlyMap<string, T>,
    private readonly build: (declaration: Declaration) => T | undefined,
  ) {
    this.assets = new Map(fromCode);
  }

  declare(declaration: Declaration): void {
    const { name, root } = declaration;
    const other = this.assets.has(name) ? 'the code' : this.declared.get(name)?.root.document.source.file;
    if (other === undefined) this.declared.set(name, declaration);
    else root.at(this.kind).fail(`The ${this.kind} ${name} is also declared in ${other}. Rename or remove one.`);
  }

  /** Whether a problem with the asset of this name has been reported. */
  hasFailed(name: string): boolean {
    return this.failed.has(name);
  }

  /** Builds every declared asset, in the order of their names. */
  buildAll(): T[] {
    return [...this.declared.keys()].sort().flatMap((name) => this.obtain(name) ?? []);
  }

  /** The asset that a value names. If there is none, that has been reported, here or in its own file. */
  namedBy(cursor: Cursor): T | undefined {
    const { kind, building } = this;
    const { name, findings } = cursor;
    if (typeof name !== 'string') return cursor.expect(`The ${kind}`, 'a name in quotes');
    if (this.assets.has(name) || this.failed.has(name)) return this.assets.get(name);
    if (building.includes(name)) {
      const cycle = [...building.slice(building.indexOf(name)), name].join(' → ');
      return cursor.fail(`The ${kind} ${name} is built from itself: ${cycle}. Remove one of these steps.`);
    }
    if (!this.declared.has(name)) {
      const [unread] = findings.nameless;
      const doubt = unread === undefined ? '' : ` It may be in ${unread}, which has a problem of its own.`;
      const known = (): Set<string> => new Set([...this.assets.keys(), ...this.declared.keys()]);
      return cursor.fail(
        `There is no ${kind} ${show(name)} in the files or the definitions.${doubt}${findings.suggest(name, known)}`,
      );
    }
    if (building.length < MAX_ASSET_CHAIN) return this.obtain(name);
    return cursor.fail(
      `The ${kind} ${building[0]} is built from a chain of more than ${MAX_ASSET_CHAIN} others. Shorten it.`,
    );
  }

  private obtain(name: string): T | undefined {
    if (this.assets.has(name) || this.failed.has(name)) return this.assets.get(name);
    const declaration = this.declared.get(name)!;
    this.building.push(name);
    const asset = declaration.isReadable ? this.build(declaration) : undefined;
    this.building.pop();
    if (asset === undefined) this.failed.add(name);
    else this.assets.set(name, asset);
    return asset;
  }
}
