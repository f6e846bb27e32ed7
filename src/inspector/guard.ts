/** Who may use the inspector. It reads every secret of a game and writes its state and files, so doubt means no. */
import type { IncomingMessage } from 'node:http';
import { hasToken } from './bearer.js';

export type Refusal = readonly [status: number, message: string];

const LOOPBACK_ADDRESS = /^((::ffff:)?127(\.\d+){3}|::1)$/;
const LOOPBACK_HOST = /^(([a-z\d-]+\.)*localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i;
const TOKEN_FIX = 'To use it from elsewhere, give it a token: serve(rooms, { inspector: { token } }).';

/** A proxy or tunnel on this machine makes every visitor look local, but says whom it speaks for. */
function isLocal({ socket, headers }: IncomingMessage): boolean {
  const forwarded = ['x-forwarded-for', 'x-real-ip'].flatMap((name) => headers[name]?.toString().split(',') ?? []);
  const addresses = [socket.remoteAddress ?? '', ...forwarded];
  return headers.forwarded === undefined && addresses.every((address) => LOOPBACK_ADDRESS.test(address.trim()));
}

function isOwnOrigin({ headers: { origin, host } }: IncomingMessage): boolean {
  if (origin === undefined) return true;
  if (!URL.canParse(origin)) return false;
  const page = new URL(origin);
  const own = `${page.protocol}//${host}`;
  return /^https?:$/.test(page.protocol) && URL.canParse(own) && new URL(own).host === page.host;
}

/** Judges any request, be it for the page's files. */
export function refusalOfVisitor(request: IncomingMessage, token: string | undefined): Refusal | undefined {
  if (token === undefined && !isLocal(request)) return [403, `The inspector answers only this machine. ${TOKEN_FIX}`];
  // Any site can make its own name lead to 127.0.0.1. That gains it nothing where there is a token, which it lacks.
  if (token === undefined && !LOOPBACK_HOST.test(request.headers.host ?? ''))
    return [403, `The inspector answers only as localhost or 127.0.0.1. ${TOKEN_FIX}`];
  if (!isOwnOrigin(request))
    return [403, 'The inspector answers only its own page. A proxy in front of it must keep the Host header.'];
  return undefined;
}

/** Judges a request that reads or changes the game, after `refusalOfVisitor`. */
export function refusalOfAsker(request: IncomingMessage, token: string | undefined): Refusal | undefined {
  const { headers } = request;
  if ((headers['sec-fetch-site'] ?? 'same-origin') !== 'same-origin')
    return [403, 'The inspector answers only its own page.'];
  if (token !== undefined && !hasToken(request, token)) return [401, 'The inspector needs its token.'];
  // No form can send this type, and no other site's script without a permission that is never given.
  if (!/^application\/json\b/i.test(headers['content-type'] ?? ''))
    return [415, 'The inspector takes only application/json.'];
  return undefined;
}
