/** Finds the most clients that a server holds. */
import { ROOM_SEATS } from './game.js';

export interface Trial {
  readonly clients: number;
  readonly p99Ms: number;
  /** Shares of a core. */
  readonly serverBusy: number;
  readonly generatorBusy: number;
  /** Null if the clients were held. */
  readonly gaveOut: 'server' | 'generator' | null;
}

export interface Bounds {
  /** The trial with the most clients that were held, and the one with the fewest above those that were not. */
  readonly held: Trial | undefined;
  readonly lost: Trial | undefined;
}

/** It stops when the bounds are this near. */
const PRECISION = 0.03;
/** With this much of its core to spare, a server may have been held up by something else, and gets a second try. */
const IDLE = 0.15;

export function boundsOf(trials: readonly Trial[]): Bounds {
  const sorted = trials.toSorted((a, b) => a.clients - b.clients);
  const held = sorted.findLast(({ gaveOut }) => !gaveOut);
  return { held, lost: sorted.find(({ clients }) => clients > (held?.clients ?? 0)) };
}

/** @returns How many clients to try next, in whole rooms, or undefined if the search is over. */
export function nextCount(trials: readonly Trial[], least: number, most: number): number | undefined {
  const { held, lost } = boundsOf(trials);
  if (lost && lost.serverBusy < 1 - IDLE && trials.filter(({ clients }) => clients === lost.clients).length === 1) {
    return lost.clients;
  }
  if (!held) return lost ? undefined : least;
  if (lost && lost.clients <= held.clients * (1 + PRECISION)) return undefined;
  // Aiming at a full core and no further keeps a server from being swamped for the trials that follow.
  const growth = Math.min(8, Math.max(1.1, 1 / held.serverBusy));
  const wanted = lost ? (held.clients + lost.clients) / 2 : held.clients * growth;
  const count = Math.min(most, ROOM_SEATS * Math.ceil(wanted / ROOM_SEATS));
  return count > held.clients && count < (lost?.clients ?? Infinity) ? count : undefined;
}
