/** Gives a room that has just been set up the world and the sessions of the one that it replaces, which stays as it is. */
import { now } from '../../browser/drive.js';
import { ReplicationError } from '../../errors.js';
import type { Instance } from '../../node/instance.js';
import { NO_WORLD } from '../../schema/values/type.js';
import type { ConnectionImpl } from '../../server/connection.js';
import type { Server } from '../../server/server.js';
import type { ViewImpl } from '../../server/view.js';
import { keyOf } from '../../storage/save/plan.js';
import type { WorldSaves } from '../../storage/save/saves.js';
import type { EntityImpl } from '../../world/entity.js';
import type { RestoreOptions } from '../../world/saving.js';
import type { Ledger } from './ledger.js';

/** A room whose setup has run. */
export interface Stage {
  readonly room: Instance;
  readonly server: Server;
  readonly ledger: Ledger;
}

/** How long a player has to come back after a reload, for which a page may have to be built anew. */
const RETURN_MS = 60_000;

/** Each field keeps its value if it still takes it, and otherwise has its default. */
function joinFor({ workings: { core } }: Server, old: unknown): unknown {
  const { join, catalogs } = core.protocol;
  const scope = { ...NO_WORLD, catalogs };
  const kept = Object.entries(old as object).filter(([name, value]) => {
    try {
      return join.accept({ [name]: value }, scope, join.initial) !== undefined;
    } catch {
      return false;
    }
  });
  return join.copy(join.accept(Object.fromEntries(kept), scope, join.initial), scope);
}

function seatAgain(old: ConnectionImpl, server: Server): ConnectionImpl {
  const { sessions, core, room } = server.workings;
  const { auth, pass, reliableCalls, ticket } = old;
  const connection = sessions.takeIn(old.id, ticket?.token ?? sessions.tickets.mint());
  sessions.tickets.adoptUsed(connection, ticket?.used);
  Object.assign(connection, { auth, pass, reliableCalls, join: joinFor(server, old.join) });
  connection.bytesPerSecond = old.bytesPerSecond;
  connection.droppedUntilMs = old.dropped
    ? old.droppedUntilMs - old.link.awakeMs
    : Math.max(room.reconnectMs, RETURN_MS);
  // Calls are kept encoded, which only the same definitions can read.
  if (old.log && old.core.protocol.hash === core.protocol.hash) connection.log!.paste(old.log.copy());
  return connection;
}

function copyView(old: ViewImpl, view: ViewImpl, heirOf: (entity: EntityImpl) => EntityImpl | undefined): void {
  for (const { entity, radius } of old.follows) if (heirOf(entity)?.alive) view.follow(heirOf(entity), { radius });
  for (const [root, { shown }] of old.marks) if (heirOf(root)?.alive) view[shown ? 'show' : 'hide'](heirOf(root));
  for (const container of old.subscriptions.keys()) view.subscribe(container);
  for (const audience of old.audiences.keys()) view.join(audience);
  view.groups(old.groupRadii.flatMap((radius, group) => (group > 0 && radius >= 0 ? { group, radius } : [])));
}

/** @returns Whether every entity has kept its id. */
export function carry(from: Stage, to: Stage, options: RestoreOptions): boolean {
  // Calls that have arrived count as received, so they must run before the world is read.
  from.server.step(now());
  const [old, next] = [from.server.workings, to.server.workings];
  const { ledger, server } = to;
  next.sessions.admission.nextId = Math.max(next.sessions.admission.nextId, old.sessions.admission.nextId);

  // The setup has made its local players again.
  const locals = next.sessions.joined.filter(({ isLocal }) => isLocal);
  const heirs = new Map(
    old.sessions.joined.map((one) => [one.id, (one.isLocal && locals.shift()) || seatAgain(one, server)]),
  );
  ledger.pinLaterLoads(from.ledger);
  const plan = (next.core.saves as WorldSaves).succeed(old.core.saves as WorldSaves, options, {
    pins: ledger.pins,
    keeps: (id) => ledger.added.has(id),
    peerOf: (id) => heirs.get(id),
  });

  for (const connection of old.sessions.joined) {
    const heir = heirs.get(connection.id)!;
    if (heir.isLocal) continue;
    if (connection.ticket) copyView(connection.view, heir.view, ({ key }) => plan.byId.get(key)?.entity);
    else heir.end(new ReplicationError('SHUTDOWN', 'The server reloaded before this client could be given a token.'));
  }
  to.room.seats.inherit(from.room.seats);
  to.room.door.locked = from.room.door.locked;
  Object.assign(server, { private: from.server.private, metadata: from.server.metadata });
  return [...plan.byId].every(([id, planned]) => keyOf(planned) === id);
}
