/** Plays a workload into one server a tick at a time, and keeps what its first client is sent. Ticks allocate nothing here. */
import type { Adapter, BenchClient, BenchServer, Info, Send } from './adapter.js';
import { check, truth } from './check.js';
import { applyTick } from './workloads/tick.js';
import type { Workload } from './workloads/types.js';

/** Each packet is kept behind its tick and its length. */
const HEAD_BYTES = 8;

export class Playback {
  /** The ticks so far, and what the first client was sent in them. Its join is not counted. */
  played = 0;
  bytes = 0;
  private readonly info: Info;
  private readonly server: BenchServer;
  private kept = Buffer.alloc(1 << 16);
  private keptBytes = 0;

  constructor(
    private readonly adapter: Adapter,
    private readonly workload: Workload,
  ) {
    this.info = { capacity: workload.capacity, radius: workload.viewers[0].radius };
    this.server = adapter.createServer(this.info);
    for (const entity of workload.initial) this.server.spawn(entity);
    for (const viewer of workload.viewers) this.server.connect(viewer);
    this.server.flush(this.send);
    this.bytes = 0;
  }

  /** Runs the server's next tick. */
  play(): void {
    applyTick(this.workload.ticks[this.played++], this.server);
    this.server.flush(this.send);
  }

  /** The first client's packets: those of its join, and then those of each tick. */
  packets(): Uint8Array[][] {
    const { kept } = this;
    const ticks = Array.from({ length: this.played + 1 }, (): Uint8Array[] => []);
    for (let at = 0; at < this.keptBytes;) {
      const [tick, length] = [kept.readUInt32LE(at), kept.readUInt32LE(at + 4)];
      ticks[tick].push(new Uint8Array(kept.subarray(at + HEAD_BYTES, (at += HEAD_BYTES + length))));
    }
    return ticks;
  }

  createClient(): BenchClient {
    return this.adapter.createClient(this.info);
  }

  /** Throws unless a client that has had all the packets holds the true state. Without one, it makes one. */
  verify(client = this.replay()): void {
    check(truth(this.workload, this.played), this.workload.viewers[0], client.entities());
  }

  private replay(): BenchClient {
    const client = this.createClient();
    for (const bytes of this.packets().flat()) client.receive(bytes);
    return client;
  }

  private readonly send: Send = (client, bytes) => {
    if (client === 0) this.keep(bytes);
  };

  private keep(bytes: Uint8Array): void {
    const at = this.keptBytes;
    this.bytes += bytes.length;
    this.keptBytes += HEAD_BYTES + bytes.length;
    if (this.keptBytes > this.kept.length) this.kept = Buffer.concat([this.kept], 2 * this.keptBytes);
    this.kept.writeUInt32LE(this.played, at);
    this.kept.writeUInt32LE(bytes.length, at + 4);
    this.kept.set(bytes, at + HEAD_BYTES);
  }
}
