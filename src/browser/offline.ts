/** Plays a room with no network: the server runs in this process. */
import { checkKeys } from '../checks.js';
import { type Client, CLIENT_KEYS, type ClientOptions } from '../client/client.js';
import type { Room } from '../server/room.js';
import { Server } from '../server/server.js';
import { pipeTo } from '../session/local.js';
import { driveClient, runServer } from './drive.js';

export interface OfflineOptions<Join = unknown> extends ClientOptions<Join> {
  /** Leaves `client.update()` to the game loop. */
  readonly manual?: boolean;
}

/** Resolves when the first state is in. Closing the client stops the server. */
export async function offline<Auth, Join>(
  room: Room<Auth, Join>,
  options: OfflineOptions<NoInfer<Join>> = {},
): Promise<Client> {
  checkKeys(options, [...CLIENT_KEYS, 'manual'], 'offline', 'BAD_ARGUMENT');
  const { manual = false, ...rest } = options;
  const server = new Server(room as Room, { limits: rest.limits, offline: true });
  await server.ready;
  server.start();
  const client = pipeTo(server, rest as ClientOptions);
  const { ready, wake } = driveClient(client, manual);
  server.afterStep.add(wake);
  server.onDispose(wake);
  client.onClose(() => server.stop());
  runServer(server);
  return ready;
}
