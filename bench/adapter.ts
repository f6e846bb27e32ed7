/**
 * The contract between the benchmark and an engine. An adapter is an ES module that exports the members of `Adapter`.
 *
 * TypeScript adapters run under tsx, which sets the `name` of a named function each time one is created. That is
 * slow, so a timed path should not contain `const helper = () => ...` or a nested function declaration.
 */
import type { DecodedEntity, Sink, Viewer } from './workloads/types.js';

export type { DecodedEntity, Entity, Viewer } from './workloads/types.js';

export interface Info {
  /** Ids are below this. */
  readonly capacity: number;
  /** In metres; Infinity if all see all. */
  readonly radius: number;
}

/** The bytes need only stay valid during the call. */
export type Send = (client: number, bytes: Uint8Array) => void;

export interface BenchServer extends Sink {
  /** Adds a client. Clients are numbered from 0 in order of arrival. */
  connect(viewer: Viewer): void;
  /** Ends the tick, and calls `send` for each packet. */
  flush(send: Send): void;
}

export interface BenchClient {
  /** Decodes and applies one packet. */
  receive(bytes: Uint8Array): void;
  /** What the client holds, in metres and radians. It is not timed. */
  entities(): Iterable<DecodedEntity>;
}

export interface Adapter {
  createServer(info: Info): BenchServer;
  createClient(info: Info): BenchClient;
  /** A reason to skip the workload, if there is one. */
  unsupported?(info: Info): string | undefined;
}
