/**
 * What a client sends each tick. It may be lost or overtaken, so it repeats what is not yet acknowledged.
 *
 *   input = tick frameAge count {age lag {0 (as before) | 1 values}} count {write} count {id watch}
 *   write = age (0 | 1 jumpAge) id field value
 */
import type { ProtocolDef } from '../assets/protocol.js';
import { bitsFor } from '../bits/codes.js';
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import type { ComponentDef, FieldDef } from '../schema/component.js';
import type { Raw } from '../schema/values/type.js';
import type { Core } from '../world/core.js';
import { LAG_PARTS, neutralInputs, type TickInput } from './inputs.js';
import type { FieldSite } from './sites.js';

/** A request to get, or no longer to get, what is needed to simulate another's node. */
export type Watch = readonly [key: number, wanted: boolean];

export interface Write {
  readonly tick: number;
  /** The tick at which its owner teleported the entity, if the server may not have heard of that; otherwise 0. */
  readonly jumpTick: number;
  /** The newest frame that the client had applied. */
  readonly frameTick: number;
  readonly key: number;
  readonly component: ComponentDef;
  readonly field: FieldDef;
  readonly raw: Raw;
}

export interface InputPacket {
  readonly tick: number;
  readonly inputs: readonly TickInput[];
  readonly writes: readonly Write[];
  readonly watches: readonly Watch[];
}

export function writeField(out: BitSink, { components }: ProtocolDef, { entity, column }: FieldSite): void {
  const { component } = column.store;
  out.putWide(entity.key);
  out.putLong(components.indexOf.get(component)!, bitsFor(components.items.length));
  out.putLong(column.field!.index, bitsFor(component.fields.length));
}

export function readField(input: BitSource, { components }: ProtocolDef): Pick<Write, 'key' | 'component' | 'field'> {
  const key = input.getWide();
  const component = components.items[input.getIndex(components.items.length)];
  const field = component.fields[input.getIndex(component.fields.length)];
  if (!field.replicated) throw malformed('it names a field that is never sent');
  return { key, component, field };
}

export function writeInputPacket(
  out: BitSink,
  core: Core,
  tick: number,
  inputs: readonly TickInput[],
  writes: readonly (FieldSite & Pick<Write, 'tick' | 'jumpTick'>)[],
  watches: readonly Watch[],
): void {
  out.putWide(tick);
  out.putSignedSmall(tick - core.tick);
  out.putSmall(inputs.length);
  let [before, parts] = [neutralInputs(core), 0];
  for (const { tick: own, lag, raws } of inputs) {
    out.putSmall(tick - own);
    out.putSignedSmall(Math.round(lag * LAG_PARTS) - parts);
    parts = Math.round(lag * LAG_PARTS);
    core.protocol.simulations.forEach(({ input }, i) => {
      if (input.members.length > 0 && out.flag(!input.same(raws[i], before[i]))) input.write(out, raws[i], core);
    });
    before = raws;
  }
  out.putSmall(writes.length);
  for (const site of writes) {
    out.putSmall(tick - site.tick);
    if (out.flag(site.jumpTick > 0)) out.putSmall(tick - site.jumpTick);
    writeField(out, core.protocol, site);
    site.column.write(out, site.entity.row);
  }
  out.putSmall(watches.length);
  for (const [key, wanted] of watches) {
    out.putWide(key);
    out.flag(wanted);
  }
}

/** Throws a rejection for a value that is out of range. @param most How many inputs a packet may have. */
export function readInputPacket(input: BitSource, core: Core, most: number): InputPacket {
  const { protocol } = core;
  const tick = input.getWide();
  const frameTick = tick - input.getSignedSmall();
  const count = input.getCount();
  if (count > most) throw malformed('it has more inputs than a client keeps');
  let [raws, parts] = [neutralInputs(core), 0];
  const inputs = Array.from({ length: count }, () => {
    const own = tick - input.getSmall();
    parts += input.getSignedSmall();
    raws = protocol.simulations.map(({ input: type }, i) =>
      type.members.length > 0 && input.flag() ? type.read(input, core) : raws[i],
    );
    return { tick: own, lag: parts / LAG_PARTS, raws };
  });
  const writes = Array.from({ length: input.getCount() }, () => {
    const own = tick - input.getSmall();
    const jumpTick = input.flag() ? tick - input.getSmall() : 0;
    const place = readField(input, protocol);
    return { tick: own, jumpTick, frameTick, ...place, raw: protocol.typeOf(place.field).read(input, core) };
  });
  const watches = Array.from({ length: input.getCount() }, (): Watch => [input.getWide(), input.flag()]);
  input.finish();
  return { tick, inputs, writes, watches };
}
