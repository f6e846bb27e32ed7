/** What the sockets benchmark needs of an engine. A module of `engines/` exports the members of `SocketEngine`. */
import type { DecodedEntity, Info } from '../adapter.js';
import type { Game } from './game.js';
import type { LightSocket } from './light-socket.js';

export interface BenchHost {
  readonly port: number;
  /** Starts a room that calls `game.tick` at 30 Hz, and gives its nth client the view `game.viewer(n)`. */
  open(game: Game): Promise<{ readonly id: string; close(): unknown }>;
}

export interface Seat {
  readonly port: number;
  readonly roomId: string;
}

export interface SocketEngine {
  /** Listens on a free port of 127.0.0.1. */
  listen(info: Info): Promise<BenchHost>;
  /** Joins with the engine's own client. @returns A way to read what it holds, which throws if it has been closed. */
  joinReal(info: Info, seat: Seat): Promise<() => Iterable<DecodedEntity>>;
  /** Joins with a socket that sends what the engine's client would, and calls `onState` in place of decoding. */
  joinLight(info: Info, seat: Seat, onState: () => void): Promise<LightSocket>;
}

export const ENGINES = ['replicore', 'colyseus'] as const;
export type EngineName = (typeof ENGINES)[number];

export const loadEngine = (name: string): Promise<SocketEngine> => import(`./engines/${name}.js`);
