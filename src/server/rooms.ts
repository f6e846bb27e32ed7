/** The rooms of a host, as a game's code sees them. Every answer is a promise, so that it may come from elsewhere. */
import { badArgument, ReplicationError } from '../errors.js';
import type { Json } from '../schema/field-types.js';
import type { CopiedValues, InputValues } from '../schema/field.js';
import { JsonType } from '../schema/values/json.js';
import { placed } from '../schema/values/type.js';
import type { Door } from './door.js';
import type { Room } from './room.js';
import type { Server } from './server.js';

/** A room, as a listing has it. */
export interface RoomInfo<Options = Json, Metadata = Json> {
  /** What `connect` takes as `id`. */
  readonly id: string;
  /** Its kind: the name under which it is served. */
  readonly room: string;
  /** What it was created with. */
  readonly options: Options;
  /** Its `server.metadata`. */
  readonly metadata: Metadata;
  /** Its connections, those that have dropped and may come back included. */
  readonly players: number;
  /** Seats that are kept for someone. */
  readonly reserved: number;
  /** Null if there is no limit. */
  readonly capacity: number | null;
  /** Whether it takes only clients that have a seat or are resuming. */
  readonly locked: boolean;
}

/** The options of `rooms.create`. */
export interface CreateOptions<Options = unknown> {
  /** The values of the room's `options`. */
  readonly options?: unknown extends Options ? object : InputValues<Options>;
  /** Locks it from the start, so that no stranger gets in before the seats are reserved. */
  readonly locked?: boolean;
  /** Keeps it out of listings and matching from the start. */
  readonly private?: boolean;
}

/** The options of `rooms.reserve`. */
export interface SeatOptions {
  /** Becomes `connection.seat`. The client never sees it. */
  readonly data?: Json;
  /** How long the seat is kept: 60,000 unless set. */
  readonly expiresMs?: number;
}

type Copied<Options> = unknown extends Options ? Json : CopiedValues<Options>;

/** The rooms of a host: `server.rooms` and `host.rooms`. */
export interface Rooms {
  /** Starts a room of a kind that is served, and resolves when its setup has finished. */
  create<Auth, Join, Options>(
    room: Room<Auth, Join, Options> | string,
    options?: CreateOptions<NoInfer<Options>>,
  ): Promise<RoomInfo<Copied<Options>>>;
  /** Keeps a seat in the room with this id. Resolves to the secret that `connect` takes as `seat`, once. */
  reserve(id: string, options?: SeatOptions): Promise<string>;
  /** The rooms of one kind or of all, oldest first, without the private ones. */
  list<Auth, Join, Options>(room?: Room<Auth, Join, Options> | string): Promise<RoomInfo<Copied<Options>>[]>;
}

/** @internal What a host of many rooms gives each server. */
export interface Hosting {
  readonly door: Door;
  readonly rooms: Rooms;
  /** Runs before the setup, so that a server whose setup throws can still be disposed of. */
  adopt(server: Server): void;
}

/** Of a room's metadata and of a seat's data. A listing repeats the first for every room. */
const JSON_BYTES = 4096;

/** @internal @returns A frozen copy. */
export function acceptJson(value: unknown, place: string): Json {
  const type = new JsonType(Infinity);
  let copy: Json;
  try {
    copy = type.copy(type.accept(value)) as Json;
  } catch (error) {
    throw placed(error, place);
  }
  const { length } = new TextEncoder().encode(JSON.stringify(copy));
  if (length <= JSON_BYTES) return copy;
  const cause = `${place} holds at most ${JSON_BYTES} bytes of JSON, but got ${length}`;
  throw new ReplicationError('LIMIT_EXCEEDED', `${cause}. Keep a key here, and the rest elsewhere.`);
}

function unhosted(): Promise<never> {
  return Promise.reject(badArgument('server.rooms has no rooms: this server stands alone. Run it with serve.'));
}

/** @internal */
export const NO_ROOMS: Rooms = { create: unhosted, reserve: unhosted, list: unhosted };
