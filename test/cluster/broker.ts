/** A broker in memory, in virtual time, with latency, loss, partitions and outages. */
import { type Bus, CONFLICT, type Stored, type Written } from '../../src/cluster/bus.js';

const TIMEOUT_MS = 1000;

interface Watch {
  readonly prefix: string;
  readonly listener: (key: string, stored: Stored | undefined) => void;
  /** The revision of each key that it has been told of. */
  readonly told: Map<string, number>;
}

export class Broker {
  nowMs = 0;
  latencyMs = 1;
  /** The share of published messages that are lost. */
  loss = 0;
  readonly store = new Map<string, Stored>();
  readonly subscribers = new Map<string, Set<{ port: Port; listener: (bytes: Uint8Array) => void }>>();
  readonly ports = new Set<Port>();
  private revision = 0;

  constructor(
    readonly random: () => number,
    readonly maxBytes = 2 ** 20,
  ) {}

  write(key: string, bytes: Uint8Array | undefined, revision: number | undefined): Written {
    if (revision !== undefined && revision !== (this.store.get(key)?.revision ?? 0)) return CONFLICT;
    this.revision++;
    if (bytes) this.store.set(key, { bytes, revision: this.revision });
    else this.store.delete(key);
    for (const port of this.ports) port.tell(key);
    return this.revision;
  }
}

/** One server's connection. What arrives waits in it until the server runs. */
export class Port implements Bus {
  readonly maxBytes: number;
  /** What the server has been given, which is the measure of its work. */
  messages = 0;
  private isCut = false;
  private due: { atMs: number; run: () => void }[] = [];
  private readonly watches = new Set<Watch>();

  constructor(private readonly broker: Broker) {
    this.maxBytes = broker.maxBytes;
    broker.ports.add(this);
  }

  setCut(isCut: boolean): void {
    this.isCut = isCut;
    for (const { told } of this.watches)
      for (const key of new Set([...told.keys(), ...this.sortedKeys()])) this.tell(key);
  }

  private sortedKeys(): string[] {
    return [...this.broker.store].sort(([, a], [, b]) => a.revision - b.revision).map(([key]) => key);
  }

  private later(run: () => void, ms = this.broker.latencyMs): void {
    this.due.push({ atMs: this.broker.nowMs + ms, run });
  }

  deliver(): void {
    const { due } = this;
    this.due = [];
    const waiting = due.filter(({ atMs, run }) => atMs > this.broker.nowMs || void run());
    this.due = [...waiting, ...this.due];
  }

  tell(key: string): void {
    const stored = this.broker.store.get(key);
    for (const { prefix, listener, told } of this.isCut ? [] : this.watches) {
      if (!key.startsWith(`${prefix}.`) || told.get(key) === stored?.revision) continue;
      if (stored) told.set(key, stored.revision);
      else told.delete(key);
      this.messages++;
      this.later(() => listener(key, stored));
    }
  }

  private check(name: string, bytes?: Uint8Array): void {
    if (!/^[\w=-]+(\.[\w=-]+)*$/.test(name)) throw new Error(`A broker would refuse the name ${name}.`);
    if (bytes && bytes.length > this.maxBytes) throw new Error(`A broker would refuse ${bytes.length} bytes.`);
  }

  publish(subject: string, bytes: Uint8Array): void {
    const { broker } = this;
    this.check(subject, bytes);
    const subscribers = this.isCut ? undefined : broker.subscribers.get(subject);
    for (const subscriber of subscribers ?? []) {
      const { port, listener } = subscriber;
      if (port.isCut || (broker.loss > 0 && broker.random() < broker.loss)) continue;
      port.messages++;
      port.later(() => subscribers!.has(subscriber) && listener(bytes));
    }
  }

  subscribe(subject: string, listener: (bytes: Uint8Array) => void): () => void {
    const { subscribers } = this.broker;
    const subscriber = { port: this, listener };
    this.check(subject);
    subscribers.set(subject, (subscribers.get(subject) ?? new Set()).add(subscriber));
    return () => void subscribers.get(subject)!.delete(subscriber);
  }

  /** An answer that is on its way when the port is cut is lost, though the request has been carried out. */
  private ask<T>(request: () => T, done: (answer: T | Error) => void): void {
    const fail = (): void => this.later(() => done(new Error('timeout')), TIMEOUT_MS);
    if (this.isCut) return fail();
    const answer = request();
    this.later(() => (this.isCut ? fail() : done(answer)), 2 * this.broker.latencyMs);
  }

  get(key: string, done: (stored: Stored | undefined | Error) => void): void {
    this.check(key);
    this.ask(() => this.broker.store.get(key), done);
  }

  put(key: string, bytes: Uint8Array, revision: number | undefined, done: (written: Written) => void): void {
    this.check(key, bytes);
    this.ask(() => this.broker.write(key, bytes.slice(), revision), done);
  }

  remove(key: string, revision: number | undefined, done: (written: Written) => void): void {
    this.ask(() => this.broker.write(key, undefined, revision), done);
  }

  watch(prefix: string, listener: Watch['listener'], current: () => void): () => void {
    const watch = { prefix, listener, told: new Map<string, number>() };
    this.watches.add(watch);
    for (const key of this.sortedKeys()) this.tell(key);
    this.later(current);
    return () => void this.watches.delete(watch);
  }

  close(): void {
    this.isCut = true;
    this.due = [];
    this.broker.ports.delete(this);
  }
}
