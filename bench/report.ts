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
export const RATIO_TITLES = ['server time', 'client time', 'bytes'];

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

/** The lowest figure of the engines whose names match, or NaN if none has one. */
function best(results: readonly Result[], workload: string, engines: RegExp, key: keyof Figures): number {
  const measured = results.filter((one) => one.workload === workload && engines.test(one.engine) && !noteOf(one));
  return measured.length > 0 ? lowest(measured, key) : NaN;
}

const workloadsOf = (results: readonly Result[]) => [...new Set(results.map(({ workload }) => workload))];

/** For each of `RATIO_TITLES`, the better Colyseus adapter's figure divided by ours, and by the limit's or else NaN. */
export interface Ratios {
  readonly workload: string;
  readonly pairs: readonly (readonly [ours: number, limit: number])[];
}

/** A workload is left out unless both Replicore and Colyseus have figures. */
export function ratiosOf(results: readonly Result[]): Ratios[] {
  return workloadsOf(results).flatMap((workload) => {
    const pairs = COMPARED.map((key) => {
      const ratio = (engine: RegExp) =>
        best(results, workload, /^colyseus/, key) / best(results, workload, engine, key);
      return [ratio(/^replicore$/), ratio(/^limit$/)] as const;
    });
    return Number.isNaN(pairs[0][0]) ? [] : { workload, pairs };
  });
}

function table(labels: string[], figures: string[], rows: string[][]): string | undefined {
  return rows.length > 0 ? [head(labels, figures), ...rows.map(row)].join('\n') : undefined;
}

export function ratioTable(results: readonly Result[]): string | undefined {
  const rows = ratiosOf(results).map(({ workload, pairs }) => [workload, ...pairs.flat().map(format)]);
  return table(
    ['workload'],
    RATIO_TITLES.flatMap((title) => [title, 'limit']),
    rows,
  );
}

/** The server time through `world.columns`, as a multiple of each other way's. */
export function columnsTable(results: readonly Result[]): string | undefined {
  const rows = workloadsOf(results).flatMap((workload) => {
    const [ms, ...others] = [/^replicore-columns$/, /^replicore$/, /^bitecs/, /^limit$/].map((engines) =>
      best(results, workload, engines, 'serverMs'),
    );
    return Number.isNaN(ms) ? [] : [[workload, format(ms), ...others.map((other) => format(ms / other))]];
  });
  return table(['workload'], ['columns ms', '÷ assignment', '÷ bitecs', '÷ limit'], rows);
}

/** An engine that cannot run a workload has no row. */
export function figuresTable(results: readonly Result[]): string {
  return [tableHead(), ...results.filter((result) => !noteOf(result)).map(tableRow)].join('\n');
}
