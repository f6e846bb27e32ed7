/** Sends a client on to the server of its cluster that has its room, before it is authenticated here. */
import { MOST_HOPS } from '../browser/route.js';
import type { Matchmaker } from './matchmaker.js';
import { keyOf } from './plan.js';
import { hostOfSeat } from './seats.js';
import { idOf, type Wish } from './wish.js';

/** Servers hear of each other's rooms with a delay, and so may disagree. The last one that is asked decides alone. */
function mayRefer(query: URLSearchParams): boolean {
  return !(Number(query.get('hops')) >= MOST_HOPS);
}

/** For a room that this host does not have. @returns Undefined if it has it, or there is nobody to ask. */
export function referById(query: URLSearchParams, host: Matchmaker): Promise<string | undefined> | undefined {
  const id = idOf(query);
  if (id === undefined || host.directory.byId(id) || !mayRefer(query)) return undefined;
  return host.fleet?.addressOfRoom(id);
}

export function referByWish(query: URLSearchParams, wish: Wish, host: Matchmaker): string | undefined {
  const { fleet, directory, state } = host;
  const { kind, room, seat, options, create } = wish;
  if (!fleet || !mayRefer(query)) return undefined;
  if (kind.def.permanent) return seat === undefined ? undefined : fleet.addressOfHost(hostOfSeat(seat));
  if (room || create) return undefined;
  const key = keyOf(kind, options);
  if (state === 'ok' && directory.match(key)) return undefined;
  return fleet.addressToMatch(kind.name, key, create === undefined && kind.def.clientsCreate);
}
