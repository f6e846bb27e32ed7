/** What a cluster needs of a broker. Answers come by callback, so that a simulated one needs no real time. */
import type { Stop } from '../schema/handles.js';

export interface Stored {
  readonly bytes: Uint8Array;
  /** Goes up with each write to any key. */
  readonly revision: number;
}

/** The key's revision was not the expected one. */
export const CONFLICT = 'conflict';

/** After an `Error`, a write may or may not have happened. */
export type Written = number | typeof CONFLICT | Error;

/** Subjects and keys are tokens of `[A-Za-z0-9_=-]`, joined by dots. */
export interface Bus {
  /** The most bytes of one message or value. */
  readonly maxBytes: number;
  /** At most once, and in order from one sender. It never throws. */
  publish(subject: string, bytes: Uint8Array): void;
  subscribe(subject: string, listener: (bytes: Uint8Array) => void): Stop;
  get(key: string, done: (stored: Stored | undefined | Error) => void): void;
  /** @param revision What the key must have: 0 for none, and undefined for any. */
  put(key: string, bytes: Uint8Array, revision: number | undefined, done: (written: Written) => void): void;
  remove(key: string, revision: number | undefined, done: (written: Written) => void): void;
  /**
   * Tells of every key below a prefix, then calls `current`, and then tells of each change in the order of the writes.
   * After an outage it may pass over values that were replaced, but never over a key's last state.
   */
  watch(prefix: string, listener: (key: string, stored: Stored | undefined) => void, current: () => void): Stop;
}

/** Any text as one token. Different texts give different tokens. */
export function tokenOf(text: string): string {
  return text.replace(/[^A-Za-z0-9_-]/g, (unit) => `=${unit.charCodeAt(0).toString(16).padStart(4, '0')}`) || '=';
}

export function textOf(token: string): string {
  return token.replace(/=([0-9a-f]{4})?/g, (_, hex?: string) => (hex ? String.fromCharCode(parseInt(hex, 16)) : ''));
}
