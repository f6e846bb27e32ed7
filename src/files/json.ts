/** JSON with comments and trailing commas. Reading keeps only values; a position is looked up when it is needed. */
import { type Node, type ParseErrorCode, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { MAX_FILE_DEPTH } from '../limits.js';
import type { Problem } from '../text/problem.js';
import type { Source } from '../text/source.js';

const OPTIONS = { allowTrailingComma: true };
const NO_NUMBER = 'This is not a number. Write it as in 0.5 or -12.';

const SYNTAX: Record<string, string> = {
  InvalidNumberFormat: NO_NUMBER,
  PropertyNameExpected: 'A name in double quotes is expected here.',
  ValueExpected: 'A value is expected here.',
  ColonExpected: 'A colon is missing before this.',
  CommaExpected: 'A comma is missing before this.',
  CloseBraceExpected: 'A } is missing.',
  CloseBracketExpected: 'A ] is missing.',
  EndOfFileExpected: 'The file goes on after its last }. A file holds one object.',
  InvalidCommentToken: 'This comment is not allowed here.',
  UnexpectedEndOfComment: 'This comment is never closed. Add */.',
  UnexpectedEndOfString: 'This string is not closed on its line. Add a ".',
  UnexpectedEndOfNumber: 'This number is not complete. Write it as in 1.0 or 1e3.',
  InvalidUnicode: 'A \\u in this string is not followed by four hexadecimal digits. Write \\\\ for a backslash.',
  InvalidEscapeCharacter: 'This string has an unknown escape. Write \\\\ for a backslash.',
  InvalidCharacter: 'This string holds a tab or another control character. Write it as \\t or \\u0001.',
};

/** What stray text usually is. */
const SYMBOLS: readonly [RegExp, string][] = [
  [/^(<{7}|={7}|>{7})/, 'This is a marker of a merge conflict. Resolve the conflict.'],
  [/^</, 'This is HTML or XML, not JSON. If a server sent it, check the address.'],
  [/^version https:\/\/git-lfs/, 'This is a Git LFS pointer, not the file. Run git lfs pull.'],
  [/^```/, 'This is a Markdown fence. Remove it, and the one at the end.'],
  [/^['`\u2018\u2019\u201c\u201d\u201e]/, 'JSON needs straight double quotes: ".'],
  [/^#/, 'A comment starts with //.'],
  [/^(True|False|TRUE|FALSE|None|NULL|undefined)\b/, 'Write true, false or null.'],
  [/^[-+]?(NaN|Infinity)\b/, 'JSON has only finite numbers.'],
  [/^[-+.\u2212]/, NO_NUMBER],
  [/^[;=]/, 'JSON has a colon after a name, and commas between members.'],
  [/^[\p{L}_$]/u, 'Names and text need double quotes.'],
];

function describeSyntax(code: string, text: string, offset: number): string {
  if (offset >= text.length)
    return text.trim() === '' ? 'The file is empty.' : `The file ends too early. ${SYNTAX[code]}`;
  const [before, rest] = [text.slice(Math.max(0, offset - 2), offset), text.slice(offset, offset + 40)];
  if (/^\d/.test(rest) && /\d$/.test(before)) return 'A number may not start with 0. Remove that.';
  if (/^\d/.test(rest) && /\d,$/.test(before)) return 'A number has a point before its decimals, and no commas.';
  if (code !== 'InvalidSymbol') return SYNTAX[code];
  const point = rest.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0');
  return SYMBOLS.find(([pattern]) => pattern.test(rest))?.[1] ?? `JSON has no place for U+${point} here. Remove it.`;
}

class Stop extends Error {}

export class JsonDocument {
  /** After a fault of syntax, as much as came before it. */
  value: unknown = undefined;
  /** False if reading stopped at a fault. */
  isComplete = true;
  private tree: Node | undefined;
  private readonly members = new Map<Node, Map<unknown, Node>>();

  constructor(
    readonly source: Source,
    report: (problem: Problem) => void,
  ) {
    try {
      this.parse((offset, length, message) => report(source.problem(offset, length, message)));
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      this.isComplete = false;
    }
  }

  private parse(fail: (offset: number, length: number, message: string) => void): void {
    const { text } = this.source;
    const open: (unknown[] | Record<string, unknown>)[] = [];
    let [key, keyLine, valueLine] = ['', 0, 0];
    const put = (value: unknown): void => {
      const holder = open.at(-1);
      if (!holder) this.value = value;
      else if (Array.isArray(holder)) holder.push(value);
      else if (key !== '__proto__') holder[key] = value;
      else Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
    };
    const begin = (holder: (typeof open)[number], offset: number): void => {
      put(holder);
      // The parser recurses.
      if (open.push(holder) <= MAX_FILE_DEPTH) return;
      fail(offset, 1, `The file nests deeper than ${MAX_FILE_DEPTH} levels. Flatten it.`);
      throw new Stop();
    };
    const end = (_offset: number, _length: number, line: number): void => {
      open.pop();
      valueLine = line;
    };
    const visitor = {
      onObjectBegin: (offset: number) => begin({}, offset),
      onArrayBegin: (offset: number) => begin([], offset),
      onObjectEnd: end,
      onArrayEnd: end,
      onLiteralValue: put,
      onObjectProperty(name: string, offset: number, length: number, line: number): void {
        // Some systems save an accent apart from its letter.
        key = name.normalize();
        keyLine = line;
        if (Object.hasOwn(open.at(-1)!, key)) fail(offset, length, `${JSON.stringify(name)} is given twice. Keep one.`);
      },
      onError(error: ParseErrorCode, offset: number, length: number, line: number): void {
        const code = printParseErrorCode(error);
        fail(offset, length, describeSyntax(code, text, offset));
        // After anything but a forgotten comma between lines, what the parser finds is mostly its own confusion.
        if (code !== 'CommaExpected' || text[offset] !== '"' || line <= Math.max(keyLine, valueLine)) throw new Stop();
      },
    };
    visit(text, visitor, OPTIONS);
  }

  private propertyOf(object: Node, key: string): Node | undefined {
    if (!this.members.has(object)) {
      this.members.set(
        object,
        new Map(object.children!.map((property) => [String(property.children![0].value).normalize(), property])),
      );
    }
    return this.members.get(object)!.get(key);
  }

  /** A problem with the value at `path` or with its name. Where the path leads nowhere, it is with the last on the way. */
  problemAt(path: readonly (string | number)[], message: string, part: 'name' | 'value' = 'value'): Problem {
    let value = this.isComplete ? (this.tree ??= parseTree(this.source.text, [], OPTIONS)) : undefined;
    let name: Node | undefined;
    for (const key of path) {
      const property = value?.type === 'object' ? this.propertyOf(value, String(key)) : undefined;
      const next = value?.type === 'array' ? value.children![Number(key)] : property?.children![1];
      if (!next) break;
      [name, value] = [property?.children![0], next];
    }
    // An object's name says more than its opening brace.
    const { offset = 0, length = 1 } = ((part === 'name' || value?.type === 'object') && name) || value || {};
    return this.source.problem(offset, length, message);
  }
}
