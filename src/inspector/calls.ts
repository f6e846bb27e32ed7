/** A room's recent calls. Dropped ones are always noted, and the others only while the page looks. */
import { badArgument, show } from '../errors.js';
import type { CallDef } from '../schema/calls.js';
import { type Raw, Rejection } from '../schema/values/type.js';
import type { ConnectionImpl } from '../server/connection.js';
import type { Server } from '../server/server.js';
import type { EntityImpl } from '../world/entity.js';
import { callerRequests } from './caller.js';
import type { Inspected } from './inspected.js';
import { intercept } from './intercept.js';
import { Lease } from './lease.js';
import { describe } from './values.js';
import { mention } from './world.js';

/** For each name, so that a frequent call does not push out a rare one. */
const MOST_KEPT = 100;
const MOST_SHOWN = 200;

export interface Note {
  readonly serial: number;
  readonly tick: number;
  readonly name: string;
}

export interface Made extends Note {
  readonly direction: 'in' | 'out';
  readonly peers: string;
  readonly entity: ReturnType<typeof mention> | undefined;
  readonly args: string;
}

export interface Dropped extends Note {
  readonly connection: number | undefined;
  readonly reason: string;
}

class Log<N extends Note> {
  private readonly byName = new Map<string, { count: number; readonly recent: N[] }>();

  add(note: N): void {
    const kept = this.byName.get(note.name) ?? { count: 0, recent: [] };
    this.byName.set(note.name, kept);
    kept.recent[kept.count++ % MOST_KEPT] = note;
  }

  countOf(name: string): number {
    return this.byName.get(name)?.count ?? 0;
  }

  /** Newest first. */
  recent(name: string | undefined): N[] {
    const notes = [...this.byName].flatMap(([own, { recent }]) => (own === (name ?? own) ? recent : []));
    return notes.sort((a, b) => b.serial - a.serial).slice(0, MOST_SHOWN);
  }
}

function receiversOf(allowed: ReadonlySet<ConnectionImpl> | undefined, except: ConnectionImpl | undefined): string {
  if (!allowed) return except ? `holders but @${except.id}` : 'holders';
  return allowed.size === 1 ? `@${[...allowed][0].id}` : `${allowed.size} clients`;
}

class CallNotes {
  readonly made = new Log<Made>();
  readonly dropped = new Log<Dropped>();
  private lease: Lease | undefined = undefined;
  private serial = 0;

  constructor(private readonly server: Server) {
    server.onDroppedCall(({ name, reason, connection }) =>
      this.dropped.add({ serial: this.serial++, tick: server.tick, name, reason, connection: connection?.id }),
    );
    server.onDispose(() => this.lease?.end());
  }

  listen(): void {
    if (this.lease) return this.lease.renew();
    const { core, router, replicator } = this.server.workings;
    const stops = [
      intercept(router, 'receive', router.receive, (receive) => (from, call) => {
        this.note('in', `@${from.id}`, call.def, core.index.get(call.key), call.args);
        receive(from, call);
      }),
      intercept(replicator.outbox, 'call', replicator.outbox.call, (send) => (def, entity, args, allowed, except) => {
        this.note('out', receiversOf(allowed, except), def, entity, args);
        send(def, entity, args, allowed, except);
      }),
    ];
    this.lease = new Lease(() => {
      for (const stop of stops) stop();
      this.lease = undefined;
    });
  }

  note(direction: Made['direction'], peers: string, def: CallDef, on: EntityImpl | undefined, raw: Raw): void {
    const { core } = this.server.workings;
    const args = raw instanceof Rejection ? '' : describe(def.args.copy(raw, core));
    const [serial, entity] = [this.serial++, on && mention(on)];
    this.made.add({ serial, tick: core.tick, name: def.label, direction, peers, entity, args });
  }
}

export function callRequests(host: Inspected) {
  const all = new WeakMap<Server, CallNotes>();
  host.onServer((server) => all.set(server, new CallNotes(server)));
  return {
    ...callerRequests(host, (server, from, ...call) => all.get(server)!.note('in', `@${from.id}, by hand`, ...call)),

    'calls.recent': ({ room, name }: { room: string; name?: string }) => {
      if (name !== undefined && typeof name !== 'string') throw badArgument(`name must be text, but is ${show(name)}.`);
      const { server } = host.room(room);
      const notes = all.get(server)!;
      notes.listen();
      return {
        kinds: server.world.core.protocol.calls.items.map(({ label, to, component }) => ({
          name: label,
          to,
          isRpc: component !== undefined,
          made: notes.made.countOf(label),
          dropped: notes.dropped.countOf(label),
        })),
        made: notes.made.recent(name),
        dropped: notes.dropped.recent(name),
      };
    },
  };
}
