/** What `replicore bots` gives a script. */
import type { Protocol } from '../assets/protocol.js';
import type { ConnectOptions } from '../browser/connect.js';
import type { Client } from '../client/client.js';

/** A script's default export is called once for each bot, with one of these. */
export interface Bot {
  /** From 0, across all the processes of a run. */
  readonly index: number;
  /** The server's address. With several, the bots take them in turn. */
  readonly url: string;
  /** Aborted when the run ends, or when this bot's function throws. */
  readonly signal: AbortSignal;
  /** As `connect` of `replicore/client`, to `url`. The client is measured, and closed when the run ends. */
  connect<Join>(protocol: Protocol<Join>, options?: ConnectOptions<NoInfer<Join>>): Promise<Client>;
  /** Resolves after so long, and never once `signal` is aborted, so a loop round it needs no condition. */
  sleep(ms: number): Promise<void>;
}
