/** What the readers of prefabs, maps and prototypes share during one loading. */
import type { PrefabDef } from '../assets/prefab.js';
import { AssetError, type Report } from '../assets/site.js';
import { ReplicationError, show } from '../errors.js';
import { MAX_ASSET_ENTITIES } from '../limits.js';
import type { ComponentDef, PrototypeDef } from '../schema/component.js';
import type { Link } from '../schema/values/links.js';
import { FileError } from '../text/problem.js';
import type { Cursor } from './cursor.js';
import type { Shelf } from './shelf.js';
import { failExcluded, ValueReader } from './values.js';

export const HEAD_KEYS = ['$schema', 'version'];

/** What a file says about one component of an entity. */
export interface Settings {
  /** The named prototype to start from. */
  readonly base: PrototypeDef | undefined;
  readonly values: Record<string, unknown>;
}

export class Reader {
  readonly values = new ValueReader();
  /** The entities of all prefabs and maps so far. Nesting multiplies them, so small files can ask for very many. */
  private entities = 0;
  private readonly reported = new Set<Link>();

  constructor(
    readonly components: ReadonlyMap<string, ComponentDef>,
    readonly prefabs: Shelf<PrefabDef>,
    readonly prototypes: Shelf<PrototypeDef>,
  ) {}

  /** For a misspelt name it goes on with the one that was meant, so that the values below are checked too. */
  component(cursor: Cursor): ComponentDef | undefined {
    const { name, findings } = cursor;
    if (typeof name !== 'string') return cursor.expect('The component', 'a name in quotes');
    const { components } = this;
    if (components.has(name)) return components.get(name);
    const near = findings.nearest(name, () => components.keys());
    const fix = near === undefined ? ' Add it to the definitions.' : findings.suggest(name, () => [near]);
    cursor.fail(`There is no component ${show(name)}.${fix}`);
    return near === undefined ? undefined : components.get(near);
  }

  prototype(component: ComponentDef, cursor: Cursor): PrototypeDef | undefined {
    const found = this.prototypes.namedBy(cursor);
    if (!found || found.component === component) return found;
    return cursor.fail(`${found.label} is a prototype of ${found.name}, and not of ${component.name}.`);
  }

  /** Reads the name of a prototype, or an object of values that may also have these keys. */
  settings(component: ComponentDef, cursor: Cursor, keys: readonly string[]): Settings {
    const { name, authored, fields } = component;
    if (typeof cursor.value === 'string') return { base: this.prototype(component, cursor), values: {} };
    const members = cursor.members(name, 'an object of values, which may be {}, or the name of a prototype');
    const settable = members.filter((member) => {
      const { key } = member;
      if (keys.includes(key)) return false;
      const index = authored.findIndex((one) => one.name === key);
      if (fields[index]?.excluded) return failExcluded(member.asName(), `${name}.${key}`);
      const meant = index >= 0 ? undefined : cursor.findings.nearest(key, () => keys);
      return meant === undefined || member.failName(`${name} has no field ${show(key)}. Did you mean "${meant}"?`);
    });
    const named = cursor.at('$prototype');
    const base = named.isGiven && keys.includes(named.key) ? this.prototype(component, named) : undefined;
    return { base, values: this.values.members(authored, settable, name) };
  }

  /** Runs a definition, and reports what it refuses at the place that `locate` finds. */
  define<T>(locate: (error: AssetError) => Cursor | undefined, define: (report: Report) => T): T | undefined {
    const report: Report = (error) => {
      const { link, missing } = error.site;
      // Every variant and placement of a prefab has its faulty path.
      if (link && this.reported.has(link)) return;
      if (link) this.reported.add(link);
      const cursor = locate(error);
      cursor?.fail(error.message + (missing ? cursor.findings.suggest(missing.name, missing.known) : ''));
    };
    try {
      return define(report);
    } catch (error) {
      if (!(error instanceof ReplicationError) || error instanceof FileError) throw error;
      report(error instanceof AssetError ? error : new AssetError(error.message, {}));
      return undefined;
    }
  }

  /** @returns False, having reported it once, if the files together have too many entities. */
  admit(count: number, cursor: Cursor): boolean {
    if (this.entities > MAX_ASSET_ENTITIES) return false;
    if ((this.entities += count) <= MAX_ASSET_ENTITIES) return true;
    cursor.fail(`With this, the prefabs and maps have more than ${MAX_ASSET_ENTITIES} entities together. Use fewer.`);
    return false;
  }
}

/** Finds the place of an error below the entity at `top`, as exactly as the file has it. */
export function cursorOf(top: Cursor, below: readonly string[], valuesKey: string, { site }: AssetError): Cursor {
  let cursor = top;
  for (const name of below) {
    const child = cursor.at('children').at(name);
    if (!child.isGiven) return cursor;
    cursor = child;
  }
  const component = cursor.at(valuesKey).at(site.component ?? '');
  if (!component.isGiven) return cursor;
  const field = component.at(site.field ?? '');
  const holder = field.isGiven ? field : component;
  return (site.link && holder.find(site.link.text)) ?? holder;
}

export function checkEntityName(entity: Cursor): boolean {
  const { key } = entity;
  if (key.length > 0 && key.length <= 200 && !key.includes('/') && key !== '.' && key !== '..') return true;
  entity.failName(
    `An entity cannot be named ${show(key)}. A name has 1 to 200 characters, holds no / and is not . or ..`,
  );
  return false;
}
