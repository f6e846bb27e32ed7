/** A process that runs bots. The script has it to itself, so nothing that it does can cost the command its summary. */
import { register } from 'tsx/esm/api';
import { formatProblem, type Problem } from '../../text/problem.js';
import { loadModules } from '../check-modules.js';
import { SIGNALS } from '../terminal.js';
import type { FromWorker, ToWorker } from './messages.js';
import type { Plan } from './plan.js';
import { type Script, Swarm } from './swarm.js';

const REPORT_MS = 250;
/** For the clients' goodbyes to leave, and the script's own clean-up. */
const LINGER_MS = 1500;
const NO_FUNCTION = 'Its default export must be a function: export default async (bot) => { await bot.connect(game); }';

let swarm: Swarm | undefined;
let makeSwarm: () => Swarm;
let reporting: NodeJS.Timeout | undefined;

function tell(message: FromWorker): void {
  // The command may be gone, which `disconnect` deals with.
  process.send!(message, () => {});
}

async function load(plan: Plan, share: number): Promise<void> {
  const problems: Problem[] = [];
  const [loaded] = (await loadModules([plan.script], problems)) as ({ default?: unknown } | undefined)[];
  if (loaded && typeof loaded.default !== 'function')
    problems.push({ severity: 'error', file: plan.script, message: NO_FUNCTION });
  if (problems.length > 0)
    return tell({ type: 'unusable', text: problems.map((one) => formatProblem(one)).join('\n') });
  // For what the script imports later, and for the lines in its errors.
  register();
  Error.stackTraceLimit = 50;
  makeSwarm = () => new Swarm(loaded!.default as Script, plan, share);
  tell({ type: 'loaded' });
}

function start(): void {
  const started = (swarm = makeSwarm());
  process.on('uncaughtException', (error) => started.thrown(error));
  process.on('unhandledRejection', (error) => started.thrown(error));
  reporting = setInterval(() => tell(started.report()), REPORT_MS);
  started.start();
}

function stop(isCutShort: boolean): void {
  clearInterval(reporting);
  if (!swarm) process.exit();
  process.send!(swarm.stop(isCutShort), () => process.connected && process.disconnect());
}

// A terminal signals the whole group, and the command decides what follows.
for (const signal of SIGNALS) process.on(signal, () => {});
process.on('disconnect', () => {
  clearInterval(reporting);
  swarm?.stop(true);
  setTimeout(() => process.exit(), LINGER_MS).unref();
});
process.on('message', (message: ToWorker) => {
  if (message.type === 'load') void load(message.plan, message.share);
  else if (message.type === 'start') start();
  else stop(message.isCutShort);
});
