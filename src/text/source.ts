/** The text of one file, which turns offsets into problems that show their line. */
import type { Problem } from './problem.js';

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** How a file was saved, so that a tool can write it back the same way. */
export interface TextForm {
  readonly encoding: Encoding;
  readonly hasBom: boolean;
  readonly newline: '\n' | '\r\n' | '\r';
}

/** The most characters shown on either side of the caret: a generated file may be one long line. */
const CONTEXT = 70;
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\uff01-\uff60]/gu;

export class Source {
  private lineStarts: number[] | undefined;

  /** @param text Without a BOM, and with `\n` for every line end. */
  constructor(
    readonly file: string,
    readonly text: string,
    readonly form: TextForm = { encoding: 'utf-8', hasBom: false, newline: '\n' },
  ) {}

  locate(offset: number): { line: number; column: number } {
    const starts = (this.lineStarts ??= findLineStarts(this.text));
    let low = 0;
    for (let high = starts.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (starts[middle] <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - starts[low] + 1 };
  }

  /** A problem with the `length` characters from `offset` on. */
  problem(offset: number, length: number, message: string, severity: Problem['severity'] = 'error'): Problem {
    const at = Math.max(0, Math.min(offset, this.text.length));
    const { line, column } = this.locate(at);
    const start = at - column + 1;
    const end = (this.lineStarts![line] ?? this.text.length + 1) - 1;
    const [from, to] = [Math.max(start, at - CONTEXT), Math.min(end, at + CONTEXT)];
    const before = (from > start ? '…' : '') + this.text.slice(from, at);
    const after = this.text.slice(at, to) + (to < end ? '…' : '');
    const caret = ' '.repeat(widthOf(before)) + '^'.repeat(Math.max(1, widthOf(after.slice(0, length))));
    const shown = (before + after).replaceAll('\t', '  ').trimEnd();
    const excerpt = `  ${line} | ${shown}\n  ${' '.repeat(String(line).length)} | ${caret}`;
    return { severity, message, file: this.file, line, column, excerpt };
  }
}

function findLineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  return starts;
}

/** The cells that a terminal gives the text. */
function widthOf(text: string): number {
  return [
    ...text
      .replace(/[\p{M}\ufeff]/gu, '')
      .replace(WIDE, '  ')
      .replaceAll('\t', '  '),
  ].length;
}
