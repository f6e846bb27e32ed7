/** Every bound on what a peer or a value may cost. */
import { checkKeys, checkNumber } from './checks.js';

/** The bounds of a session. Each has a default, and each side uses its own. */
export interface Limits {
  /** The largest packet that a client may send. */
  readonly messageBytes: number;
  /** Calls and messages from one client, averaged over ten seconds. */
  readonly callsPerSecond: number;
  /** Bytes waiting for a client to take them, or for the server's next tick. */
  readonly queuedBytes: number;
  /** Bytes that a client has received and not yet applied. */
  readonly inboxBytes: number;
  /** A peer that is not heard for this long is gone. */
  readonly silenceMs: number;
  /** Calls that wait for a reference. */
  readonly waitlistCalls: number;
  /** How long a call or a `wait` reference waits for its referent. */
  readonly waitlistMs: number;
  /** How far a client predicts past the newest frame, and how far `server.rewind` goes back. */
  readonly rollbackMs: number;
  /** How long a missing input repeats the last one. */
  readonly inputRepeatMs: number;
  /** Others' nodes that one client may simulate. */
  readonly simulatedNodes: number;
  /** The bytes of snapshots that one client is sent in a tick. Larger ones are spread over several. */
  readonly snapshotBytes: number;
  /** The same for the entities in them. */
  readonly snapshotEntities: number;
}

const DEFAULTS: Limits = {
  messageBytes: 256 * 1024,
  callsPerSecond: 200,
  queuedBytes: 4 * 1024 * 1024,
  inboxBytes: 256 * 1024 * 1024,
  silenceMs: 10_000,
  waitlistCalls: 1024,
  waitlistMs: 5000,
  rollbackMs: 1000,
  inputRepeatMs: 250,
  simulatedNodes: 256,
  snapshotBytes: 32 * 1024,
  snapshotEntities: 2048,
};

/** Defaults of a field's `max` option. */
export const MAX_BYTES = 65_536;
export const MAX_ELEMENTS = 65_536;

/** Nesting of types, JSON and entities. */
export const MAX_DEPTH = 64;
export const MAX_PREFAB_ENTITIES = 65_536;
/** A text file that the engine reads: a prefab, a map, a .qtn file. */
export const MAX_FILE_BYTES = 64 * 1024 * 1024;
/** The entities of a map, and of all the prefabs and maps of one `loadAssets`. */
export const MAX_ASSET_ENTITIES = 2_097_152;
export const MAX_ASSET_FILES = 65_536;
/** Assets that extend or nest one another. */
export const MAX_ASSET_CHAIN = 128;
/** Nesting of JSON in a file: two levels for each entity, and then its values. */
export const MAX_FILE_DEPTH = 320;
export const MAX_PROBLEMS = 1000;
/** Distinct pairs of condition and group on one entity: each is a bit of a small integer. */
export const MAX_GUARDS = 30;
export const MAX_SAVE_BYTES = 2 ** 30;

export function resolveLimits(limits: Partial<Limits> = {}): Limits {
  checkKeys(limits, Object.keys(DEFAULTS), 'limits', 'BAD_ARGUMENT');
  const entries = Object.entries(DEFAULTS).map(([key, fallback]) => [
    key,
    checkNumber(limits[key as keyof Limits] ?? fallback, 1, Infinity, `limits.${key}`),
  ]);
  return Object.freeze(Object.fromEntries(entries) as Limits);
}
