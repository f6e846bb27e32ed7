/** The bus on NATS: core subjects for messages, and one JetStream bucket for the store. */
import { type Bus, CONFLICT, type Stored, type Written } from '../cluster/bus.js';
import { messageOf, ReplicationError } from '../errors.js';
import { within } from '../node/time.js';
import type { Stop } from '../schema/handles.js';
import type { Broker } from './dial.js';
import { sweepMarkers } from './sweep.js';
import { Watch } from './watch.js';

/** Larger pieces would keep the renewals of leases waiting. */
const MOST_BYTES = 512 * 1024;
/** The broker counts headers as payload. */
const HEADER_BYTES = 256;
/** The broker cuts a connection whose line is longer than 4,096 bytes. */
const MOST_NAME_LENGTH = 3500;
/** What may be on its way to the broker. Past that, messages are lost and requests fail. */
const MOST_UNCONFIRMED_BYTES = 64 * 1024 * 1024;
const MOST_REQUESTS = 16_384;
const CONFIRM_BYTES = 1024 * 1024;
/** JetStream's codes for a revision that is not the expected one. */
const WRONG_REVISION = [10_071, 10_164];
/** A removed key leaves a marker, and those older than this are swept about this often. */
const MARKER_MS = 10 * 60_000;
const REPORT_MS = 10_000;

export class NatsBus implements Bus {
  readonly maxBytes: number;
  isConnected = true;
  private isClosed = false;
  private unconfirmedBytes = 0;
  private isConfirming = false;
  private reportedMs = -Infinity;
  private readonly requests = new Set<(error: Error) => void>();
  private readonly watches = new Set<Watch>();
  private readonly sweeper = setInterval(() => this.sweep(), MARKER_MS * (1 + Math.random()));

  constructor(
    private readonly broker: Broker,
    private readonly report: (error: ReplicationError) => void,
  ) {
    this.maxBytes = Math.min(MOST_BYTES, broker.connection.info!.max_payload - HEADER_BYTES);
    void this.follow();
  }

  private async follow(): Promise<void> {
    for await (const status of this.broker.connection.status()) {
      if (status.type === 'error')
        this.complain(`The broker refused: ${messageOf(status.error)}. Check its permissions`);
      else if (status.type === 'disconnect') {
        if (this.isConnected) this.fail(`The broker at ${status.server} was lost. It is dialled until it answers`);
        this.cut();
      } else if (status.type === 'reconnect' && !this.isClosed) {
        this.isConnected = true;
        for (const watch of this.watches) watch.resume();
        void this.restoreBucket();
      }
    }
  }

  /** JetStream may answer later than its server does. */
  private async restoreBucket(): Promise<void> {
    try {
      await this.broker.ensureBucket();
    } catch {
      setTimeout(() => void (this.isConnected && this.restoreBucket()), 1000).unref();
    }
  }

  private cut(): void {
    this.isConnected = false;
    for (const watch of this.watches) watch.pause();
    for (const fail of this.requests) fail(new Error('The broker was lost.'));
  }

  private fail(message: string): void {
    if (!this.isClosed) this.report(new ReplicationError('SERVICE_FAILURE', `${message}.`));
  }

  /** For faults that repeat. */
  private complain(message: string): void {
    if (performance.now() < this.reportedMs + REPORT_MS) return;
    this.reportedMs = performance.now();
    this.fail(message);
  }

  private fits(name: string): boolean {
    if (name.length <= MOST_NAME_LENGTH) return true;
    this.complain(`The name ${name.slice(0, 60)}… is too long for the broker. Shorten the room's or the container's`);
    return false;
  }

  /** Counts bytes until the broker has answered a ping that was sent after them. @returns Whether they may go. */
  private admits(name: string, bytes: number): boolean {
    if (!this.isConnected || !this.fits(name)) return false;
    const hasRoom = this.unconfirmedBytes + bytes <= MOST_UNCONFIRMED_BYTES;
    if (hasRoom) this.unconfirmedBytes += name.length + bytes;
    else this.complain(`More than ${MOST_UNCONFIRMED_BYTES} bytes wait for the broker, so messages are dropped`);
    if (this.unconfirmedBytes < CONFIRM_BYTES || this.isConfirming) return hasRoom;
    const { unconfirmedBytes } = this;
    const confirmed = (): void => {
      this.unconfirmedBytes -= unconfirmedBytes;
      this.isConfirming = false;
    };
    this.isConfirming = true;
    this.broker.connection.flush().then(confirmed, confirmed);
    return hasRoom;
  }

  publish(subject: string, bytes: Uint8Array): void {
    try {
      if (this.admits(subject, bytes.length)) this.broker.connection.publish(`${this.broker.name}.${subject}`, bytes);
    } catch (error) {
      this.complain(`A message could not be sent to the broker: ${messageOf(error)}`);
    }
  }

  subscribe(subject: string, listener: (bytes: Uint8Array) => void): Stop {
    const { connection, name } = this.broker;
    if (connection.isClosed() || !this.fits(subject)) return () => {};
    const subscription = connection.subscribe(`${name}.${subject}`, {
      callback: (error, message) => void (error || listener(message.data)),
    });
    return () => subscription.unsubscribe();
  }

  /** `done` runs once, and never before this has returned. */
  private request<T>(key: string, bytes: number, work: () => Promise<T>, done: (answer: T | Error) => void): void {
    if (this.requests.size >= MOST_REQUESTS || !this.admits(key, bytes))
      return queueMicrotask(() => done(new Error('The broker takes no request now.')));
    const finish = (answer: T | Error): void => void (this.requests.delete(finish) && done(answer));
    this.requests.add(finish);
    work().then(finish, (error: unknown) => {
      if (this.requests.has(finish)) this.complain(`The broker's store did not do as asked: ${messageOf(error)}`);
      finish(error instanceof Error ? error : new Error(messageOf(error)));
    });
  }

  private async read(key: string): Promise<Stored | undefined> {
    const entry = await this.broker.bucket.get(key);
    return entry?.operation === 'PUT' ? { bytes: entry.value, revision: entry.revision } : undefined;
  }

  get(key: string, done: (stored: Stored | undefined | Error) => void): void {
    this.request(key, 0, () => this.read(key), done);
  }

  put(key: string, bytes: Uint8Array, revision: number | undefined, done: (written: Written) => void): void {
    const { bucket } = this.broker;
    const write = (): Promise<number> =>
      revision === 0 ? bucket.create(key, bytes) : bucket.put(key, bytes, { previousSeq: revision });
    this.request(key, bytes.length, () => write().catch(asConflict), done);
  }

  /** The client does not say which revision a removal has, so it answers 0. */
  remove(key: string, revision: number | undefined, done: (written: Written) => void): void {
    const write = async (): Promise<Exclude<Written, Error>> => {
      if (revision === 0) return (await this.read(key)) ? CONFLICT : 0;
      return this.broker.bucket.delete(key, { previousSeq: revision }).then(() => 0, asConflict);
    };
    this.request(key, 0, write, done);
  }

  watch(prefix: string, listener: (key: string, stored: Stored | undefined) => void, current: () => void): Stop {
    const watch = new Watch(this.broker, prefix, listener, current);
    this.watches.add(watch);
    if (this.isConnected) watch.resume();
    else watch.pause();
    return () => void (this.watches.delete(watch) && watch.stop());
  }

  private sweep(): void {
    if (this.isConnected) sweepMarkers(this.broker, MARKER_MS).catch(() => {});
  }

  async close(): Promise<void> {
    const { connection } = this.broker;
    this.isClosed = true;
    clearInterval(this.sweeper);
    for (const watch of this.watches) watch.stop();
    this.watches.clear();
    if (this.isConnected) await within(1000, connection.flush()).catch(() => {});
    this.cut();
    await connection.close();
  }
}

function asConflict(error: unknown): typeof CONFLICT {
  if (WRONG_REVISION.includes((error as { code: number }).code)) return CONFLICT;
  throw error;
}
