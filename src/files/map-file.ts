/** Reads a map from its file, and builds it as code would. */
import type { Entry } from '../assets/entry.js';
import { MapDef } from '../assets/map.js';
import type { AssetError } from '../assets/site.js';
import { isRecord } from '../checks.js';
import { show } from '../errors.js';
import type { Cursor } from './cursor.js';
import type { Declaration } from './declaration.js';
import { checkEntityName, cursorOf, HEAD_KEYS, type Reader } from './reader.js';

const KEYS = ['prefab', 'with', 'children'];

export class MapFile {
  /** The paths of the entities that are left out because of a problem, which must not cause more. */
  private readonly omitted = new Set<string>();

  constructor(
    private readonly declaration: Declaration,
    private readonly reader: Reader,
  ) {}

  read(): MapDef | undefined {
    const { name, root } = this.declaration;
    root.checkKeys('A map', [...HEAD_KEYS, 'map', 'entities']);
    const listed = root.at('entities');
    if (!isRecord(listed.value))
      return listed.expect('"entities"', 'an object, such as { "gate": { "prefab": "Gate" } }');
    const entities = this.children(listed.inner, '', []);
    if (!this.reader.admit(0, root)) return undefined;
    const locate = (error: AssetError): Cursor | undefined => {
      const { path, missing, link } = error.site;
      if (missing && this.omitted.has(missing.path)) return undefined;
      if (path === undefined) return root.at('map');
      const [top, ...below] = path.split('/');
      // Any other fault makes the map leave out the whole placement.
      if (!link) this.omitted.add(top);
      return cursorOf(listed.at(top), below, 'with', error);
    };
    return this.reader.define(locate, (report) => new MapDef(name, { entities }, report));
  }

  /** @param inherited The children that the prefab above has; undefined if that prefab is not to be had. */
  private children(cursors: readonly Cursor[], prefix: string, inherited: readonly Entry[] | undefined): object {
    const entries = inherited && new Map(inherited.map((entry) => [entry.name, entry]));
    const placements: [string, object][] = [];
    for (const cursor of cursors) {
      const path = prefix + cursor.key;
      const placement = this.placement(cursor, path, entries);
      if (checkEntityName(cursor) && placement) placements.push([cursor.key, placement]);
      else this.omitted.add(path);
    }
    return Object.fromEntries(placements);
  }

  private placement(
    cursor: Cursor,
    path: string,
    siblings: ReadonlyMap<string, Entry> | undefined,
  ): object | undefined {
    const { key, findings } = cursor;
    if (!isRecord(cursor.value)) return cursor.expect(path, 'an object, such as { "prefab": "Gate" }');
    cursor.checkKeys('An entity of a map', KEYS);
    const named = cursor.at('prefab');
    const prefab = named.isGiven ? this.reader.prefabs.namedBy(named) : undefined;
    if (prefab) this.reader.admit(prefab.entries.length, cursor);
    const entry = named.isGiven ? prefab?.entries[0] : siblings?.get(key);
    const isTaken = named.isGiven && siblings?.has(key);
    if (isTaken)
      cursor.failName(`The prefab above already has a child ${show(key)}. Rename this one, or drop its "prefab".`);
    // A misspelt "prefab" has been reported already.
    if (!named.isGiven && !entry && siblings && Object.keys(cursor.value).every((one) => KEYS.includes(one))) {
      const other = `, or name a child of the prefab above.${findings.suggest(key, () => siblings.keys())}`;
      cursor.failName(`${path} has no "prefab". Give it one${siblings.size > 0 ? other : '.'}`);
    }
    const values = this.values(cursor.at('with'), entry);
    const below = cursor.at('children').members('"children"', 'an object of entities by name');
    const children = below.length > 0 ? this.children(below, `${path}/`, entry?.children) : undefined;
    return entry && !isTaken ? { prefab, with: values, children } : undefined;
  }

  private values(cursor: Cursor, entry: Entry | undefined): object | undefined {
    const { reader } = this;
    const values: [string, unknown][] = [];
    for (const given of cursor.members('"with"', 'an object of values by component')) {
      const own = entry?.prototypes.find(({ name }) => name === given.key)?.component;
      const component = own ?? reader.component(given.asName());
      if (!component) continue;
      const { base, values: fields } = reader.settings(component, given, ['$prototype']);
      if (own) {
        const change = (): unknown => (Object.keys(fields).length > 0 ? base!.with(fields) : base);
        values.push([given.key, base ? reader.define(() => given, change) : fields]);
      } else if (entry && component.name === given.key) {
        const known = (): string[] => entry.prototypes.map(({ name }) => name);
        given.failName(
          `${entry.path} has no ${given.key}, and a map cannot add one.${given.findings.suggest(given.key, known)}`,
        );
      }
    }
    return values.length > 0 ? Object.fromEntries(values) : undefined;
  }
}
