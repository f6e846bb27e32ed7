/** What `cluster` takes, and its checks. No message here repeats a secret. */
import { hostname } from 'node:os';
import { checkInteger, checkKeys, isRecord } from '../checks.js';
import { type Settings, settingsOf, WORLD_KEYS, type WorldOptions } from '../cluster/options.js';
import { badArgument, show } from '../errors.js';

/** The options of `cluster`. */
export interface ClusterOptions extends Omit<WorldOptions, 'name'> {
  /** The NATS servers, as in `'nats://10.0.0.5:4222'`. With `tls://`, it insists on TLS. */
  readonly servers: string | readonly string[];
  /** This server's, for people and for `place`: the machine's name and the process id unless set. */
  readonly name?: string;
  /** What clients give `connect` to reach this very server. They are sent there for the rooms that it has. */
  readonly address?: string;
  /** Names the bucket and begins every subject, so that games can share a broker: `'replicore'` unless set. */
  readonly prefix?: string;
  /** How many NATS servers keep the bucket, if this server is the one that makes it: 1 unless set. */
  readonly replicas?: number;
  /** `creds` is the text of a `.creds` file, and `nkey` a user's seed. */
  readonly credentials?:
    | { readonly user: string; readonly password: string }
    | { readonly token: string }
    | { readonly creds: string }
    | { readonly nkey: string };
  /** Insists on TLS. The values are PEM text: whom to trust, and this server's own certificate and key. */
  readonly tls?: boolean | { readonly ca?: string; readonly cert?: string; readonly key?: string };
}

/** @internal */
export interface BrokerSettings {
  readonly servers: string[];
  readonly name: string;
  readonly prefix: string;
  readonly replicas: number;
  readonly credentials: ClusterOptions['credentials'];
  readonly tls: Exclude<ClusterOptions['tls'], boolean>;
}

/** @internal */
export interface AllSettings {
  readonly broker: BrokerSettings;
  readonly world: Settings & WorldOptions;
  readonly address: string | undefined;
}

const KEYS = ['servers', 'address', 'prefix', 'replicas', 'credentials', 'tls', ...WORLD_KEYS];
const CREDENTIALS = ['password,user', 'token', 'creds', 'nkey'];
/** It travels as the reason of a WebSocket's close. */
const ADDRESS_BYTES = 123;

const isText = (value: unknown): value is string => typeof value === 'string' && value !== '';

function serversOf(given: unknown): string[] {
  const servers: unknown[] = [given].flat();
  const example = "such as 'nats://127.0.0.1:4222'";
  if (servers.length === 0 || !servers.every(isText))
    throw badArgument(`cluster: servers must be an address ${example}, or an array of them.`);
  for (const server of servers) {
    if (server.includes('@')) throw badArgument('cluster: servers holds a user or a token. Give it as credentials.');
    const url = server.includes('://') ? server : `nats://${server}`;
    if (!/^(nats|tls):\/\/[^/?#,\s]+$/.test(url) || !URL.canParse(url))
      throw badArgument(`cluster: servers has ${show(server)}, which is not one address ${example}.`);
  }
  return servers;
}

function credentialsOf(given: unknown): BrokerSettings['credentials'] {
  if (given === undefined) return undefined;
  if (!isRecord(given) || !CREDENTIALS.includes(Object.keys(given).sort().join()))
    throw badArgument('cluster: credentials must be { user, password }, { token }, { creds } or { nkey }.');
  const empty = Object.keys(given).find((key) => !isText(given[key]));
  if (empty) throw badArgument(`cluster: credentials.${empty} must be some text. Is its variable set?`);
  return { ...given } as BrokerSettings['credentials'];
}

function tlsOf(given: unknown, servers: readonly string[]): BrokerSettings['tls'] {
  if (given === undefined || typeof given === 'boolean')
    return given || servers.some((server) => server.startsWith('tls:')) ? {} : undefined;
  if (!isRecord(given)) throw badArgument('cluster: tls must be true, or an object with any of ca, cert and key.');
  checkKeys(given, ['ca', 'cert', 'key'], 'cluster: tls', 'BAD_ARGUMENT');
  const wrong = Object.keys(given).find((key) => !isText(given[key]) || !given[key].includes('-----BEGIN'));
  if (wrong) throw badArgument(`cluster: tls.${wrong} must be PEM text. Read its file with 'utf8'.`);
  return { ...given };
}

function addressOf(given: unknown): string | undefined {
  if (given === undefined) return undefined;
  const url = isText(given) && URL.canParse(given) ? new URL(given) : undefined;
  if (!url || !/^wss?:$/.test(url.protocol) || url.username || url.search || url.hash)
    throw badArgument("cluster: address must be one such as 'wss://eu1.example.com/play', with no user or query.");
  if (url.href.length > ADDRESS_BYTES)
    throw badArgument(`cluster: address has ${url.href.length} characters, and may have ${ADDRESS_BYTES}.`);
  return url.href;
}

/** @internal */
export function allSettingsOf(options: ClusterOptions): AllSettings {
  checkKeys(options, KEYS, 'cluster', 'BAD_ARGUMENT');
  const { name = `${hostname()}-${process.pid}`, prefix = 'replicore', replicas = 1 } = options;
  const servers = serversOf(options.servers);
  if (typeof prefix !== 'string' || !/^[\w-]{1,64}$/.test(prefix))
    throw badArgument(`cluster: prefix must be 1 to 64 letters, digits, _ and -, but is ${show(prefix)}.`);
  checkInteger(replicas, 1, 5, 'cluster: replicas');
  const [credentials, tls] = [credentialsOf(options.credentials), tlsOf(options.tls, servers)];
  return {
    broker: { servers, name, prefix, replicas, credentials, tls },
    world: settingsOf({ ...options, name }) as AllSettings['world'],
    address: addressOf(options.address),
  };
}
