/**
 * Sessions that move between servers. Each is in the store under its resume token. A server that is shown a token it
 * does not know first gathers what that player saw, and then takes the session from its home, or from the store if
 * that has died.
 */
import { ticksIn } from '../motion/inputs.js';
import type { LoggedCall } from '../server/call-log.js';
import type { ConnectionImpl } from '../server/connection.js';
import { WORLD } from '../server/feed.js';
import type { Workings } from '../server/workings.js';
import type { Resume } from '../wire/packets.js';
import { tokenOf } from './bus.js';
import type { Channels } from './channels.js';
import type { Finder } from './finder.js';
import type { Leases } from './leases.js';
import type { Profile } from './ledger.js';
import { applyProfile, type Peers } from './peers.js';
import type { Roster } from './roster.js';
import type { Task, Tasks } from './tasks.js';
import type { Views, Wish } from './views.js';

const REVIEW_TICKS = 16;
/** How long a player waits for what it saw, once its avatar's server could have been replaced. */
const GATHER_MS = 1500;
/** Tokens that are being looked up. Strangers can present any number. */
const MOST_LOOK_UPS = 1024;
const TRIES = 10;
const TRY_AGAIN_MS = 300;

interface Session extends Profile {
  readonly wishes: readonly Wish[];
}

/** What only its home knows. */
interface Handed extends Session {
  readonly reliableCalls: number;
  readonly log: readonly LoggedCall[];
}

/** What the store has of one of this server's sessions. */
interface Kept {
  tokens: readonly string[];
  json: string;
  isWriting: boolean;
  /** The token that another server has taken it by. */
  given?: string;
}

export interface MoveParts {
  readonly server: Workings;
  readonly tasks: Tasks;
  readonly roster: Roster;
  readonly leases: Leases;
  readonly channels: Channels;
  readonly peers: Peers;
  readonly views: Views;
  readonly finder: Finder;
}

const keyOf = (token: string): string => `session.${tokenOf(token)}`;

export class Moves {
  private readonly stored = new Map<ConnectionImpl, Kept>();
  private readonly handed = new Map<string, Handed | null | undefined>();
  private readonly request: (to: number, token: string) => void;
  private lookUps = 0;

  constructor(private readonly parts: MoveParts) {
    const { channels } = parts;
    const answer = channels.define<{ token: string; session: Handed | null }>('session', ({ token, session }) => {
      if (this.handed.has(token)) this.handed.set(token, session);
    });
    this.request = channels.define('session wanted', (token, from) =>
      answer(from, { token, session: this.hand(token, from) }),
    );
  }

  private sessionOf(connection: ConnectionImpl): Session {
    const { id, home, json } = this.parts.peers.describe(connection);
    return { id, home, json, wishes: this.parts.views.wishesOf(connection.view) };
  }

  /** Call each tick. */
  review(): void {
    const { server, tasks } = this.parts;
    const { stored } = this;
    for (const connection of server.sessions.open) {
      if (connection.ticket && !stored.has(connection))
        stored.set(connection, { tokens: [], json: '', isWriting: false });
    }
    for (const [connection, known] of stored) {
      const { ticket, state, id } = connection;
      const isDue =
        state !== 'open' ||
        known.tokens[0] !== (ticket!.next ?? ticket!.token) ||
        (server.core.tick + id) % REVIEW_TICKS === 0;
      if (isDue && !known.isWriting) tasks.start(this.store(connection));
    }
  }

  private *store(connection: ConnectionImpl): Task {
    const { tasks } = this.parts;
    const known = this.stored.get(connection);
    if (!known || known.isWriting) return;
    const { ticket, state } = connection;
    const tokens =
      state === 'open' ? [ticket!.next, ticket!.token, ticket!.used?.token].flatMap((one) => one ?? []) : [];
    const session = state === 'open' ? this.sessionOf(connection) : undefined;
    const json = JSON.stringify([tokens, session]);
    if (json === known.json) return;
    known.isWriting = true;
    for (const token of tokens) yield* tasks.put(keyOf(token), session);
    for (const token of known.tokens)
      if (!tokens.includes(token) && token !== known.given) yield* tasks.remove(keyOf(token));
    Object.assign(known, { tokens, json, isWriting: false });
    if (state !== 'open') this.stored.delete(connection);
  }

  private hand(token: string, to: number): Handed | null {
    const { server, peers } = this.parts;
    const connection = server.sessions.tickets.find(token);
    if (!connection) return null;
    const session = {
      ...this.sessionOf(connection),
      reliableCalls: connection.reliableCalls,
      log: connection.log!.copy(),
    };
    peers.moveOut(connection, to);
    // The token that was shown is the new home's to keep, until its client has the next.
    const known = this.stored.get(connection);
    if (known) known.given = token;
    this.parts.tasks.start(this.redirect(token, to));
    return session;
  }

  /** Notes in the store where a session has gone, in case that server dies before it does so itself. */
  private *redirect(token: string, home: number): Task {
    const { tasks, roster } = this.parts;
    for (;;) {
      const found = yield* tasks.get<Session>(keyOf(token));
      if (found?.value.home !== roster.self || this.isHere(token)) return;
      if (yield* tasks.put(keyOf(token), { ...found.value, home }, found.revision)) return;
    }
  }

  private isHere(token: string): boolean {
    return this.parts.server.sessions.tickets.find(token) !== undefined;
  }

  /** A client has shown a token. `done` runs once its session is here and can go on, or never will be. */
  fetch(resume: Resume, isWaiting: () => boolean, done: () => void): void {
    if (!this.isHere(resume.token) && (this.lookUps >= MOST_LOOK_UPS || resume.token.length > 200)) return done();
    this.lookUps++;
    this.parts.tasks.start(this.takeIn(resume, isWaiting, done));
  }

  private *takeIn(resume: Resume, isWaiting: () => boolean, done: () => void): Task {
    const { tasks } = this.parts;
    const { token } = resume;
    // An earlier try of the same client may still be at it.
    yield () => !this.handed.has(token);
    // The session may be on its way to a server that the client has tried before.
    for (let left = TRIES; left > 0 && isWaiting() && !this.isHere(token); left--) {
      this.handed.set(token, undefined);
      const found = yield* tasks.get<Session>(keyOf(token));
      if (!found) break;
      const session = yield* this.obtain(found, resume, isWaiting);
      if (session) this.seat(session, token);
      else yield* tasks.sleep(TRY_AGAIN_MS);
    }
    this.handed.delete(token);
    yield* this.storeNextToken(token, isWaiting);
    this.lookUps--;
    done();
  }

  private *storeNextToken(token: string, isWaiting: () => boolean): Task {
    const { tickets } = this.parts.server.sessions;
    const connection = tickets.find(token);
    if (connection?.ticket!.token !== token) return;
    const next = (connection.ticket!.next ??= tickets.mint());
    yield () => !isWaiting() || !this.isHere(token) || this.stored.get(connection)?.tokens.includes(next) === true;
  }

  private *obtain(
    { value: session, revision }: { value: Session; revision: number },
    { token, calls }: Resume,
    isWaiting: () => boolean,
  ): Task<Handed | undefined> {
    const { tasks, roster, server } = this.parts;
    if (session.home === roster.self) return undefined;
    const isDead = (): boolean => roster.isSilenced(session.home) || !roster.known.has(session.home);
    let endTick = 0;
    yield () => {
      if (!roster.isSettled || endTick === 0) endTick = server.core.tick + ticksIn(GATHER_MS, server.core);
      return !isWaiting() || this.hasGathered(session) || server.core.tick > endTick;
    };
    if (!isWaiting()) return undefined;
    if (!isDead()) this.request(session.home, token);
    yield () => (this.hasGathered(session), this.handed.get(token) !== undefined || isDead());
    const handed = this.handed.get(token);
    if (handed !== undefined) return handed ?? undefined;
    // Nobody knows which of the calls that were sent to the dead server have run, and none may run twice.
    const taken = { ...session, home: roster.self };
    // A conflict may be with this very write, if its first answer was lost.
    const isTaken =
      (yield* tasks.put(keyOf(token), taken, revision)) ||
      (yield* tasks.get<Session>(keyOf(token)))?.value.home === roster.self;
    return isTaken ? { ...taken, reliableCalls: calls, log: [] } : undefined;
  }

  /** Asks for all that a view holds. A first frame without it would despawn it on the client. */
  private hasGathered({ wishes }: Session): boolean {
    const { finder, leases, server } = this.parts;
    const has = (wish: Wish): boolean => {
      if (wish.ask === 'subscribe') return finder.want(leases.all.get(wish.name));
      if (!('key' in wish) || wish.ask === 'hide') return true;
      const entity = server.core.index.get(wish.key);
      finder.find(wish.key, undefined);
      return entity !== undefined && (wish.ask === 'show' || finder.wantAround(entity, wish.radius));
    };
    return wishes.reduce((hasAll, wish) => has(wish) && hasAll, finder.want(leases.all.get(WORLD)));
  }

  private seat({ id, json, wishes, reliableCalls, log }: Handed, token: string): void {
    const { server, peers, views } = this.parts;
    const connection = server.sessions.takeIn(id, token);
    applyProfile(connection, json);
    connection.reliableCalls = reliableCalls;
    connection.log!.paste(log);
    peers.moveIn(connection);
    for (const wish of wishes) views.grant(connection.view, wish);
    this.stored.set(connection, { tokens: [token], json: '', isWriting: false });
  }

  /** Removes the sessions of dead servers that nobody comes back for in time. No checkpoint lists the newest. */
  *bury(): Task {
    const { tasks, server, roster } = this.parts;
    const isOrphan = ({ home }: Session): boolean => roster.isSilenced(home) || !roster.known.has(home);
    const orphans = yield* tasks.search('session', isOrphan);
    yield* tasks.sleep(server.room.reconnectMs);
    for (const [key, { home }] of orphans) {
      const found = yield* tasks.get<Session>(key);
      if (found?.value.home === home && isOrphan(found.value)) yield* tasks.remove(key, found.revision);
    }
  }
}
