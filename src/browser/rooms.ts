/** Asks a server over HTTP which rooms it has. */
import { checkKeys, checkName, checkNumber, isRecord } from '../checks.js';
import { badArgument, messageOf, ReplicationError, show } from '../errors.js';
import type { Json } from '../schema/field-types.js';
import type { RoomInfo } from '../server/rooms.js';

/** The options of `listRooms`. */
export interface ListOptions {
  /** Only rooms of this kind. */
  readonly room?: string;
  /** Only rooms that are neither full nor locked. */
  readonly open?: boolean;
  /** How many to skip: an answer holds at most 100. */
  readonly offset?: number;
}

const WAIT_MS = 10_000;

function listingAt(url: string | URL, { room, open, offset = 0 }: ListOptions): URL {
  let address: URL | undefined;
  try {
    address = new URL(url, typeof location === 'undefined' ? undefined : location.href);
  } catch {
    address = undefined;
  }
  if (!address || url === undefined || !/^(ws|http)s?:$/.test(address.protocol))
    throw badArgument(`listRooms needs the address that connect takes, but got ${show(url)}.`);
  address.protocol = address.protocol.replace('ws', 'http');
  address.pathname = address.pathname.replace(/\/?$/, '/rooms');
  if (room !== undefined) address.searchParams.set('room', checkName(room, 'listRooms: room', 'BAD_ARGUMENT'));
  if (open) address.searchParams.set('open', '1');
  if (offset !== 0) address.searchParams.set('offset', `${checkNumber(offset, 0, Infinity, 'listRooms: offset')}`);
  return address;
}

/** The rooms that are not private, oldest first. The type arguments are taken on trust. */
export async function listRooms<Options = Json, Metadata = Json>(
  url: string | URL,
  options: ListOptions = {},
): Promise<RoomInfo<Options, Metadata>[]> {
  checkKeys(options, ['room', 'open', 'offset'], 'listRooms', 'BAD_ARGUMENT');
  const address = listingAt(url, options);
  const place = address.origin + address.pathname;
  const failure = (message: string): ReplicationError => new ReplicationError('CONNECTION_FAILURE', message);
  const response = await fetch(address, { signal: AbortSignal.timeout(WAIT_MS) }).catch((error: unknown) => {
    throw failure(`No server answered at ${place} (${messageOf(error)}). Check the address, and serve's origins.`);
  });
  const body: unknown = await response.json().catch(() => undefined);
  if (isRecord(body) && Array.isArray(body.rooms)) return body.rooms as RoomInfo<Options, Metadata>[];
  if (isRecord(body) && typeof body.error === 'string') throw failure(body.error);
  const fix = "Leave serve's listing on, and call host.handle in an HTTP server of your own";
  throw failure(`${place} has no listing of rooms (status ${response.status}). ${fix}.`);
}
