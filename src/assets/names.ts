/** Finds the prefabs and prototypes that values give by name (rule M5). Each protocol has its own. */
import { show } from '../errors.js';
import type { ComponentDef, PrototypeDef } from '../schema/component.js';
import type { Link } from '../schema/values/links.js';
import type { Raw } from '../schema/values/type.js';
import type { PrefabDef } from './prefab.js';
import { AssetError } from './site.js';

type Data = Readonly<Record<string, unknown>>;

export class AssetNames {
  private readonly values = new Map<PrototypeDef, readonly Raw[]>();
  private readonly data = new Map<PrototypeDef, Data>();

  /** @param fix Says how to make a missing name known. */
  constructor(
    private readonly prefabs: ReadonlyMap<string, PrefabDef>,
    private readonly prototypes: ReadonlyMap<string, PrototypeDef>,
    private readonly fix: string,
  ) {}

  /**
   * @param label The field that holds the link.
   * @returns The asset, and the one that must be in a protocol for the name to be found there.
   */
  find(link: Link, label: string): { asset: PrefabDef | PrototypeDef; holder: PrefabDef | PrototypeDef } {
    const { kind, text } = link;
    const refuse = (why: string, name?: string, known?: () => Iterable<string>): never => {
      const missing = known && { name: name!, path: name!, known };
      throw new AssetError(`${label} names the ${kind} ${show(text)}, but ${why}.`, { link, missing });
    };
    const unknown = `there is none of that name. ${this.fix}`;
    if (kind === 'prefab') {
      const prefab = this.prefabs.get(text) ?? refuse(unknown, text, () => this.prefabs.keys());
      return { asset: prefab, holder: prefab };
    }
    const target = link.target?.() as ComponentDef | undefined;
    const named = this.prototypes.get(text);
    if (named) {
      if (target && named.component !== target) refuse(`that is one of ${named.name}, and not of ${target.name}`);
      return { asset: named, holder: named };
    }
    // Otherwise it is Prefab/child:Component.
    const colon = this.prefabs.has(text) ? -1 : text.lastIndexOf(':');
    const path = colon < 0 ? text : text.slice(0, colon);
    const top = this.prefabs.has(path) ? path : path.split('/')[0];
    const prefab =
      this.prefabs.get(top) ?? refuse(unknown, top, () => [...this.prototypes.keys(), ...this.prefabs.keys()]);
    const entry =
      prefab.entries.find((one) => one.path === path) ??
      refuse(`${top} has no such entity`, path, () => prefab.entries.map((one) => one.path));
    const name = colon < 0 ? target?.name : text.slice(colon + 1);
    if (name === undefined) return refuse(`that is an entity. Add its component, as in "${path}:Health"`);
    const prototype =
      entry.prototypes.find((one) => one.name === name) ??
      refuse(`${path} has no ${name}`, name, () => entry.prototypes.map((one) => one.name));
    if (target && prototype.component !== target) refuse(`it must be one of ${target.name}`);
    return { asset: prototype.reference, holder: prefab };
  }

  /** A prototype's values with its names resolved. A path reads null, since it means something only in an instance. */
  valuesOf(prototype: PrototypeDef): readonly Raw[] {
    if (prototype.links.every(({ link }) => link.kind === 'entity')) return prototype.values;
    if (!this.values.has(prototype)) {
      const values = prototype.resolve(({ link, label }) =>
        link.kind === 'entity' ? 0 : this.find(link, label).asset,
      );
      this.values.set(prototype, values);
    }
    return this.values.get(prototype)!;
  }

  /** The same as plain, frozen data. */
  dataOf(prototype: PrototypeDef): Data {
    const values = this.valuesOf(prototype);
    if (values === prototype.values) return prototype.data;
    if (!this.data.has(prototype)) this.data.set(prototype, prototype.copyOf(values));
    return this.data.get(prototype)!;
  }
}
