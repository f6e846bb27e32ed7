/** A room: a protocol, who may come in, and the game code that sets up a server for it. */
import { type Protocol, type ProtocolDef, protocolOf } from '../assets/protocol.js';
import { checkFunction, checkKeys, checkNumber } from '../checks.js';
import { badDefinition } from '../errors.js';
import type { CopiedValues } from '../schema/field.js';
import type { Server } from './server.js';

export interface RoomOptions<Auth, Join> {
  /** The most connections at once: no limit unless set. */
  readonly capacity?: number;
  /**
   * Decides who may join; its result becomes `connection.auth`. Return anything falsy, or throw, to refuse.
   * To tell the client why, throw `new ReplicationError('CONNECTION_FAILURE', why)`. Other errors go to `onError`.
   */
  authenticate?(token: string | undefined, request: { readonly join: CopiedValues<Join> }): Auth | PromiseLike<Auth>;
}

export interface Room<Auth = unknown, Join = unknown> {
  readonly '~auth': Auth;
  readonly protocol: Protocol<Join>;
}

/** @internal */
export class RoomDef {
  readonly protocol: ProtocolDef;
  readonly capacity: number;
  readonly authenticate: RoomOptions<unknown, unknown>['authenticate'];

  constructor(
    protocol: unknown,
    options: RoomOptions<unknown, unknown>,
    readonly setup: (server: never) => unknown,
  ) {
    this.protocol = protocolOf(protocol, 'room');
    const place = `The room of ${this.protocol.name}`;
    checkKeys(options, ['capacity', 'authenticate'], place, 'BAD_DEFINITION');
    this.capacity = checkNumber(options.capacity ?? Infinity, 1, Infinity, `${place}: capacity`, 'BAD_DEFINITION');
    if (Math.floor(this.capacity) !== this.capacity)
      throw badDefinition(`${place}: capacity must be a whole number, but is ${this.capacity}.`);
    this.authenticate = options.authenticate;
    if (this.authenticate !== undefined) checkFunction(this.authenticate, `${place}: authenticate`, 'BAD_DEFINITION');
    checkFunction(setup, `${place}: its last argument, the setup,`, 'BAD_DEFINITION');
    Object.freeze(this);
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

/** `setup` runs once for each server that is made from the room. If it is async, `serve` waits for it. */
export function room<Join, Auth = undefined>(
  protocol: Protocol<Join>,
  options: RoomOptions<Auth, NoInfer<Join>>,
  setup: (server: Server<Accepted<Auth>, Join>) => unknown,
): Room<Accepted<Auth>, Join> {
  return new RoomDef(protocol, options, setup) as never;
}
