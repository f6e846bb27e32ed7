/** The server's rows of the routing table (rule R1), and its checks of what clients call (rule R3). */
import { isThenable } from '../checks.js';
import { ReplicationError } from '../errors.js';
import { droppedError, Handlers, quietly, timeoutError } from '../link/handlers.js';
import type { CallDef } from '../schema/calls.js';
import { placed, type Raw, Rejection } from '../schema/values/type.js';
import { acceptArguments, type Call, lagOf, messageTo } from '../wire/calls.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import type { Reply } from '../world/relay.js';
import { nodeRootOf } from '../world/tree.js';
import { type ConnectionImpl, connectionIn } from './connection.js';
import type { Replicator } from './replicator.js';
import type { Timers } from './timers.js';

function ignore(): void {}

export class Router {
  readonly handlers: Handlers;
  droppedCalls = 0;
  /** The server's own calls that wait for an async handler. */
  private readonly waiting = new Set<Reply>();

  constructor(
    private readonly core: Core,
    private readonly replicator: Replicator,
    private readonly timers: Timers,
    private readonly connections: () => readonly ConnectionImpl[],
  ) {
    this.handlers = new Handlers(core);
  }

  drop(def: CallDef, reason: string, connection: ConnectionImpl | null): void {
    this.droppedCalls++;
    if (connection) connection.link.droppedCalls++;
    this.handlers.dropped.emit({ name: def.label, reason, connection });
  }

  send(message: unknown, args: unknown, to: unknown): void {
    const def = messageTo(this.core, message, 'client', 'server.send');
    const raw = acceptArguments(this.core, def, args);
    const isMany = typeof to === 'object' && to !== null && Symbol.iterator in to;
    const everyone = to === undefined && this.replicator.withSpectators(this.connections());
    const given = everyone || (isMany ? [...(to as Iterable<unknown>)] : [to]);
    const all = given.map((one) => connectionIn(this.core, one, 'server.send'));
    this.replicator.outbox.call(def, undefined, raw, new Set(all.filter(({ isRemote }) => !isRemote)));
    this.core.relay?.send(def, raw, to === undefined ? undefined : all.filter(({ isRemote }) => isRemote));
  }

  /** An RPC that the server's own code calls. */
  call(entity: EntityImpl, def: CallDef, args: unknown): Promise<unknown> | undefined {
    const raw = acceptArguments(this.core, def, args);
    if (def.returns) return quietly(this.ask(def, entity, raw));
    this.route(entity, def, raw);
    return undefined;
  }

  private route(entity: EntityImpl, def: CallDef, args: Raw): void {
    const { condition, to } = def;
    const { relay } = this.core;
    const owner = nodeRootOf(entity)!.extra?.owner as ConnectionImpl | undefined;
    if (relay?.isAway(entity)) relay.forward(entity, def, args, null, ignore);
    else if (
      to === 'owner' &&
      (owner ? !this.replicator.rules.allows(condition, entity, owner, owner) : condition === 'noOwner')
    ) {
      this.drop(def, 'its condition does not hold for the owner', owner ?? null);
    } else if (to === 'broadcast' || (to === 'owner' && owner)) {
      relay?.announce(entity, def, args);
      this.toClients(entity, def, args);
    } else this.run(def, entity, args, null, ignore);
  }

  /** Gives an RPC to those of this server's clients that it is for. */
  toClients(entity: EntityImpl, def: CallDef, args: Raw): void {
    const owner = nodeRootOf(entity)!.extra?.owner as ConnectionImpl | undefined;
    if (def.to === 'broadcast') this.broadcast(entity, def, args, owner);
    else if (owner && !owner.isRemote) this.replicator.outbox.call(def, entity, args, new Set([owner]));
  }

  /** An RPC that another server has passed on. That has checked it against a ghost, which may have been out of date. */
  runForwarded(entity: EntityImpl, def: CallDef, args: Raw, from: ConnectionImpl | null, reply: Reply): void {
    const root = entity.alive && entity.holds(def.component!) ? nodeRootOf(entity) : undefined;
    const reason = !root
      ? 'its entity has ended'
      : from && !def.fromAnyone && root.extra?.owner !== from && 'the client no longer owns the node';
    if (reason) {
      this.drop(def, reason, from);
      reply(undefined, droppedError(def, reason));
    } else if (def.to === 'server') this.run(def, entity, args, from, reply);
    else this.route(entity, def, args);
  }

  private ask(def: CallDef, entity: EntityImpl, args: Raw): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const reply: Reply = (value, error) => {
        this.waiting.delete(reply);
        cancel();
        if (error) reject(error);
        else resolve(def.returns!.copy(value, this.core));
      };
      const cancel = this.timers.add(def.timeoutMs, () => reply(undefined, timeoutError(def)), false);
      this.waiting.add(reply);
      this.run(def, entity, args, null, reply);
    });
  }

  /** No time passes on a server that has stopped, so nothing else would end the wait of its own calls. */
  stop(error: ReplicationError): void {
    for (const reply of this.waiting) reply(undefined, error);
  }

  /** A predicate is asked now, since the entity may be gone by the end of the tick. */
  private broadcast(entity: EntityImpl, def: CallDef, args: Raw, owner: ConnectionImpl | undefined): void {
    const { condition } = def;
    const { rules, outbox } = this.replicator;
    if (condition === 'none') return outbox.call(def, entity, args, undefined);
    if (condition === 'noOwner') return outbox.call(def, entity, args, undefined, owner);
    const candidates = condition !== 'ownerOnly' ? this.connections() : owner ? [owner] : [];
    const allowed = candidates.filter((one) => rules.allows(condition, entity, owner, one));
    outbox.call(def, entity, args, new Set(this.replicator.withSpectators(allowed)));
  }

  /** A call from a client. */
  receive(from: ConnectionImpl, { def, key, request, args, drawn }: Call): void {
    if (drawn !== undefined) from.controls.lagTicks = lagOf(drawn, this.core.tick);
    const reply: Reply = (value, error) => {
      if (def.returns && from.state !== 'left') this.replicator.outbox.result(from, { def, request, value, error });
    };
    const entity = def.component && this.core.index.get(key);
    const reason = this.refusal(from, def, entity, args);
    if (reason === undefined) return this.run(def, entity, args, from, reply);
    this.drop(def, reason, from);
    reply(undefined, droppedError(def, reason));
  }

  private holds({ view }: ConnectionImpl, entity: EntityImpl | undefined): entity is EntityImpl {
    return entity !== undefined && !entity.extra?.released && view.holds(this.replicator.layouts.feedOf(entity));
  }

  /** A client is told the same about what does not exist as about what it may not see. */
  private refusal(from: ConnectionImpl, def: CallDef, entity: EntityImpl | undefined, args: Raw): string | undefined {
    if (def.to !== 'server' && def.to !== 'both') return 'it does not go to the server';
    if (args instanceof Rejection) return (placed(args, 'args') as Error).message.replace(/\.$/, '');
    if (def.component) {
      if (!this.holds(from, entity) || !entity.holds(def.component)) return 'the client does not hold its entity';
      const owner = nodeRootOf(entity)!.extra?.owner;
      if (!def.fromAnyone && owner !== from) return "the client does not own the node, and it is not from: 'anyone'";
      if (!this.replicator.rules.allows(def.condition, entity, owner, from)) return 'its condition does not hold';
    }
    let foreign = false;
    def.args.refs(args, (id, rule) => void (foreign ||= !this.holds(from, this.core.entityOf(id, rule) ?? undefined)));
    return foreign ? 'it refers to an entity that the client does not hold' : undefined;
  }

  private run(
    def: CallDef,
    entity: EntityImpl | undefined,
    args: Raw,
    from: ConnectionImpl | null,
    reply: Reply,
  ): void {
    if (entity && this.core.relay?.isAway(entity)) return this.core.relay.forward(entity, def, args, from, reply);
    if (!this.handlers.has(def)) {
      const reason = 'the server has no handler for it';
      this.drop(def, reason, from);
      return reply(undefined, droppedError(def, reason));
    }
    if (!def.returns) return this.handlers.run(def, entity, args, from);
    const fail = (error: unknown): void => {
      this.core.reporter.failed(def.label, placed(error, 'its result'));
      // What was thrown may say more about the server than a client should know.
      reply(undefined, new ReplicationError('HANDLER_FAILED', `The server's handler of ${def.label} failed.`));
    };
    const succeed = (value: unknown): void => reply(def.returns!.accept(value, this.core));
    try {
      const result = this.handlers.ask(def, entity, args, from);
      if (isThenable(result)) Promise.resolve(result).then(succeed).catch(fail);
      else succeed(result);
    } catch (error) {
      fail(error);
    }
  }
}
