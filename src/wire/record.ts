/**
 * A record is one whole entity, as differences from its prefab or map (rule N7). It is how anything enters a client.
 *
 *   record = id [entry] [links] lanes [mover] fields saves
 */
import type { Blueprint } from '../assets/entry.js';
import { bitsFor } from '../bits/codes.js';
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import type { Entity } from '../schema/handles.js';
import { BitWriter } from '../schema/streams.js';
import { readBlob, writeBlob } from '../schema/values/blob.js';
import type { EntityImpl } from '../world/entity.js';
import { ABSENT } from '../world/flags.js';
import type { Store } from '../world/store.js';
import type { Baseline } from './baseline.js';
import type { Layouts } from './layout.js';
import { readMask } from './motion-reader.js';
import { lowestLane, type Mover } from './movers.js';
import type { Receiver } from './receiver.js';
import { readDifferences, writeDifferences } from './values.js';

export function writeLinks(out: BitSink, { extra, key }: EntityImpl): void {
  const parent = extra?.parent;
  const owner = extra?.owner;
  if (!out.flag(parent !== undefined || owner !== undefined)) return;
  out.putSignedSmall(parent ? key - parent.key : 0);
  out.putSmall(owner?.id ?? 0);
}

export function readLinks(input: BitSource, root: EntityImpl, receiver: Receiver): void {
  if (!input.flag()) return receiver.setLinks(root, 0, 0);
  const distance = input.getSignedSmall();
  receiver.setLinks(root, distance === 0 ? 0 : root.key - distance, input.getSmall());
}

/** Writes lanes as their distance from `base`. */
export function writeLanes(out: BitSink, counts: Float64Array, base: Float64Array): void {
  for (let lane = 0; lane < counts.length; lane++) out.putSignedWide(counts[lane] - base[lane]);
}

export function readLanes(input: BitSource, counts: Float64Array, base: Float64Array): void {
  for (let lane = 0; lane < counts.length; lane++) counts[lane] = base[lane] + input.getSignedWide();
}

/** What a mover's next step builds on: its active lanes and their velocities. */
export function writeMover(out: BitSink, mover: Mover): void {
  out.put(mover.mask, mover.baseline.lanes);
  for (let lanes = mover.mask; lanes !== 0; lanes &= lanes - 1) out.putSignedSmall(mover.velocity(lowestLane(lanes)));
}

export function readMover(input: BitSource, baseline: Baseline, row: number): void {
  const mover = baseline.start(row, readMask(input, baseline));
  for (let lanes = mover.mask; lanes !== 0; lanes &= lanes - 1)
    mover.setVelocity(lowestLane(lanes), input.getSignedSmall());
}

function writeSave(out: BitSink, entity: EntityImpl, store: Store): void {
  const { core } = store.table;
  const writer = BitWriter.within(core);
  const save = (): true => {
    store.component.hooks.save!(store.accessor(entity.row), writer, entity as unknown as Entity);
    return true;
  };
  const saves = core.runsHooks && store.present[entity.row] !== ABSENT;
  const saved = saves && core.reporter.run(`${store.component.name}'s save`, save);
  if (out.flag(saved === true)) writeBlob(out, writer.toBlob());
}

/** Writes a list of records. Each id and entry is given relative to the one before. */
export class RecordWriter {
  private key = 0;
  private entryIndex = -1;
  private readonly entryBits: number;

  constructor(private readonly layouts: Layouts) {
    this.entryBits = bitsFor(layouts.core.protocol.entries.items.length);
  }

  begin(out: BitSink, count: number): void {
    out.putSmall(count);
    this.key = 0;
    this.entryIndex = -1;
  }

  write(out: BitSink, entity: EntityImpl): void {
    const { key } = entity;
    const layout = this.layouts.byTable[entity.table.index];
    const { entryIndex, savers } = layout;
    out.putSignedSmall(key - this.key - 1);
    this.key = key;
    if (entity.extra?.placement === undefined && this.entryBits > 0 && out.flag(entryIndex !== this.entryIndex)) {
      out.putLong((this.entryIndex = entryIndex), this.entryBits);
    }
    if (layout.isRoot) writeLinks(out, entity);
    this.writeMotion(out, entity);
    writeDifferences(out, layout, entity, layout.plain);
    for (let i = 0; i < savers.length; i++) writeSave(out, entity, savers[i]);
  }

  writeMotion(out: BitSink, entity: EntityImpl): void {
    const { row } = entity;
    const layout = this.layouts.byTable[entity.table.index];
    const { baseline } = layout;
    if (baseline.lanes === 0) return;
    writeLanes(out, baseline.countsOf(row), layout.baseLanesOf(entity));
    const mover = baseline.movers.of(row);
    if (out.flag(mover !== undefined)) writeMover(out, mover!);
  }
}

export class RecordReader {
  private key = 0;
  private entryIndex = 0;

  constructor(private readonly receiver: Receiver) {}

  /** @returns How many records follow. */
  begin(input: BitSource): number {
    this.key = this.entryIndex = 0;
    return input.getCount();
  }

  private readBlueprint(input: BitSource): Blueprint {
    const { core } = this.receiver.layouts;
    const placement = core.placementOf(this.key);
    if (placement) return placement;
    const entries = core.protocol.entries.items;
    if (entries.length > 1 && input.flag()) this.entryIndex = input.getIndex(entries.length);
    return entries[this.entryIndex];
  }

  read(input: BitSource): EntityImpl {
    const { receiver } = this;
    this.key += input.getSignedSmall() + 1;
    const blueprint = this.readBlueprint(input);
    if (this.key <= 0 || !blueprint?.entry.onWire) throw malformed('a record names nothing that can be sent');
    const entity = receiver.obtain(this.key, blueprint);
    const layout = receiver.layouts.of(entity.table);
    const { savers } = layout;
    if (layout.isRoot) readLinks(input, entity, receiver);
    this.readMotion(input, entity);
    readDifferences(input, layout, entity, layout.plain, receiver.journal);
    for (let i = 0; i < savers.length; i++) if (input.flag()) receiver.setSaved(entity, savers[i], readBlob(input));
    return entity;
  }

  readMotion(input: BitSource, entity: EntityImpl): void {
    const { row } = entity;
    const layout = this.receiver.layouts.byTable[entity.table.index];
    const { baseline } = layout;
    if (baseline.lanes === 0) return;
    readLanes(input, baseline.next, layout.baseLanesOf(entity));
    baseline.inject(row, this.receiver.journal);
    if (input.flag()) readMover(input, baseline, row);
    else baseline.stop(row);
  }
}
