/** The plain HTTP routes of a host: its health, its listing, its metrics and its inspector. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { now } from '../browser/drive.js';
import { show } from '../errors.js';
import { hasToken } from '../inspector/bearer.js';
import type { Site } from '../inspector/site.js';
import type { RoomInfo } from '../server/rooms.js';
import type { Gate } from './gate.js';
import type { Matchmaker } from './matchmaker.js';
import type { Metrics } from './metrics.js';
import { splitUrl } from './routes.js';

type Page = (request: IncomingMessage, response: ServerResponse, query: URLSearchParams) => void;

const ROOMS_PER_PAGE = 100;

function answer(response: ServerResponse, status: number, body: unknown, type = 'application/json'): void {
  response.writeHead(status, {
    'content-type': type,
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
  });
  response.end(typeof body === 'string' ? body : JSON.stringify(body));
}

export class Pages {
  inspector: Site | undefined = undefined;
  private readonly byPath = new Map<string, Page>();
  readonly prefix: string;

  constructor(
    path: string | undefined,
    private readonly matchmaker: Matchmaker,
    private readonly gate: Gate,
    hasListing: boolean,
  ) {
    this.prefix = path?.replace(/\/$/, '') ?? '';
    this.byPath.set(`${this.prefix}/health`, (_, response) => this.health(response));
    if (hasListing) this.byPath.set(`${this.prefix}/rooms`, (...args) => this.listing(...args));
  }

  addMetrics(metrics: Metrics, token: string | undefined): void {
    this.byPath.set(`${this.prefix}/metrics`, (request, response) => {
      if (token !== undefined && !hasToken(request, token))
        return answer(response.setHeader('www-authenticate', 'Bearer'), 401, {
          error: 'The metrics need their token.',
        });
      metrics.text().then(
        (text) => answer(response, 200, text, metrics.contentType),
        (error: unknown) => response.destroy(error as Error),
      );
    });
  }

  readonly handle = (request: IncomingMessage, response: ServerResponse, next?: () => void): boolean => {
    const [path, query] = splitUrl(request);
    if (this.inspector?.handle(request, response, path)) return true;
    const page = request.method === 'GET' || request.method === 'HEAD' ? this.byPath.get(path) : undefined;
    if (page) page(request, response, query);
    else next?.();
    return page !== undefined;
  };

  private health(response: ServerResponse): void {
    const { state, permanent, kinds } = this.matchmaker;
    const isBroken = [...permanent.values()].some((room) => room.state === 'ended');
    const isAbsent = [...kinds.values()].some((kind) => this.matchmaker.isAbsent(kind));
    const status = state !== 'ok' ? state : isBroken ? 'stopped' : isAbsent ? 'suspended' : state;
    answer(response, status === 'ok' ? 200 : 503, { status });
  }

  private listing(request: IncomingMessage, response: ServerResponse, query: URLSearchParams): void {
    const { kinds, limits, state } = this.matchmaker;
    const refuse = (status: number, error: string): void => answer(response, status, { error });
    response.appendHeader('vary', 'origin');
    if (!this.gate.allowsOrigin(request)) return refuse(403, "This page's origin is not one of serve's origins.");
    if (request.headers.origin !== undefined) response.setHeader('access-control-allow-origin', request.headers.origin);
    if (!this.gate.addresses.of(request).requests.take(1, now()))
      return refuse(429, `limits.requestsPerSecond, ${limits.requestsPerSecond}, is used up. Try again later.`);
    const [kind, offset, onlyOpen] = [query.get('room'), query.get('offset') ?? '0', query.get('open') === '1'];
    if (kind !== null && !kinds.has(kind))
      return refuse(404, `The server has no room ${show(kind)}. Use one of: ${[...kinds.keys()].join(', ')}.`);
    if (!/^\d+$/.test(offset)) return refuse(400, `offset must be a whole number, but is ${show(offset)}.`);
    const rooms: RoomInfo[] = [];
    let skip = Number(offset);
    // A host that takes no more clients has no rooms to offer.
    for (const room of state === 'ok' ? this.matchmaker.entries() : []) {
      if (!room.isListed || room.kind !== (kind ?? room.kind) || (onlyOpen && !room.isOpen) || skip-- > 0) continue;
      if (rooms.push(room.info) === ROOMS_PER_PAGE) break;
    }
    answer(response, 200, { rooms });
  }
}
