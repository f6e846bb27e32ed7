/**
 * Reads a trace: rows of `id frame x y z` in any order, with x and y on the ground. Further columns are ignored, `#`
 * starts a comment, and a header may give the columns another order. What could mean two things is refused.
 */
import { COLUMNS, type Header, readHeader, splitCells } from './cells.js';
import { readLines, traceError } from './text.js';

/** One row, in the file's units. */
export interface Sample {
  readonly line: number;
  readonly id: number;
  readonly frame: number;
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

export interface Trace {
  /** In order of frame, and within a frame in order of id. There are at least two. */
  readonly frames: Map<number, Sample>[];
  /** From a `framerate:` comment. */
  readonly hz?: number;
  /** Metres per unit of the file. */
  readonly unit: number;
}

const NUMBER = /^[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?$/i;
const MAYBE_THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/;
const METRES_PER_UNIT = new Map(Object.entries({ m: 1, cm: 0.01, mm: 0.001 }));
const ROW_FIX = 'Write each row as "id frame x y z", and start any other line with #';

const quote = (text: string) => JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}...` : text);
const filledWidth = (cells: readonly string[]) => cells.findLastIndex((cell) => cell !== '') + 1;

class TraceReader {
  private readonly samples: Sample[] = [];
  private line = 0;
  private hz?: number;
  private indexes = [0, 1, 2, 3, 4];
  private units?: { line: number; names: string[] };
  /** The header row, or else the first row. Another width than this means that cells have shifted. */
  private model?: { line: number; cells: string[] };
  private decimal?: { line: number; mark: string };
  /** A value such as 1,234, until another one shows that commas are decimal marks. */
  private doubtful?: { line: number; text: string };
  private commaIsDecimal = false;

  constructor(private readonly file: string) {}

  read(unit?: number): Trace {
    for (const text of readLines(this.file)) {
      this.line++;
      // A spreadsheet may quote a comment, pad a blank line with separators, or announce its separator.
      const comment = /^\s*"?#+(.*)/.exec(text);
      if (comment) this.readComment(comment[1]);
      else if (!/^[\s,;"]*$|^sep=.$/.test(text)) this.readRow(splitCells(text));
    }
    if (this.doubtful && !this.commaIsDecimal) {
      const { line, text } = this.doubtful;
      this.refuse(`the comma in ${text} may mark decimals or thousands`, 'Write numbers as in 1234.5', line);
    }
    return { frames: this.groupFrames(), hz: this.hz, unit: unit ?? this.namedUnit() };
  }

  private refuse(cause: string, fix: string, line: number | null = this.line): never {
    throw traceError(this.file, line, cause, fix);
  }

  private readComment(text: string): void {
    const rate = /^\s*frame[ _]?rate"?\s*[:=][\s,;"]*(.*)/i.exec(text)?.[1];
    if (rate !== undefined) {
      const hz = Number(/^\d+(?:[.,]\d+)?(?=$|[\s,;"(]|fps|hz)/i.exec(rate)?.[0].replace(',', '.'));
      if (!(hz > 0)) this.refuse(`the framerate ${quote(rate)} is not a positive number`, 'Write "# framerate: 30"');
      if (hz !== (this.hz ?? hz)) this.refuse(`the framerate was ${this.hz} and is now ${hz}`, 'Keep one of them');
      this.hz = hz;
    } else if (!this.model) {
      const { matches, units } = readHeader(splitCells(text));
      // Words before the first title make it prose about the columns, whose positions mean nothing.
      const isHeader = matches.every((found) => found.length === 1) && matches.some(([index]) => index === 0);
      if (isHeader) this.useHeader({ matches, units });
    }
  }

  private useHeader({ matches, units }: Header): void {
    const column = matches.findIndex((found) => found.length !== 1);
    if (column >= 0) {
      const count = matches[column].length === 0 ? 'no' : 'more than one';
      const fix = 'Name the columns id, frame, x, y and z, or start the line with # if it is not a header';
      this.refuse(`this line reads as a header, but has ${count} "${COLUMNS[column]}" column`, fix);
    }
    this.indexes = matches.map(([index]) => index);
    if (units.length > 0) this.units = { line: this.line, names: [...new Set(units)] };
  }

  private readRow(cells: string[]): void {
    if (!cells.some((cell) => NUMBER.test(cell))) {
      if (!this.model) {
        this.useHeader(readHeader(cells));
        this.model = { line: this.line, cells };
        return;
      }
      // Joined files repeat their header.
      if (cells.join() === this.model.cells.join()) return;
    }
    if (cells.length < COLUMNS.length) this.refuse(`this row has ${cells.length} of the 5 columns`, ROW_FIX);
    const model = (this.model ??= { line: this.line, cells });
    if (cells.length !== model.cells.length && filledWidth(cells) !== filledWidth(model.cells)) {
      const cause = `this row has ${cells.length} columns, but line ${model.line} has ${model.cells.length}`;
      this.refuse(cause, 'Give every row the same columns, and write numbers as in 1234.5');
    }
    const [id, frame, x, y, z] = COLUMNS.map((name, column) => this.readNumber(name, cells[this.indexes[column]]));
    this.samples.push({ line: this.line, id, frame, x, y, z });
  }

  private readNumber(name: string, cell = ''): number {
    const text = cell.replace('\u2212', '-');
    if (text === '') this.refuse(`${name} is empty`, 'Fill it in, or remove the row');
    if (!NUMBER.test(text)) {
      this.refuse(`${name} is ${quote(text)}, not a number`, 'Write it as in 1234.5, or start the line with #');
    }
    const mark = /[.,]/.exec(text)?.[0];
    if (mark) this.noteDecimalMark(mark, text);
    const value = Number(text.replace(',', '.'));
    if ((name === 'id' || name === 'frame') && !Number.isSafeInteger(value)) {
      this.refuse(`${name} is ${quote(text)}, not a whole number of up to 15 digits`, ROW_FIX);
    }
    return value;
  }

  private noteDecimalMark(mark: string, text: string): void {
    const first = (this.decimal ??= { line: this.line, mark });
    if (mark !== first.mark) {
      const cause = `${text} has "${mark}" where line ${first.line} has "${first.mark}"`;
      this.refuse(cause, 'Use one decimal mark throughout, and no thousands separators');
    }
    if (MAYBE_THOUSANDS.test(text)) this.doubtful ??= { line: this.line, text };
    else if (mark === ',') this.commaIsDecimal = true;
  }

  private namedUnit(): number {
    if (!this.units) return 1;
    const { line, names } = this.units;
    if (names.length > 1) this.refuse(`the header mixes ${names.join(' and ')}`, 'Use one unit for x, y and z', line);
    const fix = 'Give the metres per unit with --trace-unit';
    return METRES_PER_UNIT.get(names[0]) ?? this.refuse(`the unit "${names[0]}" is unknown`, fix, line);
  }

  private groupFrames(): Map<number, Sample>[] {
    const frames = new Map<number, Map<number, Sample>>();
    for (const sample of this.samples.sort((a, b) => a.frame - b.frame || a.id - b.id)) {
      const frame = frames.get(sample.frame) ?? new Map<number, Sample>();
      const twin = frame.get(sample.id);
      if (twin && (twin.x !== sample.x || twin.y !== sample.y || twin.z !== sample.z)) {
        const cause = `id ${sample.id} already has another position in frame ${sample.frame}, on line ${twin.line}`;
        this.refuse(cause, 'Keep one row for each id and frame', sample.line);
      }
      frames.set(sample.frame, frame.set(sample.id, sample));
    }
    if (frames.size === 0) this.refuse('the trace has no rows', ROW_FIX, null);
    if (frames.size === 1) this.refuse('the trace has only one frame', 'Record at least two', null);
    return [...frames.values()];
  }
}

/** `unit`, in metres per unit of the file, overrides the one that the header names. */
export function readTrace(file: string, unit?: number): Trace {
  return new TraceReader(file).read(unit);
}
