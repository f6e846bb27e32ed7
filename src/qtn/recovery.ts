/** The parser's base: it words syntax errors, and goes on after one so that a run reports them all. */
import { EmbeddedActionsParser, EOF, isRecognitionException, tokenMatcher } from 'chevrotain';
import type { IParserErrorMessageProvider, IRecognitionException, IToken, TokenType } from 'chevrotain';
import { show } from '../errors.js';
import type { Source } from '../text/source.js';
import { MAX_NAME_LENGTH } from './limits.js';
import type { Report } from './report.js';
import type { Word } from './syntax.js';
import { Directive, KEY, MARK, Name, OpenComment, OpenText, TOKENS } from './tokens.js';

export function describe({ tokenType, image }: IToken): string {
  if (tokenType === EOF) return 'the end of the file';
  if (tokenType === OpenComment) return 'a comment that no */ closes';
  if (tokenType === OpenText) return 'a string that no quote closes';
  const code = image.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0');
  return /^[^\p{L}!-~]$/u.test(image) ? `${show(image)} (U+${code})` : show(image);
}

const expected = (what: string | undefined, found: IToken): string => `Expected ${what}, but found ${describe(found)}.`;

const MESSAGES: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: (error) => expected(error.expected.LABEL, error.actual),
  buildNoViableAltMessage: (error) => expected(error.customUserDescription, error.actual[0]),
  buildEarlyExitMessage: (error) => expected(error.customUserDescription, error.actual[0]),
  buildNotAllInputParsedMessage: (error) => expected('a declaration', error.firstRedundant),
};

/** A syntax error in words of our own. */
export class Refusal extends Error {
  constructor(
    readonly token: IToken,
    message: string,
  ) {
    super(message);
  }
}

const NAMED = [KEY.component, KEY.struct, KEY.union, KEY.event, KEY.enum, KEY.flags];
export const EVENT_MODIFIERS = [KEY.synced, KEY.abstract, KEY.client, KEY.server];

export class RecoveringParser extends EmbeddedActionsParser {
  protected source!: Source;
  protected report!: Report;
  private lastErrorOffset = -1;

  constructor() {
    super(TOKENS, { errorMessageProvider: MESSAGES, maxLookahead: 1 });
  }

  protected start(source: Source, tokens: IToken[], report: Report): void {
    this.input = tokens;
    [this.source, this.report, this.lastErrorOffset] = [source, report, -1];
  }

  /** Whether the token that far ahead, from 1, is of one of the types. */
  protected sees(ahead: number, ...types: TokenType[]): boolean {
    return types.some((type) => tokenMatcher(this.LA(ahead), type));
  }

  protected get isOnSameLine(): boolean {
    return this.LA(1).startLine === this.LA(0).startLine;
  }

  /** Whether what follows can only be a declaration, and not a field or member. */
  protected get seesDeclaration(): boolean {
    if (this.sees(1, Directive)) return true;
    if (this.sees(1, KEY.input, KEY.global)) return this.sees(2, MARK['{']);
    if (this.sees(1, ...NAMED)) return this.sees(2, Name) && this.sees(3, MARK['{'], MARK[':']);
    if (this.sees(1, KEY.signal)) return this.sees(2, Name) && this.sees(3, MARK['(']);
    const isModified = this.sees(1, KEY.singleton, KEY.import, ...EVENT_MODIFIERS);
    return isModified && this.sees(2, ...NAMED, ...EVENT_MODIFIERS) && this.sees(3, Name);
  }

  protected word(first: IToken, last = first, text = first.image): Word {
    const length = last.startOffset + last.image.length - first.startOffset;
    // An accent may be typed as its own character.
    return { source: this.source, offset: first.startOffset, length, text: text.normalize('NFC') };
  }

  protected checked(token: IToken): Word {
    if (this.RECORDING_PHASE || token.image.length <= MAX_NAME_LENGTH) return this.word(token);
    throw new Refusal(token, `A name or number has at most ${MAX_NAME_LENGTH} characters. Shorten it.`);
  }

  /** Reports at a token, or without one, just after the last that was read. */
  protected complain(message: string, token?: IToken): void {
    const last = this.LA(0);
    const isAfter = !token || token.tokenType === EOF;
    const offset = isAfter ? last.startOffset + last.image.length : token.startOffset;
    if (offset !== this.lastErrorOffset) {
      this.report.error({ source: this.source, offset, length: isAfter ? 1 : token.image.length }, message);
    }
    this.lastErrorOffset = offset;
  }

  /** Parses items until `isDone`. After one that fails, it skips tokens until `canResume`. */
  protected each(item: () => void, isDone: () => boolean, canResume: () => boolean): void {
    if (this.RECORDING_PHASE) return item();
    while (!this.sees(1, EOF) && !isDone() && !this.report.isFull) {
      const first = this.LA(1);
      try {
        item();
      } catch (error) {
        if (!(error instanceof Refusal) && !isRecognitionException(error as Error)) throw error;
        const { message, token } = error as IRecognitionException;
        this.complain(message, token);
        this.report.unread.add(this.LA(0).image);
        if (this.LA(1) === first) this.skip();
        while (!this.sees(1, EOF) && !canResume()) this.skip();
      }
    }
  }

  protected skip(): void {
    this.report.unread.add(this.LA(1).image);
    this.SKIP_TOKEN();
  }

  /** Takes the mark that ends an item. One that is only missing at the end of a line is reported and supposed. */
  protected endItem(mark: TokenType, hint = ''): void {
    if (this.RECORDING_PHASE || this.sees(1, MARK['}'], EOF)) return;
    if (this.sees(1, mark)) return void this.SKIP_TOKEN();
    const message = `Expected ${mark.LABEL} after ${describe(this.LA(0))}`;
    if (this.isOnSameLine) throw new Refusal(this.LA(1), `${message}, but found ${describe(this.LA(1))}.${hint}`);
    this.complain(`${message}.`);
  }

  /** Parses the items after an opening brace, and the closing one. */
  protected braced(open: IToken, separator: TokenType, item: () => void): void {
    const isDone = (): boolean => this.sees(1, MARK['}']) || this.seesDeclaration;
    this.each(item, isDone, () => this.sees(0, separator) || isDone());
    if (this.RECORDING_PHASE || this.report.isFull) return;
    if (this.sees(1, MARK['}'])) this.SKIP_TOKEN();
    else this.complain(`This "{" is not closed: expected "}" before ${describe(this.LA(1))}.`, open);
  }
}
