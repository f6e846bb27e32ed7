/** A client's rows of the routing table (rule R1), and the results that it waits for. */
import { ReplicationError } from '../errors.js';
import type { Limits } from '../limits.js';
import { droppedError, type Handlers, quietly, timeoutError } from '../link/handlers.js';
import { DATAGRAM_BYTES, HEAD_BYTES } from '../link/pieces.js';
import { isReliable } from '../link/receipts.js';
import { hashText } from '../math/hash.js';
import type { CallDef } from '../schema/calls.js';
import type { Raw } from '../schema/values/type.js';
import { acceptArguments, type Result, writeCall } from '../wire/calls.js';
import { CALL, packet } from '../wire/packets.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import type { Line } from './line.js';

interface Request {
  readonly def: CallDef;
  /** Set by the first update after the call, since the time is not known before. */
  deadlineMs: number | undefined;
  readonly resolve: (value: unknown) => void;
  readonly reject: (error: ReplicationError) => void;
}

export class Caller {
  /** Set once the session has ended. */
  private ended: ReplicationError | undefined = undefined;
  private readonly requests = new Map<number, Request>();
  private nextRequest: number;

  constructor(
    private readonly core: Core,
    private readonly limits: Limits,
    private readonly line: Line,
    private readonly handlers: Handlers,
  ) {
    // Results for the client whose session this one took over may still come, and must match no request of its own.
    const { resume } = line.hello;
    this.nextRequest = 1 + (resume ? hashText(resume.token) % 2 ** 48 : 0);
  }

  drop(def: CallDef, reason: string): Promise<never> | undefined {
    this.line.link.droppedCalls++;
    this.handlers.dropped.emit({ name: def.label, reason, connection: null });
    return def.returns && quietly(Promise.reject(droppedError(def, reason)));
  }

  call(entity: EntityImpl, def: CallDef, args: unknown): Promise<unknown> | undefined {
    const raw = acceptArguments(this.core, def, args);
    const { to, condition } = def;
    const { isOwner } = entity.node!;
    if (to === 'server' && entity.key < 0)
      return this.drop(def, `${entity.name} is local, so the server does not have it`);
    if (!isOwner && (to === 'owner' || (to === 'server' && !def.fromAnyone))) {
      return this.drop(
        def,
        `this client does not own ${entity.name}${to === 'server' ? ", and it is not from: 'anyone'" : ''}`,
      );
    }
    if (condition === (isOwner ? 'noOwner' : 'ownerOnly'))
      return this.drop(def, 'its condition does not hold for this client');
    if (to === 'server') return this.send(def, entity.key, raw);
    if (!this.handlers.has(def)) return this.drop(def, 'the client has no handler for it');
    this.handlers.run(def, entity, raw, null);
    return undefined;
  }

  send(def: CallDef, key: number, args: Raw): Promise<unknown> | undefined {
    def.args.refs(args, (id) => {
      if (id > 0) return;
      throw new ReplicationError(
        'BAD_REFERENCE',
        `${def.label} refers to a local entity, which the server does not have. Send its values.`,
      );
    });
    if (this.ended) return this.drop(def, 'the session has ended');
    const { link, resumer } = this.line;
    if (resumer.absence && !isReliable(def)) return this.drop(def, 'it is unreliable and the client is reconnecting');
    const request = def.returns ? this.nextRequest++ : 0;
    const bytes = packet(CALL, (out) => writeCall(out, this.core, { def, key, request, args }));
    const { messageBytes } = this.limits;
    if (bytes.length > messageBytes) {
      const fix = 'Split it, or raise limits.messageBytes on both sides';
      throw new ReplicationError(
        'LIMIT_EXCEEDED',
        `${def.label} takes ${bytes.length} bytes, and a client may send ${messageBytes}. ${fix}.`,
      );
    }
    if (isReliable(def)) resumer.checkRoom(bytes, def.label);
    const result =
      def.returns &&
      new Promise((resolve, reject) => this.requests.set(request, { def, deadlineMs: undefined, resolve, reject }));
    if (isReliable(def)) resumer.sendReliable(bytes);
    else if (link.usesDatagrams && bytes.length < DATAGRAM_BYTES - HEAD_BYTES) link.sendLooseCalls(bytes.subarray(1));
    else link.send(bytes);
    return result && quietly(result);
  }

  settle({ def, request, value, error }: Result): void {
    const waiting = this.requests.get(request);
    if (waiting?.def !== def) return;
    this.requests.delete(request);
    if (error) waiting.reject(error);
    else waiting.resolve(def.returns!.copy(value, this.core));
  }

  expire(nowMs: number): void {
    if (this.requests.size === 0) return;
    for (const [id, request] of this.requests) {
      if (nowMs < (request.deadlineMs ??= nowMs + request.def.timeoutMs)) continue;
      this.requests.delete(id);
      request.reject(timeoutError(request.def));
    }
  }

  end(error: ReplicationError): void {
    this.ended = error;
    for (const { reject } of this.requests.values()) reject(error);
    this.requests.clear();
  }
}
