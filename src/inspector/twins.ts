/** What the page asks of a connection's twin. Asking starts one, and keeps it going. */
import { ReplicationError } from '../errors.js';
import type { ConnectionImpl } from '../server/connection.js';
import type { Inspected } from './inspected.js';
import { Lease } from './lease.js';
import { Twin } from './twin.js';
import { describe } from './values.js';
import { mention } from './world.js';

/** Each holds a copy of all that its connection does, and decodes it in the server's time. */
const MOST_TWINS = 3;
const MOST_WAITING = 200;

export interface Watched {
  room: string;
  connection: number;
}

function waitlistOf({ client, state, expired }: Twin) {
  const { core } = client.world;
  const { waitlist, mirror } = client.applier;
  const calls = waitlist.waiting.slice(0, MOST_WAITING).map(({ call: { def, args }, entity, sinceMs, ids }) => ({
    name: def.label,
    entity: entity && mention(entity),
    args: describe(def.args.copy(args, core)),
    waitedMs: core.nowMs - sinceMs,
    missing: ids.filter((id) => !core.index.get(id)),
  }));
  const updates: typeof calls = [];
  for (const [entity, stores] of mirror.shadows.held) {
    for (const [{ component, columns }, sinceMs] of updates.length < MOST_WAITING ? stores : []) {
      const missing: number[] = [];
      for (const { type, wire } of columns)
        if (type.rules.length > 0)
          type.refs(wire.raw(entity.row), (id, { wait }) => void (wait && !core.index.get(id) && missing.push(id)));
      const name = `Update of ${component.name}`;
      updates.push({ name, entity: mention(entity), args: '', waitedMs: core.nowMs - sinceMs, missing });
    }
  }
  return { state, waiting: [...calls, ...updates], expired };
}

export function twinRequests(host: Inspected) {
  /** The one that was asked for last comes last. */
  const twins = new Map<ConnectionImpl, { twin: Twin; lease: Lease }>();
  host.onClose(() => twins.forEach(({ lease }) => lease.end()));

  function start({ room }: Watched, connection: ConnectionImpl) {
    if (twins.size === MOST_TWINS) [...twins.values()][0].lease.end();
    const twin = new Twin(host.room(room).server, connection);
    const lease = new Lease(() => {
      twin.stop();
      twins.delete(connection);
    });
    return { twin, lease };
  }

  function twinOf(args: Watched): Twin {
    const connection = host.connection(args.room, args.connection);
    const kept = twins.get(connection) ?? start(args, connection);
    const { twin, lease } = kept;
    twins.delete(connection);
    twins.set(connection, kept);
    // Its lease then runs out, and a later request starts another.
    if (twin.failure !== undefined)
      throw new ReplicationError('SYSTEM_FAILURE', `The connection's frames could not be followed: ${twin.failure}`);
    lease.renew();
    return twin;
  }

  return {
    'twin.bytes': (args: Watched) => {
      const { state, tally } = twinOf(args);
      return { state, ...tally.report() };
    },
    'twin.waitlist': (args: Watched) => waitlistOf(twinOf(args)),
  };
}
