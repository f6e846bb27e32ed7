/** `replicore gen`: compiles .qtn files, once or whenever they change. */
import { setTimeout as sleep } from 'node:timers/promises';
import { fingerprint, generate, type GenerateOptions, presence } from '../qtn/generate.js';
import { formatProblem } from '../text/problem.js';
import { counted, EXIT, SIGNALS, type Terminal } from './terminal.js';

const POLL_MS = 200;

function runOnce(inputs: readonly string[], options: GenerateOptions, terminal: Terminal): number {
  const { report, fileCount, output } = generate(inputs, options);
  const { error, warning } = report.counts;
  // Errors come last, where a terminal leaves them in view.
  const problems = ['warning', 'error'].flatMap((kind) => report.problems.filter(({ severity }) => severity === kind));
  for (const problem of problems) terminal.err(`${formatProblem(problem)}\n\n`);
  const found = `${counted(error, 'error')}, ${counted(warning, 'warning')}`;
  const shown = problems.length < error + warning || report.isFull ? ` (stopped listing at ${problems.length})` : '';
  if (!output) {
    terminal.err(`${found}${shown}. Nothing was written${error === 0 ? ', because of --strict' : ''}.\n`);
    return EXIT.failed;
  }
  const { scope, blocks, enums } = output.project;
  const count = (...kinds: string[]): number => [...blocks.keys()].filter(({ kind }) => kinds.includes(kind)).length;
  const made = [
    counted(count('component', 'global'), 'component'),
    counted(count('struct', 'union', 'input') + enums.size, 'type'),
    counted(scope.events.size, 'event'),
    counted(scope.signals.size, 'signal'),
  ];
  const warned = warning > 0 ? `, with ${counted(warning, 'warning')}${shown}` : '';
  terminal.out(`Compiled ${counted(fileCount, 'file')} to ${options.out}: ${made.join(', ')}${warned}.\n`);
  return EXIT.ok;
}

/**
 * Polls, because change events go missing on shared and network folders and when a folder is replaced. A large tree is
 * searched less often, so that watching takes a tenth of a core at most.
 */
export async function watch(
  inputs: readonly string[],
  options: GenerateOptions,
  terminal: Terminal,
  signal: AbortSignal,
): Promise<void> {
  let compiled: string | undefined;
  let last: string | undefined;
  while (!signal.aborted) {
    const startMs = performance.now();
    const sources = fingerprint(inputs, options.out);
    const now = sources + presence(options.out);
    const waitMs = Math.max(POLL_MS, 10 * (performance.now() - startMs));
    // A change must stand for one round, so that a file is not read while it is being saved.
    if (now !== compiled && (last === undefined || now === last)) {
      runOnce(inputs, options, terminal);
      compiled = sources + presence(options.out);
      terminal.out('Watching for changes.\n');
    }
    last = now;
    await sleep(waitMs, undefined, { signal }).catch(() => {});
  }
}

export async function gen(
  inputs: readonly string[],
  options: GenerateOptions & { readonly watch?: boolean },
  terminal: Terminal,
): Promise<number> {
  if (!options.watch) return runOnce(inputs, options, terminal);
  // Handled, so that an interruption cannot come between the writing of two files.
  const interruption = new AbortController();
  for (const name of SIGNALS) process.once(name, () => interruption.abort());
  await watch(inputs, options, terminal, interruption.signal);
  return EXIT.ok;
}
