/** What hosts tell each other of themselves and their rooms, as JSON. No world's name gives a token that starts so. */
import type { Bus, Written } from '../cluster/bus.js';
import type { Entry } from '../node/directory.js';

/** The number is the format's: hosts that would write these differently do not see each other. */
const ROOT = '=hosts1';
export const WORLD_IDS = `${ROOT}.world`;
export const NOTICES = `${ROOT}.live`;
export const HOSTS = `${NOTICES}.host`;
export const ROOMS = `${NOTICES}.room`;
export const DESKS = `${ROOT}.desk`;

export interface HostNotice {
  readonly address: string;
  /** The kinds of room that it would make one more of. */
  readonly makes: readonly string[];
  /** False in a drain, when only those with a seat or a session get in. */
  readonly isTaking: boolean;
}

export interface RoomNotice extends Entry {
  readonly host: string;
}

export function bytesOf(value: unknown): Uint8Array {
  return Buffer.from(JSON.stringify(value));
}

/** Undefined for what does not parse. */
export function valueOf<T>(bytes: Uint8Array | undefined): T | undefined {
  try {
    return (bytes && (JSON.parse(new TextDecoder().decode(bytes)) as T | null)) ?? undefined;
  } catch {
    return undefined;
  }
}

export function get<T>(bus: Bus, key: string): Promise<T | undefined | Error> {
  return new Promise((resolve) =>
    bus.get(key, (stored) => resolve(stored instanceof Error ? stored : valueOf<T>(stored?.bytes))),
  );
}

export function put(bus: Bus, key: string, value: unknown, revision?: number): Promise<Written> {
  return new Promise((resolve) => bus.put(key, bytesOf(value), revision, resolve));
}

export function remove(bus: Bus, key: string, revision?: number): Promise<Written> {
  return new Promise((resolve) => bus.remove(key, revision, resolve));
}
