/** `replicore bots`: runs a script as many clients, and says how the server bore it. */
import { constants } from 'node:os';
import { now } from '../../browser/drive.js';
import { messageOf } from '../../errors.js';
import { EXIT, SIGNALS, type Terminal } from '../terminal.js';
import { Crew } from './crew.js';
import { type BotsOptions, lengthMsOf, type Plan, planOf } from './plan.js';
import { Progress } from './progress.js';
import { type Ending, summaryOf } from './summary.js';
import { Tally } from './tally.js';
import { firstOf, opening, summaryText } from './text.js';

/** npm passes on a signal that the terminal has sent too, so only a later one is the user's second. */
const SAME_SIGNAL_MS = 500;
/** With this many failed joins and no other, the rest of the ramp would say nothing new. */
const HOPELESS_JOINS = 10;

function progressOn(terminal: Terminal): Progress {
  const { stderr, env } = process;
  const isRedrawn = stderr.isTTY && env.TERM !== 'dumb';
  return new Progress((text) => terminal.err(text), isRedrawn ? () => stderr.columns || 80 : undefined);
}

async function run(plan: Plan, isJson: boolean, terminal: Terminal): Promise<number> {
  const tally = new Tally(plan.processes);
  const progress = progressOn(terminal);
  let end!: (ending: Ending) => void;
  const ended = new Promise<Ending>((resolve) => (end = resolve));
  const crew = new Crew(plan, {
    output: (text) => progress.print(text),
    report(share, report) {
      for (const trouble of tally.add(share, report)) if (!report.isLast) progress.say(firstOf(trouble));
      const isHopeless = tally.counts.joined + tally.now('joining') === 0;
      if (isHopeless && tally.troubles.count('failedJoins') >= HOPELESS_JOINS) end('unreachable');
      else if (tally.isIdle) end('finished');
    },
    lost(message) {
      tally.troubles.add({ kind: 'errors', code: 'PROCESS_LOST', message, count: 1 });
      end('crashed');
    },
  });

  let interruption: { readonly exitCode: number; readonly atMs: number } | undefined;
  const interrupt = (signal: NodeJS.Signals): void => {
    interruption ??= { exitCode: 128 + constants.signals[signal], atMs: now() };
    if (now() - interruption.atMs > SAME_SIGNAL_MS) crew.kill();
    end('interrupted');
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    const problem = await Promise.race([crew.loaded, ended]);
    if (problem !== undefined) {
      await crew.stop(true);
      if (!interruption) progress.say(problem);
      return interruption?.exitCode ?? EXIT.failed;
    }

    progress.say(opening(plan));
    const beganMs = now();
    crew.start();
    const timer = setTimeout(end, lengthMsOf(plan), 'duration');
    const showing = setInterval(() => progress.show(plan, tally, now() - beganMs), progress.intervalMs);
    const ending = await ended;
    const elapsedMs = now() - beganMs;
    clearTimeout(timer);
    clearInterval(showing);
    await crew.stop(ending !== 'duration');
    progress.end();

    const summary = summaryOf(plan, tally, ending, elapsedMs);
    terminal.out(isJson ? `${JSON.stringify(summary, undefined, 2)}\n` : summaryText(summary));
    return interruption?.exitCode ?? (summary.ok ? EXIT.ok : EXIT.failed);
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}

export async function bots(script: string, options: BotsOptions, terminal: Terminal): Promise<number> {
  let plan: Plan;
  try {
    plan = planOf(script, options);
  } catch (error) {
    terminal.err(`error: ${messageOf(error)}\n`);
    return EXIT.usage;
  }
  return run(plan, options.json ?? false, terminal);
}
