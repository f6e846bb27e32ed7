/** Which room a client asks for, as the query of its URL says. */
import { messageOf, type ReplicationError, show } from '../errors.js';
import { refused } from '../server/door.js';
import type { Directory } from './directory.js';
import type { Instance } from './instance.js';
import type { Kind } from './plan.js';
import { roomOfSeat } from './seats.js';

export interface Wish {
  readonly kind: Kind;
  /** The room, if there is only one that will do. */
  readonly room: Instance | undefined;
  readonly seat: string | undefined;
  readonly options: object;
  /** Always, never, or if no room matches. */
  readonly create: boolean | undefined;
}

export function noRoom(id: string): ReplicationError {
  return refused(`it has no room with the id ${show(id)}. The room may have ended`);
}

function kindNamed(kinds: ReadonlyMap<string, Kind>, name: string | null): Kind {
  const kind = name === null && kinds.size === 1 ? [...kinds.values()][0] : kinds.get(name ?? '');
  if (kind) return kind;
  const cause = name === null ? 'it has several kinds of room' : `it has no room ${show(name)}`;
  throw refused(`${cause}. Give connect one of these as room: ${[...kinds.keys()].join(', ')}`);
}

function optionsOf({ def }: Kind, text: string | null): object {
  try {
    return def.acceptOptions(JSON.parse(text ?? '{}'));
  } catch (error) {
    throw refused(error instanceof SyntaxError ? 'options are not JSON' : messageOf(error).replace(/\.$/, ''));
  }
}

/** The room that a query names, by its id or by a seat in it. */
export function idOf(query: URLSearchParams): string | undefined {
  const seat = query.get('seat');
  return query.get('id') ?? (seat === null ? undefined : roomOfSeat(seat));
}

/** Throws the refusal for a query that no room could satisfy. */
export function wishOf(query: URLSearchParams, kinds: ReadonlyMap<string, Kind>, directory: Directory<Instance>): Wish {
  const [name, seat = undefined] = [query.get('room'), query.get('seat') ?? undefined];
  const id = idOf(query);
  if (id !== undefined) {
    const room = directory.byId(id);
    if (!room) throw noRoom(id);
    if (name !== null && name !== room.kind)
      throw refused(`the room ${id} is of the kind ${room.kind}, not ${show(name)}`);
    return { kind: kinds.get(room.kind)!, room, seat, options: {}, create: false };
  }
  const kind = kindNamed(kinds, name);
  const create = query.get('create');
  if (create !== null && !/^(0|1|false|true)$/.test(create)) throw refused(`create is ${show(create)}, not 0 or 1`);
  const options = optionsOf(kind, query.get('options'));
  return { kind, room: undefined, seat, options, create: create === null ? undefined : /1|true/.test(create) };
}
