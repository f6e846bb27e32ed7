/**
 * The reliable calls of one connection that its client may not have yet. Each is numbered by the tick of the first
 * frame that took it, and stays until the client has applied that frame or a later one.
 */
import { BitSink } from '../bits/sink.js';
import type { EntityImpl } from '../world/entity.js';
import { nodeRootOf } from '../world/tree.js';
import type { Encoded } from './connection.js';

interface Entry {
  /** `records` is a node that ended, for its calls to run on. `gone` has no bits, and an id that was waited for. */
  readonly kind: 'call' | 'records' | 'gone';
  readonly bits: number;
  readonly ids: readonly number[];
  readonly node: EntityImpl | undefined;
  tick: number;
}

/** Roughly what an entry costs beyond its bits, so that tiny calls count too. */
const ENTRY_BYTES = 64;

/** An entry on its way to another server. */
export type LoggedCall = Omit<Entry, 'node'> & { readonly bytes: Uint8Array };

export class CallLog {
  /** The roots of the nodes that have calls here, each with its last. */
  readonly nodes = new Map<EntityImpl, unknown>();
  private entries: Entry[] = [];
  /** The entries' bits, in a copy: a tick's sink holds everyone's calls. */
  private sink = new BitSink();
  /** How many of the first entries have been sent over the present transport. */
  private sent = 0;
  /** How many of the first entries the client has, and their bits. They are cut off only now and then. */
  private done = 0;
  private doneBits = 0;

  get bytes(): number {
    return Math.ceil((this.sink.bitLength - this.doneBits) / 8) + ENTRY_BYTES * (this.entries.length - this.done);
  }

  /** What the calls that are yet to be sent refer to. */
  get unsentIds(): number[] {
    return this.entries.slice(this.sent).flatMap(({ ids }) => ids);
  }

  get hasUnsent(): boolean {
    return this.sent < this.entries.length;
  }

  addCall({ sink, from, to, entity, ids }: Encoded): void {
    const node = entity && nodeRootOf(entity);
    const entry: Entry = { kind: 'call', bits: to - from, ids, node, tick: Infinity };
    this.sink.copy(sink, from, to);
    this.entries.push(entry);
    if (node) this.nodes.set(node, entry);
  }

  addRecords(write: (out: BitSink) => void): void {
    const from = this.sink.bitLength;
    write(this.sink);
    this.entries.push({ kind: 'records', bits: this.sink.bitLength - from, ids: [], node: undefined, tick: Infinity });
  }

  addGone(ids: readonly number[]): void {
    this.entries.push({ kind: 'gone', bits: 0, ids, node: undefined, tick: Infinity });
  }

  copy(): LoggedCall[] {
    let from = this.doneBits;
    return this.entries.slice(this.done).map(({ kind, bits, ids, tick }) => {
      const out = new BitSink();
      out.copy(this.sink, from, (from += bits));
      return { kind, bits, ids, tick, bytes: out.toBytes() };
    });
  }

  /** Fills an empty log with another's `copy`. */
  paste(entries: readonly LoggedCall[]): void {
    for (const { bytes, ...entry } of entries) {
      bytes.forEach((byte, i) => this.sink.put(byte, Math.min(8, entry.bits - 8 * i)));
      this.entries.push({ ...entry, node: undefined });
      if (entry.tick !== Infinity) this.sent = this.entries.length;
    }
  }

  /** Writes the unsent entries of one kind, after their count. */
  writeUnsent(out: BitSink, kind: Entry['kind']): void {
    const { entries, sent } = this;
    out.putSmall(entries.filter((entry, i) => i >= sent && entry.kind === kind).length);
    for (let i = 0, from = 0; i < entries.length; from += entries[i++].bits)
      if (i >= sent && entries[i].kind === kind) out.copy(this.sink, from, from + entries[i].bits);
  }

  markSent(tick: number): void {
    for (; this.sent < this.entries.length; this.sent++) {
      // A greeting that comes late may rewind the log past what the client has by then.
      const entry = this.entries[this.sent];
      entry.tick = Math.min(entry.tick, tick);
    }
  }

  /** The client has applied the frames up to this tick. */
  acknowledge(tick: number): void {
    for (; this.done < this.entries.length && this.entries[this.done].tick <= tick; this.done++) {
      const entry = this.entries[this.done];
      this.doneBits += entry.bits;
      if (entry.node && this.nodes.get(entry.node) === entry) this.nodes.delete(entry.node);
    }
    this.sent = Math.max(this.sent, this.done);
    // Cutting copies the rest. At every receipt, a client could have a long log copied thousands of times a second.
    if (this.done > 0 && this.doneBits / 8 + ENTRY_BYTES * this.done >= this.bytes) this.cut();
  }

  private cut(): void {
    const old = this.sink;
    this.sink = new BitSink();
    this.sink.copy(old, this.doneBits, old.bitLength);
    this.entries = this.entries.slice(this.done);
    this.sent -= this.done;
    this.done = this.doneBits = 0;
  }

  /** The client has applied the frames up to this tick, and will never get the later ones. */
  rewind(tick: number): void {
    this.acknowledge(tick);
    this.sent = this.done;
  }
}
