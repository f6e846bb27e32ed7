/** Which web pages may connect. A browser names the page's origin in each request, and a page cannot change that. */
import type { IncomingMessage } from 'node:http';
import { badArgument, show } from '../errors.js';

export type Origins = '*' | readonly string[] | ((origin: string) => boolean);

const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\])$/;
const ORIGIN = /^([a-z][a-z\d+.-]*:\/\/[^/*?#\s]+|null)$/i;

function hostOf(url: string): string | undefined {
  return URL.canParse(url) ? new URL(url).hostname : undefined;
}

function isNearby(origin: string, { headers }: IncomingMessage): boolean {
  const page = hostOf(origin);
  return !!page && (LOOPBACK.test(page) || page === hostOf(`http://${headers.host ?? ''}`));
}

/** As a browser would write it: in lower case, and without the default port. */
function normal(origin: unknown): string {
  if (typeof origin === 'string' && ORIGIN.test(origin))
    return /^https?:/i.test(origin) && URL.canParse(origin) ? new URL(origin).origin : origin.toLowerCase();
  const fix = "Write a scheme and a host, as in 'https://example.com', or use a function for a pattern";
  throw badArgument(`serve: origins has ${show(origin)}, which is not an origin. ${fix}.`);
}

function ruleOf(origins: unknown): (origin: string, request: IncomingMessage) => boolean {
  if (origins === undefined) return isNearby;
  if (origins === '*') return () => true;
  // Only `true` allows: the promise of an async function would let everyone in.
  if (typeof origins === 'function') return (origin) => (origins as (origin: string) => unknown)(origin) === true;
  if (!Array.isArray(origins))
    throw badArgument(`serve: origins must be a list, a function or '*', but is ${show(origins)}.`);
  const allowed = new Set(origins.map(normal));
  return (origin) => allowed.has(origin);
}

/** A request without an origin is not a page's, and passes: other programs could name any origin they liked. */
export function originCheck(origins: unknown, failed: (error: unknown) => void): (request: IncomingMessage) => boolean {
  const rule = ruleOf(origins);
  return (request) => {
    const { origin } = request.headers;
    try {
      return origin === undefined || rule(origin, request);
    } catch (error) {
      failed(error);
      return false;
    }
  };
}
