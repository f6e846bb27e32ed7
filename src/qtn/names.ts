/** Keeps the names of the output apart from each other and from those that JavaScript and TypeScript reserve. */
import { isReserved } from '../schema/field.js';
import type { Report } from './report.js';
import type { Word } from './syntax.js';

/** Words that cannot name a constant, a type or a parameter, and the globals that the output or its loader uses. */
const KEYWORDS = (
  'abstract accessor any arguments as asserts async await bigint boolean break case catch class const continue ' +
  'debugger declare default delete do else enum eval export exports extends false finally for function if implements ' +
  'import in infer instanceof interface intrinsic is keyof let module namespace never new null number object package ' +
  'private protected public readonly require return satisfies static string super switch symbol this throw true try ' +
  'type typeof undefined unique unknown var void while with yield globalThis Infinity NaN Object __proto__ __esModule'
).split(' ');

/** One set of names. A name that is taken gets underscores at its end. */
export class Names {
  private readonly taken: Set<string>;

  constructor(reserved: Iterable<string> = []) {
    this.taken = new Set([...KEYWORDS, ...reserved]);
  }

  has(name: string): boolean {
    return this.taken.has(name);
  }

  take(wanted: string): string {
    let name = wanted;
    while (this.taken.has(name)) name += '_';
    this.taken.add(name);
    return name;
  }
}

type Members = readonly { readonly name: Word }[];

/** Reports the names that repeat. */
export function distinctNames(members: Members, owner: string, report: Report): ReadonlyMap<string, Word> {
  const firsts = new Map<string, Word>();
  for (const { name } of members) {
    const first = firsts.get(name.text);
    if (first) report.twice(name, first, `${owner}.${name.text}`);
    else firsts.set(name.text, name);
  }
  return firsts;
}

/** The property for each field or member, in order. */
export function memberNames(members: Members, owner: string, report: Report): string[] {
  const firsts = distinctNames(members, owner, report);
  return members.map(({ name }) => {
    let key = name.text;
    if (!isReserved(key)) return key;
    while (firsts.has(key) || isReserved(key)) key += '_';
    report.warning(name, `JavaScript gives ${name.text} a meaning on every object, so this is named ${key}.`);
    return key;
  });
}
