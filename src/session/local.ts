/** A player in the server's own process. It gets frames like any other, so it sees only what it may. */
import type { Protocol } from '../assets/protocol.js';
import { Client, type ClientOptions } from '../client/client.js';
import type { Endpoint, Server } from '../server/server.js';

/** @internal The client is updated by whoever calls this. */
export function pipeTo(server: Server, options: ClientOptions): Client {
  // Both ends are here, so a ping comes back before any time has passed.
  const nowMs = -Infinity;
  let endpoint: Endpoint | undefined = undefined;
  const early: Uint8Array[] = [];
  const transport = {
    send: (bytes: Uint8Array) => void (endpoint ? endpoint.receive(bytes, nowMs) : early.push(bytes)),
    close: () => endpoint?.closed(),
  };
  const client = new Client(server.world.core.protocol as unknown as Protocol, transport, options);
  Object.defineProperty(client, 'mode', { value: server.isOffline ? 'offline' : 'listen' });
  const accepted = server.acceptConnection({
    send: (bytes) => client.receive(bytes, nowMs),
    close: () => client.closed(),
  });
  accepted.connection.isLocal = true;
  endpoint = accepted.endpoint;
  for (const bytes of early) endpoint.receive(bytes, nowMs);
  return client;
}

/** Makes the server a listen server: the client that this returns is updated after each of its ticks. */
export function joinLocal<Auth, Join>(server: Server<Auth, Join>, options: ClientOptions<NoInfer<Join>> = {}): Client {
  const client = pipeTo(server as Server, options as ClientOptions);
  client.onClose(server.afterStep.add((nowMs) => client.update(nowMs)));
  // A server that has stopped may never tick again.
  client.onClose(server.onDispose(() => client.update()));
  if (server.stopped) client.update();
  return client;
}
