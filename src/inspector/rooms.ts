/** A host's rooms and their connections. */
import { badArgument } from '../errors.js';
import type { ConnectionImpl } from '../server/connection.js';
import { explain } from '../server/explain.js';
import type { Core } from '../world/core.js';
import type { Inspected, InspectedRoom } from './inspected.js';
import { describe } from './values.js';
import { entityBy, mention } from './world.js';

const MOST_OWNED = 3;
const MOST_EXPLAINED = 20;

function entitiesIn({ tables }: Core): number {
  return tables.reduce((sum, table) => sum + (table.entry ? table.count : 0), 0);
}

function roomRow({ id, kind, bornMs, info, server, member }: InspectedRoom) {
  const { protocol } = server.world.core;
  return {
    id,
    kind,
    ageMs: Date.now() - bornMs,
    players: info.players,
    reserved: info.reserved,
    capacity: info.capacity,
    isLocked: info.locked,
    isPrivate: server.private,
    isPermanent: server.workings.room.permanent,
    isShared: member !== undefined,
    tick: server.tick,
    tickRate: protocol.tickRate,
    entities: entitiesIn(server.world.core),
  };
}

function stateOf({ dropped, state, isPaused, view, pacer }: ConnectionImpl): string {
  if (dropped) return 'dropped';
  if (state !== 'open') return state;
  return isPaused ? 'paused' : view.load ? 'loading' : pacer ? 'paced' : 'open';
}

function joinOf({ core, join }: ConnectionImpl): string {
  return core.protocol.join.members.length > 0 ? describe(join) : '';
}

function connectionRow(connection: ConnectionImpl) {
  const { id, core, stats } = connection;
  const owned = core.owned.get(connection) ?? new Set();
  const first: ReturnType<typeof mention>[] = [];
  for (const entity of owned) if (first.push(mention(entity)) === MOST_OWNED) break;
  return { id, state: stateOf(connection), join: joinOf(connection), owned: first, ownedCount: owned.size, stats };
}

export function roomRequests(host: Inspected) {
  return {
    'rooms.list': () => host.rooms().map(roomRow),

    'rooms.connections': ({ room }: { room: string }) => {
      const { server, info } = host.room(room);
      return {
        atMs: performance.now(),
        options: describe(info.options),
        metadata: describe(info.metadata),
        connections: server.workings.sessions.joined.map(connectionRow),
      };
    },

    'rooms.players': ({ room }: { room: string }) =>
      host.room(room).server.workings.sessions.joined.map((one) => ({ id: one.id, join: joinOf(one) })),

    'rooms.connection': ({ room, connection: id }: { room: string; connection: number }) => {
      const connection = host.connection(room, id);
      const { auth, seat, budget, view } = connection;
      return {
        ...connectionRow(connection),
        auth: auth === undefined ? undefined : describe(auth),
        seat: seat === undefined ? undefined : describe(seat),
        budget: budget?.bytesPerSecond,
        follows: view.follows.map(({ entity, radius }) => ({ ...mention(entity), radius: String(radius) })),
        subscriptions: [...view.subscriptions.keys()],
        audiences: [...view.audiences.keys()],
        feeds: view.list.feeds.length,
      };
    },

    'rooms.lock': ({ room, isLocked }: { room: string; isLocked: boolean }) =>
      host.room(room).server[isLocked ? 'lock' : 'unlock'](),

    'rooms.stop': ({ room }: { room: string }) => {
      const { server } = host.room(room);
      if (server.workings.room.permanent) throw badArgument('A permanent room ends only with its host.');
      server.stop('The room was stopped from the inspector.');
    },

    'rooms.kick': ({ room, connection }: { room: string; connection: number }) =>
      host.connection(room, connection).kick('Kicked from the inspector.'),

    /** Why each of some connections does or does not hold an entity. */
    'rooms.explain': ({ room, entity, connection }: { room: string; entity: number; connection?: number }) => {
      const { server } = host.room(room);
      const { sessions, replicator, core } = server.workings;
      const subject = entityBy(core, entity);
      const asked =
        connection === undefined ? sessions.joined.slice(0, MOST_EXPLAINED) : [host.connection(room, connection)];
      return {
        connections: sessions.joined.map(({ id }) => id),
        verdicts: asked.map((one) => {
          const text = explain(replicator, one, subject);
          return { connection: one.id, holds: text.startsWith(`Connection ${one.id} holds`), text };
        }),
      };
    },
  };
}
