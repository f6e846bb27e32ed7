/** The processes of a run, as the command sees them. */
import { type ChildProcess, fork } from 'node:child_process';
import { within } from '../../node/time.js';
import type { FromWorker, Report, ToWorker } from './messages.js';
import type { Plan } from './plan.js';

export interface CrewListener {
  report(share: number, report: Report): void;
  /** What the script prints. */
  output(text: string): void;
  /** A process has ended without its last report. */
  lost(why: string): void;
}

const LOAD_MS = 120_000;
const STOP_MS = 10_000;
const STUCK =
  'A process of bots did not stop, and was killed. Does the script have a loop that never awaits bot.sleep?';

export class Crew {
  /** Resolves when each has loaded the script, or to why one could not. */
  readonly loaded: Promise<string | undefined>;
  private readonly children: ChildProcess[] = [];
  private readonly ends: Promise<void>[] = [];
  private hasStarted = false;
  private wasKilled = false;

  constructor(
    private readonly plan: Plan,
    private readonly listener: CrewListener,
  ) {
    const loads = Promise.all(Array.from({ length: plan.processes }, (_, share) => this.hire(share)));
    this.loaded = within(LOAD_MS, loads).then(async (isInTime) =>
      isInTime ? (await loads).find(Boolean) : `error: ${plan.script} did not load within ${LOAD_MS / 1000} s.`,
    );
  }

  private hire(share: number): Promise<string | undefined> {
    const { plan, listener } = this;
    const child = fork(new URL('./worker.js', import.meta.url), { stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
    this.children.push(child);
    for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', listener.output);
    child.send({ type: 'load', plan, share } satisfies ToWorker, () => {});
    let isDone = false;
    return new Promise((loaded) => {
      child.on('message', (message: FromWorker) => {
        if (message.type === 'loaded') loaded(undefined);
        if (message.type === 'unusable') loaded(message.text);
        if (message.type !== 'report') return;
        isDone = message.isLast;
        listener.report(share, message);
      });
      const end = new Promise<string>((resolve) => {
        child.on('error', ({ message }) => resolve(message));
        child.on('close', (code, signal) => resolve(signal ?? `exit code ${code}`));
      });
      this.ends.push(
        end.then((how) => {
          loaded(`error: ${plan.script} ended its process while it loaded (${how}).`);
          if (isDone || !this.hasStarted) return;
          listener.lost(this.wasKilled ? STUCK : `A process of bots ended before the run did (${how}).`);
        }),
      );
    });
  }

  private tell(message: ToWorker): void {
    for (const child of this.children) if (child.connected) child.send(message, () => {});
  }

  start(): void {
    this.hasStarted = true;
    this.tell({ type: 'start' });
  }

  /** Resolves when every process is gone. */
  async stop(isCutShort: boolean): Promise<void> {
    const ended = Promise.all(this.ends);
    this.tell({ type: 'stop', isCutShort });
    if (!this.hasStarted || !(await within(STOP_MS, ended))) this.kill();
    await ended;
  }

  kill(): void {
    this.wasKilled = true;
    for (const child of this.children) {
      child.kill('SIGKILL');
      // A process that the script started may hold these open.
      child.stdout?.destroy();
      child.stderr?.destroy();
    }
  }
}
