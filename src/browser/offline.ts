/** Plays a room with no network: the server runs in this process. */
import { checkKeys } from '../checks.js';
import type { Client } from '../client/client.js';
import { CLIENT_KEYS, type ClientOptions } from '../client/options.js';
import type { Room } from '../server/room.js';
import { Server } from '../server/server.js';
import { localClient } from '../session/local.js';
import { driveClient, now, runServer } from './drive.js';

/** The options of `offline`. */
export interface OfflineOptions<Join = unknown> extends ClientOptions<Join> {
  /** Leaves `client.update()` to the game loop. */
  readonly manual?: boolean;
  /** The values of the room's `options`. */
  readonly options?: object;
}

/** Runs a room in this page or process, and joins it. Closing the client stops the server. */
export async function offline<Auth, Join>(
  room: Room<Auth, Join>,
  options: OfflineOptions<NoInfer<Join>> = {},
): Promise<Client> {
  checkKeys(options, [...CLIENT_KEYS, 'manual', 'options'], 'offline', 'BAD_ARGUMENT');
  const { manual = false, options: values, ...rest } = options;
  const server = new Server(room as Room, { limits: rest.limits, options: values, offline: true });
  let client: Client;
  try {
    await server.ready;
    server.start();
    client = localClient(server, rest as ClientOptions, now);
  } catch (error) {
    // The setup may have started things that only onDispose ends.
    server.stop();
    throw error;
  }
  const { ready, wake } = driveClient(client, manual);
  server.afterStep.add(wake);
  server.onDispose(wake);
  client.onClose(() => server.stop());
  runServer(server);
  // A refusal is there already, and a server that has stopped will not tick.
  wake();
  return ready;
}
