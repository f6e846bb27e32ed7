/** A component's prototype: the frozen values that a prefab starts it with, and its extra data (rules M1, M2). */
import { checkName } from '../checks.js';
import { badDefinition } from '../errors.js';
import type { ComponentDef } from './component.js';
import type { Draft } from './draft.js';
import { eachLink, type Link, relink } from './values/links.js';
import { compareByIdentity } from './values/plain.js';
import { Asset } from './values/refs.js';
import type { Member } from './values/struct.js';
import { NO_WORLD, type Raw } from './values/type.js';

/** A link, and the member that holds it at some depth. */
export interface LinkedMember {
  readonly link: Link;
  readonly index: number;
  readonly component: string;
  readonly field: string;
  /** Such as `Switch.target`. */
  readonly label: string;
}

interface Traits {
  readonly isOptional: boolean;
  /** Whether it comes from a named prototype, and so replaces what a variant inherits. */
  readonly isWhole: boolean;
  readonly label?: string;
  readonly reference?: PrototypeDef;
}

type Data = Readonly<Record<string, unknown>>;

const NO_LINKS: readonly LinkedMember[] = [];

export class PrototypeDef extends Asset {
  readonly assetKind = 'prototype';
  /** That of its component. */
  readonly name: string;
  /** Its own name, if it has one. */
  readonly label: string | undefined;
  readonly isOptional: boolean;
  /** What `materialize` is given: itself, or the named prototype that it is the optional form of. */
  readonly reference: PrototypeDef;
  /** The fields, then the extra fields. Each link reads null here. */
  readonly values: readonly Raw[];
  readonly links: readonly LinkedMember[];
  private readonly isWhole: boolean;
  private readonly linked: readonly Raw[];
  #data: Data | undefined;

  constructor(
    readonly component: ComponentDef,
    readonly draft: Draft,
    traits: Traits = { isOptional: false, isWhole: false },
    place = `The component ${component.name}, with its defaults`,
  ) {
    super();
    this.name = component.name;
    this.label = traits.label;
    this.isOptional = traits.isOptional;
    this.isWhole = traits.isWhole;
    this.reference = traits.reference ?? this;
    this.linked = draft.convert(place);
    this.links = this.findLinks(place);
    this.values =
      this.links.length === 0 ? this.linked : this.resolve(({ link }) => (link.kind === 'entity' ? 0 : null));
    compareByIdentity(PrototypeDef.prototype);
    Object.freeze(this);
  }

  private findLinks(place: string): readonly LinkedMember[] {
    const { name: component, members, fields } = this.component;
    const links: LinkedMember[] = [];
    members.forEach(({ name: field, type }, index) => {
      eachLink(type, this.linked[index], (link) => {
        const label = `${component}.${field}`;
        if (link.kind === 'entity' && index >= fields.length) {
          throw badDefinition(`${place}: ${label} refers to an entity, but all instances share it. Make it a field.`);
        }
        links.push({ link, index, component, field, label });
      });
    });
    return links.length > 0 ? links : NO_LINKS;
  }

  get members(): readonly Member[] {
    return this.component.members;
  }

  /** The values as plain, frozen data. */
  get data(): Data {
    return (this.#data ??= this.copyOf(this.values));
  }

  copyOf(values: readonly Raw[]): Data {
    const entries = this.members.map(({ name, type }, index) => [name, type.copy(values[index], NO_WORLD)]);
    return Object.freeze(Object.fromEntries(entries) as Data);
  }

  /** The values with an id or an asset in place of each link. */
  resolve(find: (member: LinkedMember) => Raw): Raw[] {
    const values = [...this.linked];
    let done = -1;
    for (const member of this.links) {
      if (member.index === done) continue;
      done = member.index;
      values[done] = relink(this.members[done].type, values[done], (link) =>
        find(link === member.link ? member : { ...member, link }),
      );
    }
    return values;
  }

  private derive(draft: Draft, place: string, traits?: Partial<Traits>): PrototypeDef {
    const { component, isOptional, isWhole } = this;
    return new PrototypeDef(component, draft, { isOptional, isWhole, ...traits }, place);
  }

  with(values: unknown): PrototypeDef {
    return this.change(values, `${this.label ?? this.name}.with`, 0);
  }

  /** @param depth How far the entity is below the root at which the paths in `values` start. */
  change(values: unknown, place: string, depth: number): PrototypeDef {
    return this.derive(this.draft.with(values, place, depth), place);
  }

  optional(): PrototypeDef {
    const reference = this.reference.label === undefined ? undefined : this.reference;
    return this.derive(this.draft, `${this.name}.optional`, { isOptional: true, reference });
  }

  named(name: unknown): PrototypeDef {
    const label = checkName(name, `A prototype of ${this.name}`);
    if (this.isOptional) throw badDefinition(`The prototype ${label} is optional. Call .optional() after .named().`);
    return this.derive(this.draft, `The prototype ${label}`, { label, isWhole: true });
  }

  /** This prototype's own values, laid over those of `base`. */
  over(base: PrototypeDef, place: string): PrototypeDef {
    if (this.isWhole) return this;
    const { isOptional, draft } = this;
    if (base.isWhole && draft.given.size === 0 && base.isOptional === isOptional) return base;
    return base.draft.given.size === 0 ? this : this.derive(draft.over(base.draft), place);
  }

  /** The same for an entity that is `depth` levels below the root that its paths start at. */
  at(depth: number, place: string): PrototypeDef {
    return depth > 0 && this.links.some(({ link }) => link.isRooted) ? this.derive(this.draft.at(depth), place) : this;
  }

  override toJSON(): string {
    return this.label ?? this.name;
  }
}
