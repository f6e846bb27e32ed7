/** What a client is made with, and the greeting that comes of it. */
import { badArgument, show } from '../errors.js';
import type { Limits } from '../limits.js';
import type { InputValues } from '../schema/field.js';
import { placed } from '../schema/values/type.js';
import type { Hello } from '../wire/packets.js';
import type { Core } from '../world/core.js';
import type { Client } from './client.js';

/** What every way of joining takes. */
export interface ClientOptions<Join = unknown> {
  /** For the room's `authenticate`. */
  readonly token?: string;
  /** The fields of `protocol({ join })`. */
  readonly join?: unknown extends Join ? object : InputValues<Join>;
  /** This side's limits, where they are not the defaults. */
  readonly limits?: Partial<Limits>;
  /** The `resumeToken` of an earlier client, such as the page before a reload, whose session this one takes over. */
  readonly resume?: string;
  /** Added as by `client.onProgress`, in time for the join. */
  readonly onProgress?: (progress: number, client: Client) => unknown;
  /** @internal */
  readonly host?: ClientHost;
}

/** @internal What the engine's own hosts add. They call `greet` themselves, once both ends exist. */
export interface ClientHost {
  readonly mode?: 'client' | 'listen' | 'offline' | 'replay';
  /** What `update` takes for the time when it is given none. */
  readonly clock?: () => number;
  /** Where the counters on the wire start. */
  readonly firstCount?: number;
}

/** @internal */
export const CLIENT_KEYS = ['token', 'join', 'limits', 'resume', 'onProgress'];

/** @internal */
export function helloOf(core: Core, { token, join, resume }: ClientOptions): Hello {
  if (token !== undefined && typeof token !== 'string')
    throw badArgument(`A token must be a string, but is ${show(token)}.`);
  if (resume !== undefined && typeof resume !== 'string')
    throw badArgument(`resume must be a client's resumeToken or undefined, but is ${show(resume)}.`);
  try {
    // A session that is taken over keeps the values that it joined with.
    const type = core.protocol.join;
    const accepted =
      resume !== undefined && join === undefined ? type.initial : type.accept(join === undefined ? {} : join, core);
    return { token, join: accepted, resume: resume === undefined ? undefined : { token: resume, tick: 0, calls: 0 } };
  } catch (error) {
    throw placed(error, 'join');
  }
}
