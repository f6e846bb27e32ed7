/** What travels on a container's subjects. */
import type { Profile } from './ledger.js';
import type { EntityRecord } from './records.js';

/** An RPC for clients, with the tick in which it was made. */
export type Announcement = readonly [tick: number, key: number, call: number, args: unknown];

/** On `state`: what has changed in a container, as far as one server has authority over it. */
export interface Block {
  readonly tick: number;
  /** The tick of the block before, by which a gap is noticed; 0 for a snapshot. */
  readonly after: number;
  readonly records: EntityRecord[];
  /** An id, a component's number (or name, if it was added), a field's number and its value, over and over. */
  readonly changes: unknown[];
  /** With the container that each went to, or null if it has ended. */
  readonly leaves: (readonly [key: number, to: string | null])[];
  readonly calls: Announcement[];
  readonly jumps: number[];
  /** What simulations have spawned. */
  readonly births: (readonly [spawner: number, prefab: number, turn: number, key: number])[];
  /** The inputs that nodes ran on, in the order of the protocol's simulations. */
  readonly inputs: (readonly [key: number, raws: unknown[]])[];
  /** The players who own what is in `records`. */
  readonly owners: Profile[];
  /** The nodes whose manual predicates are to run again. */
  readonly invalid: number[];
}

/** Blocks are small and many, so they travel without the names of their parts. */
export function packBlock(block: Block): unknown[] {
  const { tick, after, records, changes, leaves, calls, jumps, births, inputs, owners, invalid } = block;
  return [tick, after, records, changes, leaves, calls, jumps, births, inputs, owners, invalid];
}

export function unpackBlock(parts: unknown[]): Block {
  const [tick, after, records, changes, leaves, calls, jumps, births, inputs, owners, invalid] = parts;
  return { tick, after, records, changes, leaves, calls, jumps, births, inputs, owners, invalid } as Block;
}

/** Something that is asked of an entity's authority. Each is numbered by its sender, and done once. */
export interface Errand {
  readonly serial: number;
  readonly kind: string;
  readonly body: unknown;
}

/** On `rpc`: a request for state, or all of a sender's errands for one entity that are not yet acknowledged. */
export type Request =
  { readonly wants: 'snapshot' | 'more' } | { readonly key: number; readonly errands: readonly Errand[] };

/** On `input`: the recent inputs of the players who own something in the container. */
export type Inputs = (readonly [peer: number, inputs: (readonly [tick: number, lag: number, raws: unknown[]])[]])[];
