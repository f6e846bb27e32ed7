/** Lays results out as Markdown tables. */
import type { Figures, Outcome } from './measure.js';

/** One entry of the JSON output. */
export interface Result {
  readonly workload: string;
  readonly engine: string;
  readonly runs: readonly Outcome[];
}

const TITLES: Record<keyof Figures, string> = {
  serverMs: 'server ms',
  serverP99Ms: 'server p99 ms',
  clientMs: 'client ms',
  bytes: 'bytes/client',
  heapPerEntity: 'heap B/entity',
  held: 'entities held',
};
const KEYS = Object.keys(TITLES) as (keyof Figures)[];
const COMPARED = ['serverMs', 'clientMs', 'bytes'] as const;

export const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;
const noteOf = ({ runs }: Result) => runs.find((run) => 'note' in run)?.note;

export function head(labels: string[], figures: string[]): string {
  return `${row([...labels, ...figures])}\n${row([...labels.map(() => '---'), ...figures.map(() => '--:')])}`;
}

/** Three significant digits, or a whole number from 100 up. */
export function format(value: number): string {
  if (!Number.isFinite(value)) return '';
  return value >= 100 ? Math.round(value).toLocaleString('en-US') : String(Number(value.toPrecision(3)));
}

/** NaN if the figure was not measured. */
function lowest(results: readonly Result[], key: keyof Figures): number {
  return Math.min(...results.flatMap(({ runs }) => runs.map((run) => ('note' in run ? NaN : (run[key] ?? NaN)))));
}

export const tableHead = (): string => head(['workload', 'engine'], Object.values(TITLES));

export function tableRow(result: Result): string {
  const note = noteOf(result);
  return row([result.workload, result.engine, ...(note ? [note] : KEYS.map((key) => format(lowest([result], key))))]);
}

/** Each figure takes the better Colyseus adapter. There is no table unless both sides have figures. */
export function ratioTable(results: readonly Result[]): string | undefined {
  const rows = [...new Set(results.map(({ workload }) => workload))].flatMap((workload) => {
    const measured = results.filter((result) => result.workload === workload && !noteOf(result));
    const ours = measured.filter(({ engine }) => engine === 'replicore');
    const theirs = measured.filter(({ engine }) => engine.startsWith('colyseus'));
    if (ours.length === 0 || theirs.length === 0) return [];
    return row([workload, ...COMPARED.map((key) => format(lowest(theirs, key) / lowest(ours, key)))]);
  });
  if (rows.length === 0) return undefined;
  const caption = 'Best Colyseus figure / replicore (above 1, replicore is ahead):';
  return [caption, '', head(['workload'], ['server time', 'client time', 'bytes']), ...rows].join('\n');
}
