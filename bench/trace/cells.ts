/** Splits a line into cells, and finds the columns that a header names. */
export const COLUMNS = ['id', 'frame', 'x', 'y', 'z'] as const;

export interface Header {
  /** For each of `COLUMNS`, the indexes of the cells that name it. */
  readonly matches: number[][];
  /** The units written after x, y and z, as in `x/cm` or `x (cm)`. */
  readonly units: string[];
}

const TITLES = [
  /^(?:(?:agent|entity|object|ped|pers|person|track)[ _-]?)?id$/,
  /^(?:fr|frame|tick)(?:[ _-]?(?:id|no|nr|number))?$/,
  ...['x', 'y', 'z'].map((axis) => new RegExp(`^(?:pos(?:ition)?[ _.-]?)?${axis}(?: ?[/([] ?([a-z]+) ?[)\\]]?)?$`)),
];

/** A separator between quotes belongs to its cell. */
function splitAt(line: string, separator: string): string[] {
  if (!line.includes('"')) return line.split(separator).map((cell) => cell.trim());
  const cells = [''];
  let quoted = false;
  for (const character of line) {
    if (character === '"') quoted = !quoted;
    else if (character === separator && !quoted) cells.push('');
    else cells[cells.length - 1] += character;
  }
  return cells.map((cell) => cell.trim());
}

/** Empty cells are kept where dropping one would shift a later column into its place. */
export function splitCells(line: string): string[] {
  for (const separator of [';', '\t', ',']) {
    if (!line.includes(separator)) continue;
    const cells = splitAt(line, separator);
    if (cells.length < COLUMNS.length) continue;
    // Tabs that only line up the five columns.
    if (separator === '\t' && wordsOf(line).length === COLUMNS.length && isPadded(line)) break;
    // Decimal commas between spaces, not commas between cells.
    if (separator === ',' && /^\s*\d+\s+\d/.test(line)) break;
    return cells;
  }
  const words = wordsOf(line);
  // Too few columns either way, but the message should count them as the user does.
  return words.length === 1 ? splitAt(line, line.includes(';') ? ';' : ',') : words;
}

/** Spare tabs are padding when every gap is alike. In one gap alone they may stand for a missing value. */
function isPadded(line: string): boolean {
  const gaps = line.trim().match(/\s+/g) ?? [];
  return gaps.every((gap) => gap === gaps[0]);
}

function wordsOf(line: string): string[] {
  return splitAt(line.trim().replace(/\s+/g, ' '), ' ');
}

export function readHeader(cells: readonly string[]): Header {
  // The # of a commented header stays with its cell when columns are moved.
  const titles = cells.map((cell) => cell.toLowerCase().replace(/^#/, ''));
  const matches = TITLES.map((pattern) => titles.flatMap((title, index) => (pattern.test(title) ? [index] : [])));
  const units = matches.flatMap(([index], column) => TITLES[column].exec(titles[index] ?? '')?.[1] ?? []);
  return { matches, units };
}
