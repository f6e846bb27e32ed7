/** What `serve` takes, and its checks. */
import type { Server as HttpServer } from 'node:http';
import { Server as NetServer } from 'node:net';
import { checkFunction, checkInteger, checkKeys, checkName, isRecord } from '../checks.js';
import { badArgument, type ReplicationError, show } from '../errors.js';
import { RoomDef } from '../server/room.js';
import { checkDatagramOptions, type DatagramOptions } from './datagram-options.js';
import { type Cluster, ClusterDef } from './fleet.js';
import type { HostLimits } from './host-limits.js';
import { checkInspectorOptions, type InspectorOptions } from './inspector.js';
import type { Origins } from './origins.js';
import type { Kind } from './plan.js';

/** The options of `serve`. */
export interface ServeOptions {
  /** 2567 unless set; 0 picks a free one. */
  readonly port?: number;
  /** 127.0.0.1 unless set, which only this machine can reach. Use `'0.0.0.0'` for every address. */
  readonly host?: string;
  /** An HTTP or HTTPS server of your own. It listens on `port` if that is set, and otherwise when you tell it to. */
  readonly server?: HttpServer;
  /** Takes only WebSockets that ask for this path, and leaves the others to your server. */
  readonly path?: string;
  /** Also sends by WebRTC, on one UDP port, to each client that it reaches. It needs the package node-datachannel. */
  readonly datagrams?: boolean | DatagramOptions;
  /** What `cluster()` of `replicore/cluster` returns. Each permanent room is then one world across its servers. */
  readonly cluster?: Cluster;
  /** For the host and for every session, where they are not the defaults. */
  readonly limits?: Partial<HostLimits>;
  /** The web pages that may connect. Unless set: those on the host name that they connect to, and on loopback. */
  readonly origins?: Origins;
  /** How many proxies of yours each request passes, whose `X-Forwarded-For` is then believed: 0 unless set. */
  readonly proxies?: number;
  /** If false, there is no `/rooms` route. */
  readonly listing?: boolean;
  /** If false, peers that speak the JSON protocol are refused. */
  readonly json?: boolean;
  /** Adds the `/metrics` route, for Prometheus. With a token, it answers only that bearer. */
  readonly metrics?: boolean | { readonly token: string };
  /** Serves the inspector at `/inspector`. Without a token it answers only this machine, and is off in production. */
  readonly inspector?: boolean | InspectorOptions;
  /** Gets the errors of the host, and of rooms that have no `onError`. Without it, they go to the console. */
  readonly onError?: (error: ReplicationError, roomId?: string) => unknown;
}

const KEYS = [
  'port',
  'host',
  'server',
  'path',
  'datagrams',
  'cluster',
  'limits',
  'origins',
  'proxies',
  'listing',
  'json',
  'metrics',
  'inspector',
  'onError',
];

/** @internal */
export function kindsOf(given: unknown): Map<string, Kind> {
  const entries =
    given instanceof RoomDef ? [[given.protocol.name, given]] : isRecord(given) ? Object.entries(given) : [];
  if (entries.length > 0 && entries.every(([, def]) => def instanceof RoomDef))
    return new Map((entries as [string, RoomDef][]).map(([name, def]) => [name, { name, def }]));
  throw badArgument(`serve needs what room() returns, or an object of them, but got ${show(given)}.`);
}

function checkOperations({ proxies = 0, listing = true, json = true, metrics = false, onError }: ServeOptions): void {
  checkInteger(proxies, 0, 16, 'serve: proxies');
  if (typeof listing !== 'boolean') throw badArgument(`serve: listing must be true or false, but is ${show(listing)}.`);
  if (typeof json !== 'boolean') throw badArgument(`serve: json must be true or false, but is ${show(json)}.`);
  if (onError !== undefined) checkFunction(onError, 'serve: onError');
  if (typeof metrics === 'boolean') return;
  checkKeys(metrics, ['token'], 'serve: metrics', 'BAD_ARGUMENT');
  // A variable that is not set must not leave the route open.
  if (typeof metrics.token !== 'string' || metrics.token === '')
    throw badArgument(
      `serve: metrics.token must be some text, but is ${show(metrics.token)}. For none, use metrics: true.`,
    );
}

/** @internal */
export function checkServeOptions(options: ServeOptions): void {
  checkKeys(options, KEYS, 'serve', 'BAD_ARGUMENT');
  const { port = 0, host = 'localhost', server, path = '/' } = options;
  checkInteger(port, 0, 65_535, 'serve: port');
  checkName(host, 'serve: host', 'BAD_ARGUMENT');
  if (typeof path !== 'string' || !path.startsWith('/'))
    throw badArgument(`serve: path must start with /, but is ${show(path)}.`);
  checkOperations(options);
  checkDatagramOptions(options.datagrams);
  checkInspectorOptions(options.inspector);
  // Not shown, since what was meant for cluster() may hold its secrets.
  if (options.cluster !== undefined && !((options.cluster as unknown) instanceof ClusterDef))
    throw badArgument("serve: cluster must be what cluster() returns. Import that from 'replicore/cluster'.");
  if (server === undefined) return;
  if (!((server as unknown) instanceof NetServer)) {
    throw badArgument(
      `serve: server must be a Node HTTP server, but is ${show(server)}. For an Express app, pass createServer(app).`,
    );
  }
  if (options.host === undefined || (options.port !== undefined && !server.listening)) return;
  throw badArgument(
    server.listening
      ? 'serve: host would have no effect, since your server is already listening. Give the host to its listen().'
      : "serve: host has no effect on your own server without port. Add port, or give the host to your server's listen().",
  );
}
