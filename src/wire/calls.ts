/**
 * RPCs, messages and their results.
 *
 *   call   = 0 number [entity id] [request] [drawn moment] arguments
 *   result = 1 number request (1 value | 0 failed? reason)
 */
import { bitsFor } from '../bits/codes.js';
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import { badArgument, malformed, ReplicationError, show } from '../errors.js';
import { CallDef } from '../schema/calls.js';
import { placed, type Raw, Rejection } from '../schema/values/type.js';
import type { Core } from '../world/core.js';

export interface Call {
  readonly def: CallDef;
  /** The entity that an RPC is called on; 0 for a message. */
  readonly key: number;
  /** Matches a result to its call; 0 if none is wanted. */
  readonly request: number;
  /** A rejection, if the arguments arrived out of range. */
  readonly args: Raw;
  /** From a client, where anything is rewound: the low bits of the moment that it was drawing. */
  readonly drawn?: number;
}

/** That moment is in 32nds of a tick. */
const [DRAWN_BITS, DRAWN_PARTS] = [16, 32];

/** How many ticks ago a call's sender was drawing. */
export function lagOf(drawn: number, tick: number): number {
  const parts = (((tick % 2 ** DRAWN_BITS) * DRAWN_PARTS - drawn) << (32 - DRAWN_BITS)) >> (32 - DRAWN_BITS);
  return Math.max(0, parts / DRAWN_PARTS);
}

export interface Result {
  readonly def: CallDef;
  readonly request: number;
  readonly value: Raw;
  readonly error: ReplicationError | undefined;
}

/** Throws unless `given` is a call of this protocol. */
export function callOf({ protocol }: Core, given: unknown, place: string): CallDef {
  if (!(given instanceof CallDef)) throw badArgument(`${place} needs an RPC or a message, but got ${show(given)}.`);
  if (protocol.calls.indexOf.has(given)) return given;
  const fix = given.component ? `Use ${given.component.name} in one of its prefabs` : 'Add it to its messages';
  throw badArgument(`${place} got ${given.label}, which is not in the protocol ${protocol.name}. ${fix}.`);
}

/** Throws unless `given` is a message that may go to this side. */
export function messageTo(core: Core, given: unknown, to: 'server' | 'client', place: string): CallDef {
  const def = callOf(core, given, place);
  if (def.component) throw badArgument(`${place} got the RPC ${def.label}. Call it with entity.call().`);
  if (def.to === to || def.to === 'both') return def;
  throw badArgument(`${place} got ${def.label}, which only goes to the ${def.to}. Declare it with to: 'both'.`);
}

export function acceptArguments(core: Core, def: CallDef, args: unknown): Raw {
  try {
    return def.args.accept(args, core);
  } catch (error) {
    throw placed(error, def.label);
  }
}

function writeNumber(out: BitSink, { protocol: { calls } }: Core, def: CallDef, isResult: boolean): void {
  out.flag(isResult);
  out.putLong(calls.indexOf.get(def)!, bitsFor(calls.items.length));
}

export function writeCall(out: BitSink, core: Core, { def, key, request, args }: Call): void {
  writeNumber(out, core, def, false);
  if (def.component) out.putWide(key);
  if (def.returns) out.putSmall(request);
  if (core.isClient && core.protocol.rewound.size > 0)
    out.put(Math.round(Math.max(0, core.motion.drawnTick!) * DRAWN_PARTS) % 2 ** DRAWN_BITS, DRAWN_BITS);
  def.args.write(out, args, core);
}

export function writeResult(out: BitSink, core: Core, { def, request, value, error }: Result): void {
  writeNumber(out, core, def, true);
  out.putSmall(request);
  if (out.flag(!error)) return def.returns!.write(out, value, core);
  out.flag(error!.code === 'HANDLER_FAILED');
  out.putText(error!.message);
}

export function readCallOrResult(input: BitSource, core: Core): Call | Result {
  const isResult = input.flag();
  const { items } = core.protocol.calls;
  const def = items[input.getIndex(items.length)];
  if (isResult) {
    if (!def.returns) throw malformed(`${def.label} has no result`);
    const request = input.getSmall();
    if (input.flag()) return { def, request, value: def.returns.read(input, core), error: undefined };
    const error = new ReplicationError(input.flag() ? 'HANDLER_FAILED' : 'CALL_DROPPED', input.getText());
    return { def, request, value: undefined, error };
  }
  const key = def.component ? input.getWide() : 0;
  const request = def.returns ? input.getSmall() : 0;
  const drawn = !core.isClient && core.protocol.rewound.size > 0 ? input.get(DRAWN_BITS) : undefined;
  try {
    return { def, key, request, drawn, args: def.args.read(input, core) };
  } catch (error) {
    // A client sends each call in a packet of its own, so nothing behind a refused one is lost.
    if (error instanceof Rejection && !core.isClient) return { def, key, request, args: error };
    throw error;
  }
}
