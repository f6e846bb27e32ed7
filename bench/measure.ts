/** Measures one adapter on one workload, and verifies what its clients decode. It needs `--expose-gc`. */
import type { Adapter, BenchClient, BenchServer, Info, Send } from './adapter.js';
import { check, truth } from './check.js';
import type { RichAdapter, RichClient, RichServer } from './rich-adapter.js';
import { checkRich } from './rich-check.js';
import { median, memoryInUse, percentile, time } from './stats.js';
import { applyEvents, isRich, type RichWorkload } from './workloads/rich-types.js';
import { applyTick } from './workloads/tick.js';
import type { Viewer, Workload } from './workloads/types.js';

export interface Figures {
  readonly serverMs: number;
  readonly serverP99Ms: number;
  readonly clientMs: number;
  /** The mean per client and tick, or for one join. */
  readonly bytes: number;
  readonly heapPerEntity: number | null;
  readonly held: number;
}

/** Figures, or the reason why there are none. */
export type Outcome = Figures | { readonly note: string };

interface Samples {
  readonly serverMs: number[];
  readonly clientMs: number[];
  readonly held: number[];
  readonly bytes: number;
}

// Slow engines stop at the time budget, so they are measured over fewer ticks.
const WARM_UP = { ticks: 150, minTicks: 10, budgetMs: 1500 };
const MEASURED = { minTicks: 20, budgetMs: 2000 };
const JOINS = { warmUp: 4, measured: 5 };
// With fewer entities, compiled code and fixed costs drown the figure.
const HEAP = { ticks: 3, minEntities: 10_000 };

class Harness {
  protected readonly budgets = { warmUp: WARM_UP, measured: MEASURED };
  /** The clients whose packets are kept, decoded and verified. */
  private readonly probes: number[];
  /** Per client: null, or the packets of each flush. */
  private inboxes: (Uint8Array[][] | null)[] = [];
  /** Keeps servers alive while the heap is measured, so that freeing one cannot offset another. */
  private servers: BenchServer[] = [];
  private bytesSent = 0;
  private copyingMs = 0;

  constructor(
    private readonly adapter: Adapter,
    protected readonly workload: Workload,
    private readonly info: Info,
  ) {
    this.probes = [...new Set([0, 1, 2, 3].map((i) => Math.round((i * (workload.viewers.length - 1)) / 3)))];
  }

  /** The steady state. The first flush, which carries the initial population, is not counted. */
  stream(): Samples {
    const { ticks, viewers } = this.workload;
    const { warmUp, measured } = this.budgets;
    const server = this.start();
    this.connectAll(server);
    this.openFlush();
    server.flush(this.send);
    // A short trace keeps half of its ticks for measuring.
    const warmTicks = this.runTicks(server, 0, Math.min(warmUp.ticks, ticks.length >> 1), warmUp).length;
    this.bytesSent = 0;
    const serverMs = this.runTicks(server, warmTicks, ticks.length, measured);

    const tickCount = warmTicks + serverMs.length;
    const checkpoints = new Map([tickCount >> 1, tickCount].map((count) => [count, this.checkerAt(count)]));
    const clientMs: number[] = [];
    const held: number[] = [];
    for (const probe of this.probes) {
      const client = this.adapter.createClient(this.info);
      this.inboxes[probe]!.forEach((packets, index) => {
        const ms = time(() => packets.forEach((bytes) => client.receive(bytes)));
        if (index > warmTicks) clientMs.push(ms);
        const verify = checkpoints.get(index);
        if (verify) held.push(verify(viewers[probe], client));
      });
    }
    return { serverMs, clientMs, held, bytes: this.bytesSent / serverMs.length / viewers.length };
  }

  /** Joining a running server, which is rebuilt each time so that nothing is cached. */
  join(): Samples {
    const { ticks, viewers } = this.workload;
    const state = truth(this.workload);
    const serverMs: number[] = [];
    const clientMs: number[] = [];
    const held: number[] = [];
    for (let round = -JOINS.warmUp; round < JOINS.measured; round++) {
      const server = this.start();
      for (const tick of ticks) {
        server.flush(this.send);
        applyTick(tick, server);
      }
      this.bytesSent = 0;
      this.openFlush();
      const sendingMs = this.timeServer(() => {
        this.connectAll(server);
        server.flush(this.send);
      });
      const client = this.adapter.createClient(this.info);
      const receivingMs = time(() => this.inboxes[0]![0].forEach((bytes) => client.receive(bytes)));
      held.push(check(state, viewers[0], client.entities()));
      if (round < 0) continue;
      serverMs.push(sendingMs);
      clientMs.push(receivingMs);
    }
    return { serverMs, clientMs, held, bytes: this.bytesSent / viewers.length };
  }

  /**
   * What a second server retains after a few ticks, with its clients connected and fixed buffers included. Name
   * strings belong to the workload, so they count for no engine.
   */
  async heapPerEntity(): Promise<number> {
    const { initial, ticks } = this.workload;
    const before = await memoryInUse();
    const server = this.populate();
    this.connectAll(server);
    server.flush(() => {});
    for (let index = 0; index < Math.min(ticks.length, HEAP.ticks); index++) {
      this.play(index, server);
      server.flush(() => {});
    }
    const after = await memoryInUse();
    this.servers = [];
    return (after - before) / initial.length;
  }

  protected play(index: number, server: BenchServer): void {
    applyTick(this.workload.ticks[index], server);
  }

  /** The checker throws unless a client is right after this many ticks, and returns how many entities it holds. */
  protected checkerAt(tickCount: number): (viewer: Viewer, client: BenchClient) => number {
    const state = truth(this.workload, tickCount);
    return (viewer, client) => check(state, viewer, client.entities());
  }

  private readonly send: Send = (client, bytes) => {
    this.bytesSent += bytes.length;
    const inbox = this.inboxes[client];
    if (inbox) this.keep(inbox, bytes);
  };

  private keep(inbox: Uint8Array[][], bytes: Uint8Array): void {
    const started = performance.now();
    inbox.at(-1)!.push(new Uint8Array(bytes));
    this.copyingMs += performance.now() - started;
  }

  /** Leaves out the copies made for verification. */
  private timeServer(work: () => void): number {
    this.copyingMs = 0;
    return time(work) - this.copyingMs;
  }

  private runTicks(server: BenchServer, from: number, to: number, { minTicks, budgetMs }: typeof MEASURED): number[] {
    const samples: number[] = [];
    const deadline = performance.now() + budgetMs;
    for (let index = from; index < to; index++) {
      if (samples.length >= minTicks && performance.now() >= deadline) break;
      this.openFlush();
      const ms = this.timeServer(() => {
        this.play(index, server);
        server.flush(this.send);
      });
      samples.push(ms);
    }
    return samples;
  }

  private start(): BenchServer {
    this.servers = [];
    this.inboxes = this.workload.viewers.map((_, client) => (this.probes.includes(client) ? [] : null));
    return this.populate();
  }

  protected populate(): BenchServer {
    const server = this.adapter.createServer(this.info);
    this.servers.push(server);
    for (const entity of this.workload.initial) server.spawn(entity);
    return server;
  }

  private connectAll(server: BenchServer): void {
    for (const viewer of this.workload.viewers) server.connect(viewer);
  }

  private openFlush(): void {
    for (const client of this.probes) this.inboxes[client]!.push([]);
  }
}

class RichHarness extends Harness {
  // Events come unevenly, so bytes compare only over the same ticks.
  protected override readonly budgets = {
    warmUp: { ...WARM_UP, budgetMs: Infinity },
    measured: { ...MEASURED, budgetMs: Infinity },
  };

  constructor(
    adapter: RichAdapter,
    protected override readonly workload: RichWorkload,
    info: Info,
  ) {
    super(adapter, workload, info);
  }

  protected override populate(): BenchServer {
    const server = super.populate() as RichServer;
    applyEvents(this.workload.initialEvents, server);
    return server;
  }

  protected override play(index: number, server: RichServer): void {
    super.play(index, server);
    applyEvents(this.workload.events[index], server);
  }

  protected override checkerAt(tickCount: number) {
    return (viewer: Viewer, client: BenchClient) => checkRich(this.workload, tickCount, viewer, client as RichClient);
  }
}

type AnyAdapter = Adapter & { readonly rich?: RichAdapter };

/** A string is the reason why the adapter cannot run the workload. */
function harnessFor(adapter: AnyAdapter, workload: Workload, info: Info): Harness | string {
  if (!isRich(workload)) return adapter.unsupported?.(info) || new Harness(adapter, workload, info);
  const { rich } = adapter;
  if (typeof rich?.createServer !== 'function') return 'unsupported';
  return rich.unsupported?.(info) || new RichHarness(rich, workload, info);
}

export async function measure(adapter: AnyAdapter, workload: Workload): Promise<Outcome> {
  const info = { capacity: workload.capacity, radius: workload.viewers[0].radius };
  const harness = harnessFor(adapter, workload, info);
  if (typeof harness === 'string') return { note: harness };
  const { serverMs, clientMs, held, bytes } = workload.lateJoin ? harness.join() : harness.stream();
  return {
    serverMs: median(serverMs),
    serverP99Ms: percentile(serverMs, 0.99),
    clientMs: median(clientMs),
    bytes,
    heapPerEntity: workload.initial.length >= HEAP.minEntities ? await harness.heapPerEntity() : null,
    held: median(held),
  };
}
