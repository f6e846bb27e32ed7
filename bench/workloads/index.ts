/** The workloads, by name. */
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { InputError } from '../errors.js';
import { loadTrace } from './recorded.js';
import { createRich } from './rich.js';
import { createRough } from './rough.js';
import { createSynthetic, SYNTHETIC, type SyntheticOptions } from './synthetic.js';
import type { Workload } from './types.js';

export { loadTrace } from './recorded.js';

export interface TraceFile {
  readonly file: string;
  /** Metres per unit of the file. */
  readonly unit?: number;
}

export interface WorkloadOptions extends SyntheticOptions {
  /** The source of the workload named `trace`. */
  readonly trace?: TraceFile;
}

const besideProject = (name: string) => fileURLToPath(new URL(`../../../shared/traces/${name}`, import.meta.url));

/** Recordings that are kept outside the repository, so they may be absent. */
export const RECORDED: Readonly<Record<string, TraceFile>> = {
  crowd: { file: besideProject('crowd-bottleneck-16hz.txt'), unit: 1 },
  cars: { file: besideProject('rocket-league-2v2.txt'), unit: 0.01 },
};

/** The workloads that can be built here without a trace from the user. */
export function workloadNames(): string[] {
  return [
    ...Object.keys(SYNTHETIC),
    'rough',
    'rich',
    ...Object.keys(RECORDED).filter((name) => existsSync(RECORDED[name].file)),
  ];
}

/** Throws unless `createWorkload` has what it needs for this name. */
export function requireWorkload(name: string, trace?: TraceFile): void {
  const names = [...workloadNames(), ...(trace ? ['trace'] : [])];
  if (names.includes(name)) return;
  if (name === 'trace') throw new InputError('The workload "trace" needs a file. Add --trace FILE.');
  const cause = Object.hasOwn(RECORDED, name)
    ? `The workload "${name}" needs ${RECORDED[name].file}, which is missing`
    : `Unknown workload "${name}"`;
  throw new InputError(`${cause}. Choose from ${names.join(', ')}.`);
}

/** Recorded workloads ignore the scale, the seed and the tick count. */
export function createWorkload(name: string, options: WorkloadOptions = {}): Workload {
  requireWorkload(name, options.trace);
  if (name === 'rough') return createRough(options);
  if (name === 'rich') return createRich(options);
  const source = name === 'trace' ? options.trace : RECORDED[name];
  return source ? loadTrace(source.file, { name, unit: source.unit }) : createSynthetic(name, options);
}
