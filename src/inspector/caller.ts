/** Makes any call of a room's protocol by hand: as the server, or as a client and under that client's rules. */
import { badArgument, ReplicationError, show } from '../errors.js';
import { droppedError, timeoutError } from '../link/handlers.js';
import type { CallDef } from '../schema/calls.js';
import type { ConnectionImpl } from '../server/connection.js';
import type { Server } from '../server/server.js';
import type { Workings } from '../server/workings.js';
import { acceptArguments } from '../wire/calls.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import type { Inspected } from './inspected.js';
import { shapeOf } from './shapes.js';
import { describe, jsonOf, withPart } from './values.js';
import { entityBy, mention } from './world.js';

const MOST_OFFERED = 30;

export interface CallArgs {
  room: string;
  name: string;
  /** For an RPC. */
  entity?: number;
  /** The connection that it is made as. Without one, the server makes it. */
  from?: number;
  /** The connection that a message is for. Without one, it is for all. */
  to?: number;
  values?: unknown;
}

/** Told of a call that is made as a client, which does not come through the router's door. */
export type OnPosed = (
  server: Server,
  from: ConnectionImpl,
  def: CallDef,
  on: EntityImpl | undefined,
  raw: unknown,
) => void;

function callBy({ protocol }: Core, name: unknown): CallDef {
  const def = protocol.calls.items.find(({ label }) => label === name);
  if (def) return def;
  throw new ReplicationError('NOT_FOUND', `The protocol has no RPC or message ${show(name)}.`);
}

/** Some entities that an RPC can be called on: the one in hand, those of the caller, and then any. */
function targetsOf(core: Core, { component }: CallDef, first: Iterable<EntityImpl | undefined>) {
  const found = new Set<EntityImpl>();
  const tables = core.tables.filter((table) => table.entry && table.storeOf(component!)?.isItem);
  for (const entities of [first, ...tables.map((table) => table.entities)])
    for (const entity of entities) {
      if (found.size === MOST_OFFERED) break;
      if (entity?.alive && entity.holds(component!)) found.add(entity);
    }
  return [...found].map((entity) => ({ ...mention(entity), owner: entity.node?.owner?.id }));
}

/** The router's own checks and handlers, but the result comes here: the client has not asked for one. */
function pose(
  { router, core }: Workings,
  from: ConnectionImpl,
  def: CallDef,
  on: EntityImpl | undefined,
  raw: unknown,
) {
  const reason = router['refusal'](from, def, on, raw);
  if (reason !== undefined) {
    router.drop(def, reason, from);
    throw droppedError(def, reason);
  }
  return new Promise((resolve, reject) => {
    const timer = def.returns && setTimeout(() => reject(timeoutError(def)), def.timeoutMs).unref();
    router['run'](def, on, raw, from, (value, error) => {
      clearTimeout(timer);
      if (error) reject(error);
      else resolve(def.returns?.copy(value, core));
    });
    if (!def.returns) resolve(undefined);
  });
}

export function callerRequests(host: Inspected, onPosed: OnPosed) {
  return {
    'calls.form': ({ room, name, entity, from }: CallArgs) => {
      const { core, sessions } = host.room(room).server.workings;
      const def = callBy(core, name);
      const caller = sessions.joined.find(({ id }) => id === from);
      const first = [core.index.get(entity ?? 0), ...((caller && core.owned.get(caller)) ?? [])];
      return { to: def.to, shape: shapeOf(def.args), targets: def.component && targetsOf(core, def, first) };
    },

    /** Answers with a line about the result, if the call has one. */
    'calls.make': async (args: CallArgs): Promise<{ result?: string }> => {
      const { server } = host.room(args.room);
      const { core, router } = server.workings;
      const def = callBy(core, args.name);
      const [from, to] = [args.from, args.to].map((id) => (id === undefined ? id : host.connection(args.room, id)));
      if (to && (from || def.component)) throw badArgument('Only a message from the server takes a receiver.');
      const on = def.component && entityBy(core, args.entity);
      const values = withPart(def.args, undefined, [], args.values ?? {}, core);
      let result: unknown;
      if (from) {
        const raw = acceptArguments(core, def, values);
        onPosed(server, from, def, on, raw);
        result = await pose(server.workings, from, def, on, raw);
      } else if (on) result = await on.call(def, values);
      else router.send(def, values, to);
      return def.returns ? { result: describe(jsonOf(def.returns, result)) } : {};
    },
  };
}
