/** A player in the server's own process. It gets frames like any other, so it sees only what it may. */
import type { Protocol } from '../assets/protocol.js';
import { checkKeys } from '../checks.js';
import { Client } from '../client/client.js';
import { CLIENT_KEYS, type ClientOptions } from '../client/options.js';
import { badArgument, show } from '../errors.js';
import type { Transport } from '../link/transport.js';
import { type Endpoint, Server } from '../server/server.js';

/** Earlier than any clock, so that a round trip inside one process reads 0. */
const AT_ONCE = -Infinity;

function directlyTo(end: () => Endpoint): Transport {
  return { send: (bytes) => end().receive(bytes, AT_ONCE), close: () => end().closed() };
}

/** @internal The client is updated by whoever calls this. */
export function localClient(server: Server, options: ClientOptions, clock?: () => number): Client {
  const protocol = server.world.core.protocol as unknown as Protocol;
  const [toServer, toClient] = [directlyTo(() => endpoint), directlyTo(() => client)];
  const mode = server.isOffline ? 'offline' : 'listen';
  const client: Client = new Client(protocol, toServer, { ...options, host: { mode, clock } });
  const { endpoint, connection } = server.acceptConnection(toClient);
  connection.isLocal = true;
  client.greet();
  return client;
}

/** Makes the server a listen server: the client that this returns is updated after each of its ticks. */
export function joinLocal<Auth, Join>(server: Server<Auth, Join>, options: ClientOptions<NoInfer<Join>> = {}): Client {
  if (!(server instanceof Server)) throw badArgument(`joinLocal needs a server, but got ${show(server)}.`);
  checkKeys(options, CLIENT_KEYS, 'joinLocal', 'BAD_ARGUMENT');
  const client = localClient(server as Server, options as ClientOptions);
  client.onClose(server.afterStep.add((nowMs) => client.update(nowMs)));
  // A server that has stopped may never tick again.
  client.onClose(server.onDispose(() => client.update()));
  if (server.stopped) client.update();
  return client;
}
