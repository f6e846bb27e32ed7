/** One process's share of the bots: starts them, watches their clients, and ends them. */
import { setMaxListeners } from 'node:events';
import { relative } from 'node:path';
import { performance } from 'node:perf_hooks';
import type { Protocol } from '../../assets/protocol.js';
import type { ConnectOptions } from '../../browser/connect.js';
import { now } from '../../browser/drive.js';
import { checkNumber } from '../../checks.js';
import type { Client } from '../../client/client.js';
import { badArgument, messageOf, ReplicationError, SESSION_CODES } from '../../errors.js';
import type { Bot } from '../../node/bot.js';
import { connect } from '../../node/client.js';
import { timerMs } from '../../node/time.js';
import { placeOf } from '../check-modules.js';
import { noCounts, type Report } from './messages.js';
import { meter, type Readings } from './meter.js';
import { type Plan, startMsOf } from './plan.js';
import { type TroubleKind, Troubles } from './troubles.js';

export type Script = (bot: Bot) => unknown;

/** Where a client stood when it was last looked at. */
interface Seen {
  readonly joinedMs: number;
  readonly atMs: number;
  readonly tick: number;
}

/** The ticks that piled up during a join come all at once. */
const SETTLE_MS = 1000;

const never = (): Promise<never> => new Promise(() => {});

export class Swarm {
  private counts = noCounts();
  private joinMs: number[] = [];
  private roundTripMs: number[] = [];
  private troubles = new Troubles();
  private load = performance.eventLoopUtilization();
  private readonly clients = new Map<Client, Seen>();
  private readonly lives: AbortController[] = [];
  /** A script that passes on one of these has made no error of its own. */
  private readonly counted = new WeakSet<object>();
  private running = 0;
  private joining = 0;
  private timer: NodeJS.Timeout | undefined = undefined;
  private readonly readings: Readings = {
    sent: (bytes) => void (this.counts.bytesSent += bytes),
    received: (bytes) => void (this.counts.bytesReceived += bytes),
    roundTrip: (ms) => void this.roundTripMs.push(ms),
  };

  /** @param next The index of its first bot. */
  constructor(
    private readonly script: Script,
    private readonly plan: Plan,
    private next: number,
  ) {}

  start(): void {
    const { plan } = this;
    const firstMs = now();
    const startDue = (): void => {
      const dueMs = now() - firstMs;
      for (; this.next < plan.clients && startMsOf(plan, this.next) <= dueMs; this.next += plan.processes)
        void this.run(this.next);
      if (this.next < plan.clients) this.timer = setTimeout(startDue, startMsOf(plan, this.next) - dueMs);
    };
    startDue();
  }

  private async run(index: number): Promise<void> {
    const life = new AbortController();
    const { signal } = life;
    setMaxListeners(0, signal);
    this.lives.push(life);
    const { urls } = this.plan;
    // The others follow, to fail over to.
    const route = urls.map((_, i) => urls[(index + i) % urls.length]);
    const bot: Bot = {
      index,
      url: route[0],
      signal,
      connect: (protocol, options) => this.connect(protocol, route, options as ConnectOptions, signal),
      sleep: async (ms) => {
        const waitMs = timerMs(checkNumber(ms, 0, Infinity, 'The time for bot.sleep'));
        await new Promise<void>((resolve) => setTimeout(() => signal.aborted || resolve(), waitMs).unref());
      },
    };
    this.counts.started++;
    this.running++;
    try {
      await this.script(bot);
    } catch (error) {
      this.thrown(error);
      life.abort();
    }
    this.running--;
  }

  private async connect(
    protocol: Protocol<unknown>,
    route: readonly string[],
    options: ConnectOptions = {},
    signal: AbortSignal,
  ): Promise<Client> {
    if (typeof options !== 'object' || options === null || options instanceof URL)
      throw badArgument('bot.connect takes a protocol and options. The address comes from --url.');
    if (signal.aborted) return never();
    const { conditioner: own } = options;
    // One that is no conditioner is left for `connect` to refuse.
    const conditioner = own === undefined || typeof own?.carry === 'function' ? meter(this.readings, own) : own;
    const beganMs = now();
    let client: Client;
    this.joining++;
    try {
      client = await connect(protocol, route, { ...options, conditioner });
    } catch (error) {
      if (error instanceof ReplicationError && (SESSION_CODES as readonly string[]).includes(error.code))
        this.note('failedJoins', error);
      throw error;
    } finally {
      this.joining--;
    }
    this.joinMs.push(now() - beganMs);
    this.counts.joined++;
    this.watch(client, signal);
    return signal.aborted ? never() : client;
  }

  private watch(client: Client, signal: AbortSignal): void {
    this.clients.set(client, { joinedMs: now(), atMs: now(), tick: client.world.tick });
    // Nothing in the reason tells a bot that leaves from one that the server ended.
    let isLeaving = false;
    const close = client.close.bind(client);
    const leave = (client.close = (): void => {
      isLeaving = true;
      close();
    });
    if (signal.aborted) leave();
    signal.addEventListener('abort', leave);
    client.onError((error) => this.thrown(error.code === 'HANDLER_FAILED' ? error.cause : error));
    client.onStatus((status) => void (status === 'connected' && this.counts.resumed++));
    client.onClose((reason) => {
      signal.removeEventListener('abort', leave);
      this.look(client);
      this.clients.delete(client);
      if (isLeaving) this.counted.add(reason);
      else this.note('disconnects', reason);
    });
  }

  private look(client: Client): void {
    const { counts } = this;
    const before = this.clients.get(client)!;
    const seen = { ...before, atMs: now(), tick: client.world.tick };
    this.clients.set(client, seen);
    const spanMs = seen.atMs - before.atMs;
    counts.clientMs += spanMs;
    if (client.status === 'reconnecting' || before.atMs < before.joinedMs + SETTLE_MS) return;
    counts.tickedMs += spanMs;
    counts.ticks += Math.max(0, seen.tick - before.tick);
    counts.dueTicks += (spanMs * client.world.core.protocol.tickRate) / 1000;
  }

  private note(kind: TroubleKind, error: ReplicationError): void {
    this.counted.add(error);
    this.troubles.add({ kind, code: error.code, message: error.message, count: 1 });
  }

  /** Counts what the script has thrown, anywhere. */
  thrown(error: unknown): void {
    if (this.counted.has(error as object)) return;
    const code = error instanceof ReplicationError ? error.code : error instanceof Error ? error.name : 'Error';
    const at = placeOf(error);
    const place = at && `${relative('', at.path)}:${at.line}:${at.column}`;
    this.troubles.add({ kind: 'errors', code: String(code), message: messageOf(error), place, count: 1 });
  }

  /** What has happened since the last one. */
  report(): Report {
    let connected = 0;
    for (const client of this.clients.keys()) {
      this.look(client);
      if (client.status === 'connected') connected++;
    }
    const { active, idle } = performance.eventLoopUtilization(this.load);
    this.load = performance.eventLoopUtilization();
    const { joinMs, roundTripMs, joining } = this;
    const counts = { ...this.counts, spanMs: active + idle, busyMs: active };
    const troubles = this.troubles.all();
    [this.counts, this.joinMs, this.roundTripMs, this.troubles] = [noCounts(), [], [], new Troubles()];
    const isIdle = this.next >= this.plan.clients && this.running + joining + this.clients.size === 0;
    const present = { connected, joining, reconnecting: this.clients.size - connected };
    return { type: 'report', counts, joinMs, roundTripMs, troubles, ...present, isIdle, isLast: false };
  }

  /** @returns The last report. What the end itself makes the script throw is in none. */
  stop(isCutShort: boolean): Report {
    clearTimeout(this.timer);
    const unfinished = (kind: TroubleKind, message: string, count: number): void =>
      void (count > 0 && this.troubles.add({ kind, code: 'TIMEOUT', message, count }));
    const away = [...this.clients.keys()].filter(({ status }) => status === 'reconnecting');
    unfinished('disconnects', 'The connection was lost, and not back when the run ended.', away.length);
    if (!isCutShort) unfinished('failedJoins', 'The join was still under way when the run ended.', this.joining);
    const report = this.report();
    for (const life of this.lives) life.abort();
    return { ...report, isLast: true };
  }
}
