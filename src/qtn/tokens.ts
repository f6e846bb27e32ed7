/** The lexer. It never fails: what is no token of the language becomes one that no rule accepts. */
import { createToken, type IToken, Lexer, type TokenType } from 'chevrotain';

/** The lexer's own handling of patterns drops the u flag, which names in any script need. */
function token(name: string, label: string, pattern: RegExp, group?: string): TokenType {
  const sticky = new RegExp(pattern.source, 'uy');
  const match = (text: string, offset: number): RegExpExecArray | null => {
    sticky.lastIndex = offset;
    return sticky.exec(text);
  };
  return createToken({ name, label, pattern: match, line_breaks: true, ...(group && { group }) });
}

const Blank = token('Blank', 'space', /[\s\u200b]+|\/\/[^\n]*|\/\*[^]*?\*\/|\cZ$/, Lexer.SKIPPED);
export const OpenComment = token('OpenComment', 'a comment', /\/\*[^]*/);
/** Each is also a JavaScript name, but for the keywords. */
export const Name = token('Name', 'a name', /[\p{ID_Start}_]\p{ID_Continue}*/u);
export const Numeral = token('Numeral', 'a number', /-?(?:0[xX][\da-fA-F]+|\d+(?:\.\d+)?)/);
export const Text = token('Text', 'a string', /"(?:[^"\\\n]|\\[^\n])*"/);
export const OpenText = token('OpenText', 'a string', /"[^\n]*/);
export const Directive = token('Directive', 'a directive', /#[ \t]*\w*/);
const Other = token('Other', 'a character', /[^]/);

const MARK_NAMES = ['{', '}', '(', ')', '[', ']', '<', '>', ',', ';', ':', '=', '.', '?', '*'] as const;
const KEYWORD_NAMES = [
  ...['component', 'singleton', 'struct', 'union', 'enum', 'flags', 'event', 'signal', 'input', 'global'],
  ...['synced', 'abstract', 'client', 'server', 'asset', 'import', 'using', 'local', 'remote', 'nothashed', 'ref'],
  ...['public'],
] as const;

export const MARK = Object.fromEntries(
  MARK_NAMES.map((mark, index) => [mark, createToken({ name: `Mark${index}`, label: `"${mark}"`, pattern: mark })]),
) as Record<(typeof MARK_NAMES)[number], TokenType>;

/** A keyword is also a name, since real files call their fields `input` and `flags`. */
export const KEY = Object.fromEntries(
  KEYWORD_NAMES.map((name) => [name, createToken({ name, label: `"${name}"`, pattern: Lexer.NA, categories: Name })]),
) as Record<(typeof KEYWORD_NAMES)[number], TokenType>;

export const TOKENS = [
  ...[Blank, OpenComment, Name, Numeral, Text, OpenText, Directive],
  ...Object.values(MARK),
  ...Object.values(KEY),
  Other,
];

const KEYWORDS = new Map<string, TokenType>(Object.entries(KEY));
const lexer = new Lexer(TOKENS, { positionTracking: 'onlyStart', lineTerminatorCharacters: ['\n'] });

export function tokenize(text: string): IToken[] {
  const { tokens } = lexer.tokenize(text);
  for (const found of tokens) {
    const keyword = found.tokenType === Name && KEYWORDS.get(found.image.toLowerCase());
    if (keyword) [found.tokenType, found.tokenTypeIdx] = [keyword, keyword.tokenTypeIdx!];
  }
  return tokens;
}
