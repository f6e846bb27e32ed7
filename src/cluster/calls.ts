/** RPCs, messages and changes of owner that cross from one server to another. */
import { type ErrorCode, ReplicationError } from '../errors.js';
import { droppedError } from '../link/handlers.js';
import { ticksIn } from '../motion/inputs.js';
import type { CallDef } from '../schema/calls.js';
import type { Peer } from '../schema/handles.js';
import type { Raw } from '../schema/values/type.js';
import type { ConnectionImpl } from '../server/connection.js';
import type { Workings } from '../server/workings.js';
import type { EntityImpl } from '../world/entity.js';
import { give } from '../world/node.js';
import type { Reply } from '../world/relay.js';
import type { Announcement } from './blocks.js';
import type { Channels } from './channels.js';
import type { Errands } from './errands.js';
import type { Profile } from './ledger.js';
import type { Peers } from './peers.js';
import type { Publisher } from './publisher.js';
import type { Values } from './values.js';

interface Forwarded {
  readonly call: number;
  readonly args: unknown;
  readonly caller: Profile | null;
  readonly lagTicks: number;
  /** 0 if no result is wanted. */
  readonly request: number;
}

interface Outcome {
  readonly request: number;
  readonly value: unknown;
  readonly error: readonly [ErrorCode, string] | null;
}

export interface CallParts {
  readonly server: Workings;
  readonly channels: Channels;
  readonly errands: Errands;
  readonly peers: Peers;
  readonly publisher: Publisher;
  readonly values: Values;
}

export class Calls {
  private readonly requests = new Map<
    number,
    { readonly def: CallDef; readonly reply: Reply; readonly untilTick: number }
  >();
  private serial = 0;
  private readonly ask: (ghost: EntityImpl, body: Forwarded, failed: (reason: string) => void) => void;
  private readonly answer: (to: number, body: Outcome) => void;
  private readonly tell: (to: number, body: { call: number; args: unknown; ids: number[] | null }) => void;
  private readonly askToGive: (ghost: EntityImpl, owner: Profile | null) => void;

  constructor(private readonly parts: CallParts) {
    const { server, channels, errands, peers, values } = parts;
    this.ask = errands.define('call', (entity, body, from) => this.run(entity, body, from));
    this.answer = channels.define('result', ({ request, value, error }) => {
      const { def, reply } = this.requests.get(request) ?? {};
      this.requests.delete(request);
      if (error) reply?.(undefined, new ReplicationError(...error));
      else if (reply) values.use(def!.returns!, value, def!.label, reply);
    });
    this.tell = channels.define('message', ({ call, args, ids }) => {
      const def = this.defOf(call);
      const to =
        ids?.flatMap((id) => peers.localOf(id) ?? []) ?? server.replicator.withSpectators(server.sessions.joined);
      values.use(def.args, args, def.label, (raw) => server.replicator.outbox.call(def, undefined, raw, new Set(to)));
    });
    this.askToGive = errands.define('give', (root, owner) => {
      const peer = owner ? peers.learn(owner) : undefined;
      if (root.alive && root.isRoot && peer?.state !== 'left') give(root, peer);
    });
  }

  private defOf(call: number): CallDef {
    return this.parts.server.core.protocol.calls.items[call];
  }

  private numberOf(def: CallDef): number {
    return this.parts.server.core.protocol.calls.indexOf.get(def)!;
  }

  forward(entity: EntityImpl, def: CallDef, args: Raw, from: Peer | null, reply: Reply): void {
    const { server, peers, values } = this.parts;
    const { core, router } = server;
    const request = def.returns ? ++this.serial : 0;
    if (request) this.requests.set(request, { def, reply, untilTick: core.tick + ticksIn(def.timeoutMs, core) });
    const caller = from as ConnectionImpl | null;
    const body = {
      call: this.numberOf(def),
      args: values.pack(def.args, args),
      caller: caller && peers.describe(caller),
      lagTicks: caller?.controls.lagTicks ?? 0,
      request,
    };
    this.ask(entity, body, (reason) => {
      router.drop(def, reason, caller);
      if (this.requests.delete(request)) reply(undefined, droppedError(def, reason));
    });
  }

  private run(entity: EntityImpl, { call, args, caller, lagTicks, request }: Forwarded, origin: number): void {
    const { server, peers, values } = this.parts;
    const def = this.defOf(call);
    const from = caller && peers.learn(caller);
    // It has taken a tick to get here.
    if (from) from.controls.lagTicks = lagTicks + 1;
    const reply: Reply = (raw, error) => {
      if (request === 0) return;
      this.answer(origin, {
        request,
        value: error ? null : values.pack(def.returns!, raw),
        error: error ? [error.code, error.message] : null,
      });
    };
    values.use(def.args, args, def.label, (raw) => server.router.runForwarded(entity, def, raw, from, reply));
  }

  /** An RPC for clients goes with its node's state to every server that holds that. */
  announce(entity: EntityImpl, def: CallDef, args: Raw): void {
    this.parts.publisher.announce(entity, this.numberOf(def), this.parts.values.pack(def.args, args));
  }

  heard([, key, call, args]: Announcement): void {
    const { core, router } = this.parts.server;
    const [entity, def] = [core.index.get(key), this.defOf(call)];
    if (entity) this.parts.values.use(def.args, args, def.label, (raw) => router.toClients(entity, def, raw));
  }

  /** @param to Stand-ins; undefined for everyone on other servers. */
  send(def: CallDef, args: Raw, to: readonly Peer[] | undefined): void {
    const { peers, values } = this.parts;
    const body = { call: this.numberOf(def), args: values.pack(def.args, args), ids: null };
    if (!to) return peers.tellAll(this.tell, body);
    for (const home of new Set(to.map((peer) => peers.homeOf(peer)))) {
      if (home !== 0)
        this.tell(home, { ...body, ids: to.filter((peer) => peers.homeOf(peer) === home).map(({ id }) => id) });
    }
  }

  give(root: EntityImpl, owner: Peer | undefined): void {
    this.askToGive(root, owner ? this.parts.peers.describe(owner) : null);
  }

  /** The caller has timed these out by itself. */
  sweep(): void {
    const { tick } = this.parts.server.core;
    for (const [request, { untilTick }] of this.requests) if (tick > untilTick) this.requests.delete(request);
  }
}
