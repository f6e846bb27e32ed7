/**
 * What a frame tells one client about inputs and motion, but for its shared nodes, which follow it.
 *
 *   controls = isStale, 0 | 1 tick eighths newest, then count {id} count {id field}
 *   bindings = count {age spawner prefab turn id}
 */
import type { PrefabDef } from '../assets/prefab.js';
import { bitsFor } from '../bits/codes.js';
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { readField, writeField } from './input-packet.js';
import type { Birth } from './runner.js';
import type { FieldSite } from './sites.js';

/** What the server heard since the last tick. */
export interface Receipt {
  /** The oldest input that was new, and how long before this tick it came, in eighths of a tick. */
  readonly tick: number;
  readonly eighths: number;
  /** The newest packet that it has. */
  readonly newest: number;
}

export interface Controls {
  readonly receipt: Receipt | undefined;
  /** What was teleported, and the owner-written fields in which the server has had the last word. */
  readonly jumps: readonly EntityImpl[];
  readonly overrides: readonly FieldSite[];
  /** Whether a shared node is on another server, whose state for this tick has not come in time. */
  readonly isStale: boolean;
}

export function writeControls(out: BitSink, core: Core, { receipt, jumps, overrides, isStale }: Controls): void {
  out.flag(isStale);
  if (out.flag(receipt !== undefined)) {
    out.putSignedSmall(receipt!.tick - core.tick);
    out.put(receipt!.eighths + 8, 4);
    out.putSignedSmall(receipt!.newest - receipt!.tick);
  }
  out.putSmall(jumps.length);
  for (const { key } of jumps) out.putWide(key);
  out.putSmall(overrides.length);
  for (const site of overrides) writeField(out, core.protocol, site);
}

export function readControls(input: BitSource, core: Core): Controls {
  const isStale = input.flag();
  let receipt: Receipt | undefined;
  if (input.flag()) {
    const tick = core.tick + input.getSignedSmall();
    receipt = { tick, eighths: input.get(4) - 8, newest: tick + input.getSignedSmall() };
  }
  const jumps: EntityImpl[] = [];
  for (let left = input.getCount(); left > 0; left--) {
    const entity = core.index.get(input.getWide());
    if (entity) jumps.push(entity);
  }
  const overrides: FieldSite[] = [];
  for (let left = input.getCount(); left > 0; left--) {
    const { key, component, field } = readField(input, core.protocol);
    const entity = core.index.get(key);
    const column = entity?.table.storeOf(component)?.columns[field.index];
    if (column) overrides.push({ entity: entity!, column });
  }
  return { receipt, jumps, overrides, isStale };
}

/** A node that a simulation spawned on the server, and that a client may have predicted. */
export interface Binding extends Birth {
  readonly entity: EntityImpl;
}

export function writeBindings(out: BitSink, { tick: now, catalogs }: Core, bindings: readonly Binding[]): void {
  out.putSmall(bindings.length);
  for (const { tick, spawner, prefab, turn, entity } of bindings) {
    out.putSmall(now - tick);
    out.putWide(spawner.key);
    out.putLong(catalogs.prefab.indexOf.get(prefab)!, bitsFor(catalogs.prefab.items.length));
    out.putSmall(turn);
    out.putWide(entity.key);
  }
}

export function readBindings(input: BitSource, core: Core, bind: (birth: Birth, key: number) => void): void {
  const prefabs: readonly PrefabDef[] = core.catalogs.prefab.items;
  for (let left = input.getCount(); left > 0; left--) {
    const [tick, spawner] = [core.tick - input.getSmall(), core.index.get(input.getWide())];
    const [prefab, turn, key] = [prefabs[input.getIndex(prefabs.length)], input.getSmall(), input.getWide()];
    if (spawner) bind({ tick, spawner, prefab, turn }, key);
  }
}
