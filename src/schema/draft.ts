/** What the authors of a prototype wrote, and the adapter that turns it into the prototype's values (rule M5). */
import { isRecord } from '../checks.js';
import { badDefinition, messageOf, show } from '../errors.js';
import { defining } from './field.js';
import { authoring, Link, relink, writtenCopy } from './values/links.js';
import { acceptMember, EXCLUDED, type Member, StructCell, StructType } from './values/struct.js';
import { NO_WORLD, type Raw, type Scope, type ValueType } from './values/type.js';

/** What a draft needs of its component. */
export interface Adapter {
  readonly name: string;
  readonly fields: readonly { readonly excluded: boolean }[];
  /** The fields, then the extra fields. */
  readonly members: readonly Member[];
  /** The same as authors write them, each with its type hint if it has one, and then the hints that name no member. */
  readonly authored: readonly Member[];
  readonly hooks: { convert?(authored: never): unknown };
}

export class Draft {
  /**
   * @param raws In the order of `adapter.authored`.
   * @param given What was set: names, and for the members of a struct, paths.
   * @param depths For each value, the depth of the links that `convert` makes of it.
   */
  private constructor(
    private readonly adapter: Adapter,
    readonly raws: readonly Raw[],
    readonly given: ReadonlySet<string>,
    private readonly depths: readonly number[],
  ) {}

  static empty(adapter: Adapter): Draft {
    const { authored } = adapter;
    const raws = authored.map(({ type }) => type.initial);
    return new Draft(adapter, raws, new Set(), Array<number>(authored.length).fill(0));
  }

  with(values: unknown, place: string, depth: number): Draft {
    if (!isRecord(values)) throw badDefinition(`${place} needs an object of values, but got ${show(values)}.`);
    const { authored, fields, name: owner } = this.adapter;
    const [raws, given, depths] = [[...this.raws], new Set(this.given), [...this.depths]];
    for (const [name, value] of Object.entries(values)) {
      const index = indexIn(authored, name, `${place}: ${owner}`);
      if (fields[index]?.excluded) throw badDefinition(`${place}: ${owner}.${name} ${EXCLUDED}.`);
      if (value === undefined) continue;
      raws[index] = accept(authored[index], value, raws[index], authoring(depth), `${place}: ${owner}`);
      depths[index] = depth;
      noteGiven(authored[index].type, value, name, given);
    }
    return new Draft(this.adapter, raws, given, depths);
  }

  /** What this draft sets, laid over `base`. */
  over(base: Draft): Draft {
    const { adapter, given } = this;
    const raws = adapter.authored.map(({ name, type }, i) => overlay(type, base.raws[i], this.raws[i], name, given));
    const depths = adapter.authored.map(({ name }, i) => (given.has(name) ? this : base).depths[i]);
    return new Draft(adapter, raws, new Set([...base.given, ...given]), depths);
  }

  /** The same for an entity that is `depth` levels below the root that its paths start at. */
  at(depth: number): Draft {
    const move = ({ kind, text, target }: Link): Link => new Link(kind, text, target, depth);
    const raws = this.adapter.authored.map(({ type }, i) => relink(type, this.raws[i], move));
    return new Draft(this.adapter, raws, this.given, Array<number>(raws.length).fill(depth));
  }

  /** The values of the component's members, which may hold links. */
  convert(place: string): readonly Raw[] {
    const { authored, members, hooks, name: owner } = this.adapter;
    if (!hooks.convert) return this.raws;
    const isHint = (index: number): boolean => authored[index] !== members[index];
    const raws = members.map(({ type }, i) => (isHint(i) ? type.initial : this.raws[i]));
    const hintDepth = Math.max(0, ...this.depths.filter((_, i) => isHint(i)));
    const what = `${place}: the convert hook of ${owner}`;
    for (const [name, value] of Object.entries(this.runHook(what))) {
      const index = indexIn(members, name, `${what} returned values, but ${owner}`);
      // The hook is code, and may fill what authors cannot.
      const scope = { ...authoring(this.given.has(name) ? this.depths[index] : hintDepth), excludes: false };
      if (value !== undefined) raws[index] = accept(members[index], value, raws[index], scope, `${what}: ${owner}`);
    }
    return raws;
  }

  private runHook(what: string): Record<string, unknown> {
    const { authored, hooks } = this.adapter;
    const written = authored.map(({ name, type }, i) => [name, writtenCopy(type, this.raws[i])]);
    let result: unknown;
    try {
      result = hooks.convert!(Object.freeze(Object.fromEntries(written)) as never);
    } catch (error) {
      throw Object.assign(badDefinition(`${what} threw: ${messageOf(error)}`), { cause: error });
    }
    if (isRecord(result) && typeof result.then !== 'function') return result;
    throw badDefinition(`${what} must return an object of values at once, but returned ${show(result)}.`);
  }
}

function indexIn(members: readonly Member[], name: string, owner: string): number {
  const index = members.findIndex((member) => member.name === name);
  if (index >= 0) return index;
  const hint = members.map((member) => member.name).join(', ') || 'none';
  throw badDefinition(`${owner} has no field ${show(name)}. It has ${hint}.`);
}

function accept(member: Member, value: unknown, base: Raw, scope: Scope, place: string): Raw {
  const raw = defining(place, () => acceptMember(member, value, scope, base));
  // Rows know a value that they share with their prefab by its scope.
  return member.type.clone(raw, NO_WORLD);
}

function noteGiven(type: ValueType, value: unknown, path: string, given: Set<string>): void {
  given.add(path);
  if (!(type instanceof StructType)) return;
  type.members.forEach((member, index) => {
    const inner = (value as Record<string, unknown>)[member.name];
    if (inner !== undefined) noteGiven(member.type, inner, `${path}\0${index}`, given);
  });
}

function overlay(type: ValueType, below: Raw, above: Raw, path: string, given: ReadonlySet<string>): Raw {
  if (!given.has(path)) return below;
  if (!(type instanceof StructType)) return above;
  const values = type.members.map(({ type: inner }, i) => {
    const raw = overlay(
      inner,
      (below as StructCell).values[i],
      (above as StructCell).values[i],
      `${path}\0${i}`,
      given,
    );
    return inner.clone(raw, NO_WORLD);
  });
  return new StructCell(type, NO_WORLD, type.members, values);
}
