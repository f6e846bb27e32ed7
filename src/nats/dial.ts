/** Loads the NATS client, connects, and opens the bucket. Whatever fails here is told in one sentence. */
import type { JetStreamClient } from '@nats-io/jetstream';
import type { KV } from '@nats-io/kv';
import type { Authenticator, NatsConnection } from '@nats-io/transport-node';
import { messageOf, ReplicationError } from '../errors.js';
import type { BrokerSettings } from './options.js';

type Transport = typeof import('@nats-io/transport-node');

export interface Broker {
  readonly connection: NatsConnection;
  readonly jetstream: JetStreamClient;
  readonly bucket: KV;
  /** The bucket's. */
  readonly name: string;
  /** Makes the bucket again, if the broker has come back without it. */
  ensureBucket(): Promise<unknown>;
}

const REQUEST_MS = 3000;
const DIAL_MS = 5000;
const REDIAL_MS = 100;
/** A broker that leaves two of these unanswered is taken for lost. */
const PING_MS = 2000;

function failure(cause: string, fix: string, error: unknown): ReplicationError {
  return new ReplicationError('SERVICE_FAILURE', `${cause}: ${messageOf(error)}. ${fix}.`, { cause: error });
}

async function loadPackages() {
  try {
    return await Promise.all([import('@nats-io/transport-node'), import('@nats-io/jetstream'), import('@nats-io/kv')]);
  } catch (error) {
    const fix = 'Run npm install @nats-io/transport-node @nats-io/jetstream @nats-io/kv';
    throw failure('A cluster needs the NATS client, which did not load', fix, error);
  }
}

function authenticatorOf(nats: Transport, given: BrokerSettings['credentials']): Authenticator | undefined {
  if (!given) return undefined;
  if ('user' in given) return nats.usernamePasswordAuthenticator(given.user, given.password);
  if ('token' in given) return nats.tokenAuthenticator(given.token);
  if ('creds' in given) return nats.credsAuthenticator(Buffer.from(given.creds));
  return nats.nkeyAuthenticator(Buffer.from(given.nkey.trim()));
}

async function connect(nats: Transport, settings: BrokerSettings): Promise<NatsConnection> {
  const { servers, name, prefix, credentials, tls } = settings;
  const authenticator = authenticatorOf(nats, credentials);
  try {
    return await nats.connect({
      servers,
      name,
      ...(tls && { tls }),
      ...(authenticator && { authenticator }),
      inboxPrefix: `_INBOX_${prefix}`,
      timeout: DIAL_MS,
      pingInterval: PING_MS,
      maxReconnectAttempts: -1,
      reconnectTimeWait: REDIAL_MS,
      reconnectJitter: REDIAL_MS,
      reconnectJitterTLS: REDIAL_MS,
      // A broker that is being set up anew may refuse for a while.
      ignoreAuthErrorAbort: true,
      noEcho: true,
      noAsyncTraces: true,
    });
  } catch (error) {
    const isRefused = error instanceof nats.AuthorizationError;
    const fix = isRefused ? "Check cluster's credentials" : "Check that it runs, and cluster's servers and tls";
    throw failure(`Could not connect to the broker at ${servers.join(', ')}`, fix, error);
  }
}

export async function dial(settings: BrokerSettings): Promise<Broker> {
  const [nats, streams, { Kvm }] = await loadPackages();
  const { prefix, replicas } = settings;
  const connection = await connect(nats, settings);
  const jetstream = streams.jetstream(connection, { timeout: REQUEST_MS, watcherPrefix: `_INBOX_${prefix}` });
  // A direct read may be answered by a replica that is behind.
  const shape = { history: 1, replicas, allow_direct: false, timeout: REQUEST_MS };
  const ensureBucket = (): Promise<KV> => new Kvm(jetstream).create(prefix, { ...shape });
  try {
    // Servers that start together all try to make it.
    return { connection, jetstream, name: prefix, ensureBucket, bucket: await ensureBucket().catch(ensureBucket) };
  } catch (error) {
    await connection.close();
    const fix = 'Start nats-server with --jetstream, and check the permissions of its user and replicas';
    throw failure(`Could not open the bucket ${prefix}`, fix, error);
  }
}
