/** The way in: a greeting, authentication, a seat in the room, and the game's `onJoin`. */
import { isThenable } from '../checks.js';
import { ReplicationError } from '../errors.js';
import { type Hello, isSessionError } from '../wire/packets.js';
import type { Core } from '../world/core.js';
import { Listeners } from '../world/listeners.js';
import type { ConnectionImpl } from './connection.js';
import type { Door } from './door.js';
import type { RoomDef } from './room.js';

const NOT_AUTHENTICATED = 'The server refused: not authenticated.';

/** What is done with those who get in. */
export interface Roster {
  readonly joined: readonly ConnectionImpl[];
  /** The game is about to learn of it. */
  seat(connection: ConnectionImpl): void;
  /** It gets frames from now on. */
  begin(connection: ConnectionImpl): void;
}

export class Admission {
  readonly onStart: Listeners<[]>;
  readonly onJoin: Listeners<[ConnectionImpl]>;
  nextId = 1;
  private started = false;

  constructor(
    private readonly core: Core,
    private readonly room: RoomDef,
    private readonly door: Door,
    private readonly roster: Roster,
  ) {
    this.onStart = new Listeners('onStart', core.reporter);
    this.onJoin = new Listeners('onJoin', core.reporter);
  }

  start(): void {
    if (this.started) return;
    this.started = true;
    this.onStart.emit();
  }

  greet(connection: ConnectionImpl, hello: Hello): void {
    const { protocol, authenticate } = this.room;
    const join = (connection.join = protocol.join.copy(hello.join, this.core) as never);
    connection.state = 'authenticating';
    this.start();
    if (connection.closeReason) return;
    if (connection.pass) return this.admit(connection, connection.pass.auth);
    if (!authenticate) return this.admit(connection, undefined);
    // Every falsy result refuses, or `token && users.get(token)` would let an empty token in.
    const decide = (auth: unknown): void =>
      auth ? this.admit(connection, auth) : refuse(connection, NOT_AUTHENTICATED);
    whenDone(
      () => authenticate(hello.token, { join }),
      decide,
      (error) => this.turnAway(connection, 'authenticate', error, NOT_AUTHENTICATED),
    );
  }

  /** A callback that decides on a join has thrown. Only a reason that was meant for the client reaches it. */
  private turnAway(connection: ConnectionImpl, callback: string, error: unknown, otherwise: string): void {
    if (isSessionError(error)) return refuse(connection, error.message);
    this.core.reporter.failed(callback, error);
    refuse(connection, otherwise);
  }

  private admit(connection: ConnectionImpl, auth: unknown): void {
    if (connection.state !== 'authenticating') return;
    const refusal = this.door.refusal(this.roster.joined.length, connection.pass);
    if (refusal) return connection.end(refusal);
    connection.state = 'joining';
    // In a cluster an owner's id must mean the same on every server, as an entity's does.
    connection.id = this.core.relay ? this.core.reserveKeys(1) : this.nextId++;
    connection.auth = auth;
    this.roster.seat(connection);
    this.runOnJoin(connection);
  }

  /** A listener that failed may have left the view half set up, so then the client is shown nothing. */
  private runOnJoin(connection: ConnectionImpl): void {
    let unfinished = 1;
    const finish = (): void => {
      if (--unfinished > 0 || connection.state !== 'joining') return;
      connection.state = 'open';
      this.roster.begin(connection);
    };
    const fail = (error: unknown): void =>
      this.turnAway(connection, 'onJoin', error, 'The server refused: it could not set this player up.');
    for (const { listener, active } of this.onJoin.all) {
      if (!active || connection.state !== 'joining') continue;
      unfinished++;
      whenDone(() => listener(connection), finish, fail);
    }
    finish();
  }
}

function refuse(connection: ConnectionImpl, message: string): void {
  connection.end(new ReplicationError('CONNECTION_FAILURE', message));
}

/** Runs a callback that may be async. One that is not costs no turn of the event loop. */
function whenDone(run: () => unknown, done: (result: unknown) => void, failed: (error: unknown) => void): void {
  let result: unknown;
  try {
    result = run();
  } catch (error) {
    return failed(error);
  }
  if (isThenable(result)) void Promise.resolve(result).then(done, failed);
  else done(result);
}
