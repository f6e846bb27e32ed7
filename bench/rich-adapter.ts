/**
 * The optional contract for the workload `rich`. An adapter that supports it also exports `rich`, a `RichAdapter`.
 * Decoded entities refer to each other by name, so an engine may use any ids it likes.
 */
import type { BenchClient, BenchServer, DecodedEntity, Info } from './adapter.js';
import type { RichSink, Stack } from './workloads/rich-types.js';

export type RichServer = RichSink & Pick<BenchServer, 'connect' | 'flush'>;

export interface DecodedRichEntity extends DecodedEntity {
  parent: string | null;
  target: string | null;
  /** Empty where the client holds none. */
  inventory: readonly Stack[];
}

export interface ReceivedCall {
  readonly type: 'attack' | 'hit';
  /** The names that the call's entities had on the client when its handler ran. */
  readonly on: string | undefined;
  readonly other: string | undefined;
  readonly value: number;
}

export interface RichClient extends BenchClient {
  entities(): Iterable<DecodedRichEntity>;
  /** Every call so far, in the order in which the handlers ran. */
  readonly calls: readonly ReceivedCall[];
}

export interface RichAdapter {
  createServer(info: Info): RichServer;
  createClient(info: Info): RichClient;
  /** A reason to skip the workload, if there is one. */
  unsupported?(info: Info): string | undefined;
}
