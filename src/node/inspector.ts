/** The `inspector` option of `serve`. The inspector's own code is loaded only when it is on. */
import { resolve } from 'node:path';
import { checkKeys } from '../checks.js';
import { badArgument, show } from '../errors.js';
import type { InspectedRoom } from '../inspector/inspected.js';
import type { Site } from '../inspector/site.js';
import type { Matchmaker } from './matchmaker.js';

/** What `serve` takes as `inspector`, in place of `true`. */
export interface InspectorOptions {
  /** Lets in whoever has it, from anywhere, and also in production. */
  readonly token?: string;
  /** The project's folder, which has its asset files: the working directory unless set. */
  readonly root?: string;
}

const LEAST_TOKEN = 16;

/** @internal */
export function checkInspectorOptions(given: boolean | InspectorOptions = false): void {
  if (typeof given === 'boolean') return;
  checkKeys(given, ['token', 'root'], 'serve: inspector', 'BAD_ARGUMENT');
  const { token, root = '.' } = given;
  if (typeof root !== 'string' || root === '')
    throw badArgument(`serve: inspector.root must be the path of a folder, but is ${show(root)}.`);
  // Not shown, since it may be nearly the secret. It travels in a header, which takes no other characters.
  if (token !== undefined && (typeof token !== 'string' || !/^[!-~]+$/.test(token) || token.length < LEAST_TOKEN))
    throw badArgument(
      `serve: inspector.token must be ${LEAST_TOKEN} or more ASCII characters without spaces. Make one with crypto.randomUUID().`,
    );
}

/** @internal Resolves to undefined if the inspector is off. */
export async function openInspector(
  given: boolean | InspectorOptions | undefined,
  path: string,
  matchmaker: Matchmaker,
): Promise<Site | undefined> {
  const { token, root = '.' } = typeof given === 'object' ? given : {};
  if (!given || (token === undefined && process.env.NODE_ENV === 'production')) return undefined;
  const [{ Inspected }, { Site }] = await Promise.all([
    import('../inspector/inspected.js'),
    import('../inspector/site.js'),
  ]);
  const protocols = new Map([...matchmaker.kinds].map(([name, { def }]) => [name, def.protocol]));
  const rooms = (): InspectedRoom[] =>
    [...matchmaker.directory.all()]
      .filter(({ state }) => state === 'running')
      .map(({ id, kind, bornMs, info, server, share }) => ({
        id,
        kind,
        bornMs,
        info,
        server: server!,
        member: share?.member,
      }));
  const site = new Site(new Inspected(resolve(root), protocols, rooms), path, token);
  matchmaker.monitor.onServer = (server) => site.host.adopt(server);
  return site;
}
