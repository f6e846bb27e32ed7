/** Shares the upgrades of one HTTP server among the hosts on it, so that each request is answered exactly once. */
import { type Server as HttpServer, type IncomingMessage, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import { badArgument } from '../errors.js';
import type { Stop } from '../schema/handles.js';

export type Upgrade = (request: IncomingMessage, stream: Duplex, head: Buffer, query: URLSearchParams) => void;

export function splitUrl({ url = '/' }: IncomingMessage): [path: string, query: URLSearchParams] {
  const [path, query] = url.split(/\?(.*)/s);
  return [path, new URLSearchParams(query)];
}

/** Answers an upgrade with a plain status. */
export function decline(stream: Duplex, status: number): void {
  // Node has let go of the stream, so its errors are ours to catch.
  stream.on('error', () => stream.destroy());
  stream.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`, () => stream.destroy());
}

class Routes {
  /** The host without a path takes what the others leave. */
  readonly byPath = new Map<string | undefined, Upgrade>();

  constructor(private readonly http: HttpServer) {}

  readonly listener = (request: IncomingMessage, stream: Duplex, head: Buffer): void => {
    const [path, query] = splitUrl(request);
    const upgrade = this.byPath.get(path) ?? this.byPath.get(undefined);
    if (upgrade) return upgrade(request, stream, head, query);
    if (this.http.listenerCount('upgrade') === 1) decline(stream, 404);
  };
}

const routesOf = new WeakMap<HttpServer, Routes>();

export function route(http: HttpServer, path: string | undefined, upgrade: Upgrade): Stop {
  const routes = routesOf.get(http) ?? new Routes(http);
  if (routes.byPath.has(path)) {
    throw badArgument(`serve: this server already has rooms at ${path ?? 'every path'}. Give each serve its own path.`);
  }
  routesOf.set(http, routes);
  if (routes.byPath.size === 0) http.on('upgrade', routes.listener);
  routes.byPath.set(path, upgrade);
  return () => {
    routes.byPath.delete(path);
    if (routes.byPath.size === 0) http.off('upgrade', routes.listener);
  };
}
