/** The game of the network tests, served with real datagrams through a relay. */
import { type Client, type Lane, room, type Server } from 'replicore';
import { connect, type ConnectOptions } from 'replicore/client';
import type { ServeOptions } from 'replicore/node';
import { onTestFinished } from 'vitest';
import { hosted, until } from '../hosts/loopback.js';
import { game } from '../networks/game.js';
import { errorsOf } from '../sessions/game.js';
import { Relay } from './relay.js';

export async function start(options: ServeOptions = {}) {
  let server!: Server;
  const relay = await Relay.start();
  const definition = room(game, { permanent: true, reconnectMs: 30_000 }, (made) => void (server = made as Server));
  const host = await hosted(definition, { port: 0, metrics: true, datagrams: { publicPort: relay.port }, ...options });
  relay.target = host.datagramPort!;
  errorsOf(server);
  const join = async (joining?: ConnectOptions, url = host.url): Promise<Client> => {
    const client = await connect(game, url, joining as never);
    errorsOf(client);
    onTestFinished(() => client.close());
    return client;
  };
  /** Waits until both ends use a lane. */
  const onLane = (client: Client, lane: Lane) =>
    until(() => client.stats.lane === lane && [...server.connections].some(({ stats }) => stats.lane === lane));
  const channels = async (): Promise<number> => {
    const text = await (await fetch(`${host.url.replace('ws', 'http')}/metrics`)).text();
    return Number(/^replicore_data_channels (\d+)/m.exec(text)![1]);
  };
  return { host, server, relay, join, onLane, channels };
}

export async function ticksPass({ world }: Pick<Client, 'world'>, count: number): Promise<void> {
  const goal = world.tick + count;
  await until(() => world.tick >= goal);
}
