/**
 * Books every bit that a client decodes to the field, call or part of the frame that it is for. It only watches how far
 * each reader gets, so the figures are those of the real packets, and add up to their length.
 */
import { BitSink } from '../bits/sink.js';
import { BitSource } from '../bits/source.js';
import type { Client } from '../client/client.js';
import type { FrameReader } from '../client/frames.js';
import type { Pacing } from '../client/pacing.js';
import { split } from '../recording/format.js';
import { applyKey } from '../recording/key-reader.js';
import type { Baseline } from '../wire/baseline.js';
import { type Call, type Result, writeCall, writeResult } from '../wire/calls.js';
import type { Column } from '../world/column.js';
import type { Core } from '../world/core.js';
import type { Table } from '../world/table.js';
import { ValueColumn } from '../world/value-column.js';
import { intercept } from './intercept.js';
import { walkMotion } from './motion-bits.js';
import type { Account, Tally } from './tally.js';

export const ENGINE = '(engine)';
const CALLS = '(calls)';

export class Meter {
  private readonly frames: FrameReader;
  private readonly ahead = new BitSource();
  private readonly scratch = new BitSink();
  private readonly watched = new WeakSet<Table | Pacing>();
  private readonly accounts = new Map<Column, Account>();

  /** @param serverCore Calls are measured by encoding them again, as the server did. */
  constructor(
    private readonly client: Client,
    private readonly serverCore: Core,
    private readonly tally: Tally,
  ) {
    const { core } = client.world;
    const frames = (this.frames = client.applier.frames);
    const { motion } = client.applier;
    const engine = (name: string): Account => tally.account(ENGINE, name);
    intercept(core, 'tableOf', core.tableOf, (tableOf) => (subject) => this.watchTable(tableOf(subject)));
    this.book(frames['records'], 'read', frames['records'].read, engine('ids and links of arrivals'));
    this.book(frames.parts, 'read', frames.parts.read, engine('parts of big snapshots'));
    this.book(motion, 'readControls', motion.readControls, engine('prediction'));
    this.watchMotion();
    intercept(frames, 'read', frames.read, (read) => (...args) => {
      const delivery = read(...args);
      this.bookCalls(delivery.calls);
      return delivery;
    });
    intercept(frames, 'readLoose', frames.readLoose, (read) => () => this.bookCalls(read()));
  }

  /** Gives the client its first state, which no connection was sent and so is not booked. */
  start(key: Uint8Array): void {
    this.ahead.load(split(key).pieces[0]);
    applyKey(this.client.applier, key);
    this.tally.discard();
  }

  /** Has the client apply a frame, or a packet of loose calls. */
  apply(packet: Uint8Array, nowMs: number): void {
    const { tally } = this;
    const before = tally.total;
    this.ahead.load(packet);
    this.client.applier.apply(packet, nowMs);
    tally.add(tally.account(ENGINE, 'headers and addressing'), 8 * packet.length - (tally.total - before));
  }

  /** Books what a method reads, less what is booked meanwhile. A part was paid for when it came, so only the frame counts. */
  private book<M extends (...args: never[]) => unknown>(object: object, name: string, method: M, to: Account): void {
    const { tally, frames } = this;
    const wrap = (run: M) => {
      return (...args: never[]): unknown => {
        const [from, booked] = [frames.input.bit, tally.total];
        const result = run(...args);
        tally.add(to, frames.input.bit - from - (tally.total - booked));
        return result;
      };
    };
    intercept(object, name, method, wrap as (run: M) => M);
  }

  private watchTable(table: Table): Table {
    if (this.watched.has(table)) return table;
    this.watched.add(table);
    for (const column of table.columns) {
      const account = this.tally.account(column.store.component.name, column.field?.name ?? '(on or off)');
      this.accounts.set(column, account);
      this.book(column, 'read', column.read, account);
      if (column instanceof ValueColumn) this.book(column, 'applyPatch', column.applyPatch, account);
    }
    return table;
  }

  private bookCalls<C extends readonly (Call | Result)[]>(calls: C): C {
    const { scratch, serverCore, tally } = this;
    for (const call of calls) {
      scratch.reset();
      if ('args' in call) writeCall(scratch, serverCore, call);
      else writeResult(scratch, serverCore, call);
      tally.add(tally.account(CALLS, call.def.label + ('args' in call ? '' : ' (result)')), scratch.bitLength);
    }
    return calls;
  }

  private bookLanes({ tracks }: Baseline, bits: ArrayLike<number>): void {
    for (const { column, lane, count } of tracks)
      for (let at = lane; at < lane + count; at++) this.tally.add(this.accounts.get(column)!, bits[at]);
  }

  /** A second reader of the packet, at the place that the client's has got to. */
  private lookAhead(): BitSource {
    this.ahead['bit'] = this.frames.input.bit;
    return this.ahead;
  }

  private watchMotion(): void {
    const { frames } = this;
    const layouts = this.client.applier.mirror.layouts.byTable;
    intercept(frames, 'readMotion', frames['readMotion'], (read) => () => {
      if (frames.pacing) this.watchPacing(frames.pacing);
      else walkMotion(this.lookAhead(), frames.list.moving).forEach((bits, of) => this.bookLanes(of, bits));
      read();
    });
    intercept(frames['records'], 'readMotion', frames['records'].readMotion, (read) => (input, entity) => {
      const { baseline } = layouts[entity.table.index];
      const ahead = this.lookAhead();
      const sizeOfNext = (): number => {
        const from = ahead.bit;
        ahead.getSignedWide();
        return ahead.bit - from;
      };
      if (input === frames.input) this.bookLanes(baseline, Array.from({ length: baseline.lanes }, sizeOfNext));
      read(input, entity);
    });
  }

  /** Each lane of a stride begins with one small number, so those mark where the lanes meet. */
  private watchPacing(pacing: Pacing): void {
    if (this.watched.has(pacing)) return;
    this.watched.add(pacing);
    intercept(pacing, 'stride', pacing['stride'], (stride) => (input, queue, trace) => {
      const starts: number[] = [];
      const stop = intercept(input, 'getSmall', input.getSmall, (get) => () => {
        starts.push(input.bit);
        return get();
      });
      stride(input, queue, trace);
      stop();
      const sizes = starts.map((start, lane) => (starts[lane + 1] ?? input.bit) - start);
      this.bookLanes(trace!.baseline, sizes);
    });
  }
}
