/** Shows a run as it goes: one line that is redrawn on a terminal, and a line now and then in a log. */
import { noCounts } from './messages.js';
import type { Plan } from './plan.js';
import type { Tally } from './tally.js';
import { size, time, whole } from './text.js';

const ERASE_LINE = '\r\x1b[K';

export class Progress {
  readonly intervalMs: number;
  /** The line that is on the terminal. */
  private line = '';
  /** Whether the script has printed part of a line, which a redraw would erase. */
  private isMidLine = false;
  private before = { ...noCounts(), atMs: 0 };

  /** @param columns Undefined for a log. */
  constructor(
    private readonly write: (text: string) => void,
    private readonly columns: (() => number) | undefined,
  ) {
    this.intervalMs = columns ? 1000 : 5000;
  }

  /** Writes above the line of progress. */
  print(text: string): void {
    const erase = this.line && !this.isMidLine ? ERASE_LINE : '';
    this.isMidLine = !text.endsWith('\n');
    this.write(erase + text + (this.isMidLine ? '' : this.line));
  }

  say(line: string): void {
    this.print(`${this.isMidLine ? '\n' : ''}${line}\n`);
  }

  show(plan: Plan, tally: Tally, atMs: number): void {
    const { counts, troubles, recentRoundTripMs } = tally;
    const { before } = this;
    const trips = recentRoundTripMs.percentiles;
    const spanMs = counts.spanMs - before.spanMs;
    const amount = (count: number, what: string): string | false => count > 0 && `${whole(count)} ${what}`;
    const parts = [
      `${whole(tally.now('connected'))}/${whole(plan.clients)} in`,
      amount(tally.now('reconnecting'), 'reconnecting'),
      amount(troubles.count('failedJoins'), 'failed'),
      amount(troubles.count('disconnects'), 'lost'),
      amount(troubles.count('errors'), 'thrown'),
      trips && `round trip p95 ${time(trips.p95)}`,
      `${size((1000 * (counts.bytesReceived - before.bytesReceived)) / (atMs - before.atMs))}/s`,
      spanMs > 0 ? `bots' load ${Math.round((100 * (counts.busyMs - before.busyMs)) / spanMs)}%` : 'bots not answering',
    ];
    recentRoundTripMs.clear();
    this.before = { ...counts, atMs };
    const line = `${String(Math.round(atMs / 1000)).padStart(4)} s  ${parts.filter(Boolean).join(', ')}`;
    if (!this.columns) return this.say(line);
    // A line that wraps cannot be erased.
    this.line = line.slice(0, this.columns() - 1);
    this.write((this.isMidLine ? '\n' : ERASE_LINE) + this.line);
    this.isMidLine = false;
  }

  end(): void {
    if (this.isMidLine) this.write('\n');
    else if (this.line) this.write(ERASE_LINE);
    this.line = '';
    this.isMidLine = false;
  }
}
