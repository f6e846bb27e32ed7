/**
 * Follows the keys below a prefix. The client's own watcher takes a minute to notice that its consumer has gone, which
 * is many leases, so this one asks after its consumer and reads everything anew when in doubt.
 */
import type { JsMsg, PushConsumer } from '@nats-io/jetstream';
import type { Stored } from '../cluster/bus.js';
import type { Stop } from '../schema/handles.js';
import type { Broker } from './dial.js';

const CHECK_MS = 500;

/** One consumer's reading of the keys. */
interface Run {
  /** Keys that were known before it, and that it has not met yet. */
  readonly unmet: Set<string>;
  consumer: PushConsumer | undefined;
  stop: Stop | undefined;
  /** How many messages it has had; and, at the last check, how many it had had and the broker had sent. */
  received: number;
  checked: number;
  sent: number;
  isBusy: boolean;
}

export class Watch {
  private readonly known = new Map<string, number>();
  private readonly timer = setInterval(() => this.check(), CHECK_MS);
  private run: Run | undefined = undefined;
  private isCurrent = false;
  private isPaused = false;

  constructor(
    private readonly broker: Broker,
    private readonly prefix: string,
    private readonly listener: (key: string, stored: Stored | undefined) => void,
    private readonly current: () => void,
  ) {}

  resume(): void {
    this.drop();
    this.isPaused = false;
    const unmet = new Set(this.known.keys());
    const run = { unmet, consumer: undefined, stop: undefined, received: 0, checked: 0, sent: 0, isBusy: false };
    this.attempt((this.run = run), () => this.begin(run));
  }

  pause(): void {
    this.isPaused = true;
    this.drop();
  }

  stop(): void {
    clearInterval(this.timer);
    this.pause();
  }

  private drop(run = this.run): void {
    if (this.run === run) this.run = undefined;
    run?.stop?.();
    // The broker removes it by itself in the end.
    run?.consumer?.delete().catch(() => {});
  }

  private attempt(run: Run, work: () => Promise<void>): void {
    run.isBusy = true;
    work().then(
      () => (this.run === run ? (run.isBusy = false) : this.drop(run)),
      () => this.drop(run),
    );
  }

  private async begin(run: Run): Promise<void> {
    const { jetstream, name } = this.broker;
    // The bucket keeps one value for each key, so all its messages are the present state.
    const from = { filter_subjects: `$KV.${name}.${this.prefix}.>`, opt_start_seq: 1 };
    const consumer = (run.consumer = await jetstream.consumers.getPushConsumer(`KV_${name}`, from));
    const messages = await consumer.consume({
      callback: (message) => void (this.run === run && this.hear(run, message)),
    });
    run.stop = () => messages.stop();
    if ((await consumer.info(true)).num_pending === 0) this.caughtUp(run);
  }

  private hear(run: Run, { subject, seq, data, headers, info }: JsMsg): void {
    const key = subject.slice(`$KV.${this.broker.name}.`.length);
    run.received = info.deliverySequence;
    run.unmet.delete(key);
    if (headers?.has('KV-Operation')) this.removed(key);
    else if (this.known.get(key) !== seq) {
      this.known.set(key, seq);
      this.listener(key, { bytes: data, revision: seq });
    }
    if (info.pending === 0) this.caughtUp(run);
  }

  private removed(key: string): void {
    if (this.known.delete(key)) this.listener(key, undefined);
  }

  private caughtUp(run: Run): void {
    if (this.isCurrent || this.run !== run) return;
    this.isCurrent = true;
    this.current();
  }

  private check(): void {
    const { run } = this;
    if (!run && !this.isPaused) this.resume();
    else if (run && !run.isBusy) this.attempt(run, () => this.inspect(run));
  }

  private async inspect(run: Run): Promise<void> {
    const { delivered, num_pending: pending } = await run.consumer!.info();
    if (run.received < run.sent && run.received === run.checked) throw new Error('The last messages were lost.');
    [run.sent, run.checked] = [delivered.consumer_seq, run.received];
    if (pending > 0 || run.received < run.sent) return;
    this.caughtUp(run);
    // These went without a trace: their markers have been swept, or the store was lost.
    for (const key of run.unmet) {
      const isGone = (await this.broker.bucket.get(key))?.operation !== 'PUT';
      if (isGone && this.run === run && run.unmet.delete(key)) this.removed(key);
    }
  }
}
