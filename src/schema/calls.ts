/** RPCs, which belong to a component, and messages, which stand alone. Both are calls. */
import { checkChoice, checkName, checkNumber } from '../checks.js';
import { badDefinition } from '../errors.js';
import type { ComponentDef } from './component.js';
import { checkCondition, type Condition, conditionText } from './condition.js';
import { buildMembers, buildType, checkOptions, type Copy, defining, type Field, type Fields } from './field.js';
import { type Input, type Options, targetNames } from './field.js';
import { StructType } from './values/struct.js';
import type { ValueType } from './values/type.js';

export type RpcReceiver = 'server' | 'owner' | 'broadcast';
export type MessageReceiver = 'server' | 'client' | 'both';

interface CallOptions<To, Returns> {
  /**
   * Where it goes: for an RPC `'server'`, `'owner'` or `'broadcast'`; for a message `'server'`, `'client'` or
   * `'both'`.
   */
  readonly to: To;
  /** An unreliable call is dropped when the connection is backed up, and never waits behind another. */
  readonly channel?: 'reliable' | 'unreliable';
  /** The type of the handler's result, which the caller gets as a promise. Only calls to the server have one. */
  readonly returns?: To extends 'server' ? Returns : never;
  /** How long the caller waits for the result: 10,000 unless set. */
  readonly timeoutMs?: number;
}

export interface RpcOptions<To, Returns> extends CallOptions<To, Returns> {
  /** Which clients get it or, for a call to the server, may make it. */
  readonly condition?: Condition;
  /** Which clients may make a call to the server: the node's owner unless set. */
  readonly from?: To extends 'server' ? 'owner' | 'anyone' : never;
}

/** What `rpc` returns; `component` binds it. */
export interface RpcSpec<Args = unknown, Returns = unknown> {
  readonly '~rpc': { args: Args; returns: Returns };
}

/** A call on a component of an entity, such as `Door.rpcs.toggle`, for `entity.call` and `handle`. */
export interface Rpc<C = unknown, Args = unknown, Returns = unknown> extends RpcSpec<Args, Returns> {
  readonly name: string;
  readonly component: C;
}

/** A call with no entity, for `send` and `handle`. */
export interface Message<Args = unknown, Returns = unknown, To = MessageReceiver> {
  readonly '~message': { args: Args; returns: Returns };
  readonly name: string;
  readonly to: To;
}

export type CallResult<Returns> = Returns extends Field ? Promise<Copy<Returns>> : void;
export type HandlerResult<Returns> = Returns extends Field ? Input<Returns> | PromiseLike<Input<Returns>> : unknown;

const DEFAULT_TIMEOUT_MS = 10_000;
const SHARED_KEYS = ['to', 'channel', 'returns', 'timeoutMs'];

/** @internal */
export class UnboundRpc {
  constructor(
    readonly args: unknown,
    readonly options: Options,
  ) {}
}

/** @internal */
export class CallDef {
  /** Such as `Door.toggle` or `Chat`. */
  readonly label: string;
  readonly args: StructType;
  readonly to: RpcReceiver | MessageReceiver;
  readonly reliable: boolean;
  readonly condition: Condition;
  readonly fromAnyone: boolean;
  readonly returns: ValueType | undefined;
  readonly timeoutMs: number;

  /** @param component Undefined for a message. */
  constructor(
    readonly name: string,
    readonly component: ComponentDef | undefined,
    args: unknown,
    options: Options,
  ) {
    this.label = component ? `${component.name}.${name}` : name;
    const place = `${component ? 'The RPC' : 'The message'} ${this.label}`;
    checkOptions(options, component ? [...SHARED_KEYS, 'condition', 'from'] : SHARED_KEYS, place);
    const receivers: CallDef['to'][] = component ? ['server', 'owner', 'broadcast'] : ['server', 'client', 'both'];
    this.args = defining(place, () => new StructType(buildMembers(args, 1)));
    this.to = checkChoice(options.to, receivers, `${place}: to`);
    const channel = checkChoice(options.channel ?? 'reliable', ['reliable', 'unreliable'], `${place}: channel`);
    this.reliable = channel === 'reliable';
    this.condition = checkCondition(options.condition, place);
    this.fromAnyone = checkChoice(options.from ?? 'owner', ['owner', 'anyone'], `${place}: from`) === 'anyone';
    for (const key of ['from', 'returns']) {
      if (options[key] === undefined || this.to === 'server') continue;
      throw badDefinition(
        `${place} has ${key}, which only a call to the server takes. Remove it, or use to: 'server'.`,
      );
    }
    const { returns, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
    this.returns = returns === undefined ? undefined : defining(`${place} (its result)`, () => buildType(returns, 1));
    if ([this.args, this.returns].some((type) => type?.rules.some(({ pull }) => pull))) {
      const fix = 'Remove pull, and show the referent with view.show or keep it in a field with pull';
      throw badDefinition(`${place} has a reference with pull, which only a component's field takes. ${fix}.`);
    }
    this.timeoutMs = checkNumber(timeoutMs, 1, 3_600_000, `${place}: timeoutMs`, 'BAD_DEFINITION');
    Object.freeze(this);
  }

  get signature(): string {
    const { args, to, reliable, condition, fromAnyone, returns } = this;
    const targets = [args, returns].flatMap((type) => targetNames(type, this.label));
    return [args.signature, to, reliable, conditionText(condition), fromAnyone, returns?.signature, ...targets].join();
  }
}

/** Declares a call on an entity, with fields as its arguments. Put it under `rpcs` in a component's options. */
export function rpc<Args extends Fields, To extends RpcReceiver, Returns extends Field | undefined = undefined>(
  args: Args,
  options: RpcOptions<To, Returns>,
): RpcSpec<Args, Returns> {
  return new UnboundRpc(args, options as unknown as Options) as never;
}

/** Declares a call with no entity, with fields as its arguments. List it in the protocol. */
export function message<Args extends Fields, To extends MessageReceiver, Returns extends Field | undefined = undefined>(
  name: string,
  fields: Args,
  options: CallOptions<To, Returns>,
): Message<Args, Returns, To> {
  return new CallDef(checkName(name, 'A message'), undefined, fields, options as unknown as Options) as never;
}
