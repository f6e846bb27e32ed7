/** The bounds on a whole host, beside those on each session. */
import { checkKeys, checkNumber } from '../checks.js';
import { type Limits, resolveLimits } from '../limits.js';

/** What `serve` takes as `limits`. Each has a default. */
export interface HostLimits extends Limits {
  /** Rooms at once, those that are starting or being disposed of included. */
  readonly rooms: number;
  /** WebSockets at once. */
  readonly connections: number;
  /** WebRTC data channels at once, open or opening. A client past this keeps to its WebSocket. */
  readonly dataChannels: number;
  /** JSON peers at once, each of which has a copy of its part of the world on the server. */
  readonly jsonPeers: number;
  /** WebSockets that are not in a room yet. */
  readonly handshakes: number;
  /** What each of those may send. */
  readonly handshakeBytes: number;
  /** WebSockets of one address. Loopback is exempt unless this is set. */
  readonly connectionsPerAddress: number;
  /** One address's attempts to connect or list. Loopback is exempt unless this is set. */
  readonly requestsPerSecond: number;
  /** Packets from one client, of any kind and by either lane, averaged over ten seconds. */
  readonly packetsPerSecond: number;
  /** The bytes of those packets. */
  readonly uploadBytesPerSecond: number;
  /** How long the setup of a room that is made on demand may take. */
  readonly setupMs: number;
  /** How long a room's async `onLeave` and `onDispose` callbacks are waited for. */
  readonly disposeMs: number;
}

/** @internal */
export const HOST_DEFAULTS: Omit<HostLimits, keyof Limits> = {
  rooms: 10_000,
  connections: 20_000,
  dataChannels: 1024,
  jsonPeers: 1024,
  handshakes: 2048,
  handshakeBytes: 128 * 1024,
  connectionsPerAddress: 256,
  requestsPerSecond: 30,
  packetsPerSecond: 4000,
  uploadBytesPerSecond: 2 * 1024 * 1024,
  setupMs: 30_000,
  disposeMs: 30_000,
};

/** @internal */
export interface AllLimits extends HostLimits {
  /** The part that each server gets. */
  readonly session: Limits;
  /** A load test, or a proxy on this machine, is many players at one address. */
  readonly loopback: Pick<HostLimits, 'connectionsPerAddress' | 'requestsPerSecond'>;
}

/** @internal */
export function resolveHostLimits(given: Partial<HostLimits> = {}): AllLimits {
  checkKeys(given, Object.keys({ ...resolveLimits(), ...HOST_DEFAULTS }), 'limits', 'BAD_ARGUMENT');
  const session = resolveLimits(Object.fromEntries(Object.entries(given).filter(([key]) => !(key in HOST_DEFAULTS))));
  const own = Object.entries(HOST_DEFAULTS).map(([key, fallback]) => [
    key,
    checkNumber(given[key as keyof HostLimits] ?? fallback, 1, Infinity, `limits.${key}`),
  ]);
  const loopback = {
    connectionsPerAddress: given.connectionsPerAddress ?? Infinity,
    requestsPerSecond: given.requestsPerSecond ?? Infinity,
  };
  return { ...session, ...(Object.fromEntries(own) as typeof HOST_DEFAULTS), session, loopback };
}
