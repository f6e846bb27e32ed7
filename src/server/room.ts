/** A room: a protocol, who may come in, and the game code that sets up a server for it. */
import { type Protocol, type ProtocolDef, protocolOf } from '../assets/protocol.js';
import { checkFunction, checkKeys, checkNumber } from '../checks.js';
import { badDefinition } from '../errors.js';
import { buildMembers, checkBoolean, type CopiedValues, defining, type Fields } from '../schema/field.js';
import { StructType } from '../schema/values/struct.js';
import { NO_WORLD, placed } from '../schema/values/type.js';
import type { Server } from './server.js';

export interface RoomOptions<Auth, Join, Options = unknown> {
  /** The most connections and reserved seats at once: no limit unless set. */
  readonly capacity?: number;
  /** Fields that a room is created with. A client is matched only with rooms that have the values it asks for. */
  readonly options?: Options;
  /** One world, which starts with `serve` and lasts with nobody in it. Otherwise rooms are made as they are needed. */
  readonly permanent?: boolean;
  /** If false, only `rooms.create` makes rooms of this kind. */
  readonly clientsCreate?: boolean;
  /** How long a room lasts with nobody in it: 0 unless set. */
  readonly emptyMs?: number;
  /** How long a client whose link broke keeps its place: 0 unless set, which ends its session at once. */
  readonly reconnectMs?: number;
  /**
   * Decides who may join; its result becomes `connection.auth`. Return anything falsy, or throw, to refuse.
   * To tell the client why, throw `new ReplicationError('CONNECTION_FAILURE', why)`. Other errors go to `onError`.
   */
  authenticate?(token: string | undefined, request: { readonly join: CopiedValues<Join> }): Auth | PromiseLike<Auth>;
}

/** A kind of room, for `serve`, `offline` or `TestNet`. */
export interface Room<Auth = unknown, Join = unknown, Options = unknown> {
  readonly '~auth': Auth;
  readonly '~options': Options;
  readonly protocol: Protocol<Join>;
}

const KEYS = ['capacity', 'options', 'permanent', 'clientsCreate', 'emptyMs', 'reconnectMs', 'authenticate'];
/** In a type's signature: the kinds of value that JSON would lose or change. */
const NOT_JSON = /\b(bytes|keyed|custom|ref|prefabRef|prototypeRef)\b/;

function optionsType(fields: unknown, place: string): StructType {
  const members = defining(place, () => buildMembers(fields, 1));
  const wrong = members.find(({ type }) => NOT_JSON.test(type.signature.replace(/"(\\.|[^"\\])*"/g, '')));
  if (!wrong) return new StructType(members);
  const fix = 'Use numbers, strings, booleans, enums, lists and structs';
  throw badDefinition(`${place}.${wrong.name} holds a value that cannot travel as JSON. ${fix}.`);
}

/** @internal */
export class RoomDef {
  readonly protocol: ProtocolDef;
  readonly capacity: number;
  readonly options: StructType;
  readonly permanent: boolean;
  readonly clientsCreate: boolean;
  readonly emptyMs: number;
  readonly reconnectMs: number;
  readonly authenticate: RoomOptions<unknown, unknown>['authenticate'];

  constructor(
    protocol: unknown,
    options: RoomOptions<unknown, unknown>,
    readonly setup: (server: never) => unknown,
  ) {
    this.protocol = protocolOf(protocol, 'room');
    const place = `The room of ${this.protocol.name}`;
    checkKeys(options, KEYS, place, 'BAD_DEFINITION');
    this.capacity = checkNumber(options.capacity ?? Infinity, 1, Infinity, `${place}: capacity`, 'BAD_DEFINITION');
    if (Math.floor(this.capacity) !== this.capacity)
      throw badDefinition(`${place}: capacity must be a whole number, but is ${this.capacity}.`);
    const time = (ms: unknown, key: string): number =>
      checkNumber(ms, 0, Infinity, `${place}: ${key}`, 'BAD_DEFINITION');
    this.options = optionsType(options.options ?? {}, `${place}: options`);
    this.permanent = checkBoolean(options.permanent, `${place}: permanent`) ?? false;
    this.clientsCreate = checkBoolean(options.clientsCreate, `${place}: clientsCreate`) ?? true;
    this.emptyMs = time(options.emptyMs ?? 0, 'emptyMs');
    this.reconnectMs = time(options.reconnectMs ?? 0, 'reconnectMs');
    const idle = (['options', 'clientsCreate', 'emptyMs'] as const).find((key) => options[key] !== undefined);
    if (this.permanent && idle)
      throw badDefinition(`${place} is permanent, so it is one world and ${idle} has no effect. Remove one of them.`);
    this.authenticate = options.authenticate;
    if (this.authenticate !== undefined) checkFunction(this.authenticate, `${place}: authenticate`, 'BAD_DEFINITION');
    checkFunction(setup, `${place}: its last argument, the setup,`, 'BAD_DEFINITION');
    Object.freeze(this);
  }

  /** Checks the values of a room's options. @returns A frozen copy, with the defaults filled in. */
  acceptOptions(given: unknown = {}): object {
    try {
      return this.options.copy(this.options.accept(given, NO_WORLD), NO_WORLD) as object;
    } catch (error) {
      throw placed(error, 'options');
    }
  }
}

/** @internal A bare protocol is a room that anyone may join. */
export function roomOf(given: unknown, place: string): RoomDef {
  return given instanceof RoomDef ? given : new RoomDef(protocolOf(given, place), {}, () => {});
}

type Accepted<Auth> =
  Exclude<Awaited<Auth>, false | null | undefined | '' | 0> extends infer A
    ? [A] extends [never]
      ? undefined
      : A
    : never;

/** Declares a kind of room. `setup` runs once for each; if it is async, nobody joins before it has finished. */
export function room<Join, Auth = undefined, Options extends Fields = Record<never, never>>(
  protocol: Protocol<Join>,
  options: RoomOptions<Auth, NoInfer<Join>, Options>,
  setup: (server: Server<Accepted<Auth>, Join, Options>) => unknown,
): Room<Accepted<Auth>, Join, Options> {
  return new RoomDef(protocol, options, setup) as never;
}
