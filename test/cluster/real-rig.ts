/** A real broker, and hosts in this process that share it. All are closed when the test ends. */
import type { ReplicationError } from 'replicore';
import { connect, type ConnectOptions } from 'replicore/client';
import { cluster, type ClusterOptions } from 'replicore/cluster';
import { serve, type ServeOptions } from 'replicore/node';
import { onTestFinished } from 'vitest';
import { Broker } from '../../bench/cluster/broker.js';
import { game } from '../sessions/game.js';

export async function brokerOf(config?: string): Promise<Broker> {
  const broker = new Broker(config);
  onTestFinished(() => broker.close());
  return broker.start();
}

export async function member(
  broker: Broker,
  rooms: Parameters<typeof serve>[0],
  options: Partial<ClusterOptions> = {},
  more: ServeOptions = {},
) {
  const errors: ReplicationError[] = [];
  const host = await serve(rooms, {
    port: 0,
    cluster: cluster({ servers: broker.url, checkpointMs: 200, ...options }),
    onError: (error) => errors.push(error),
    ...more,
  });
  onTestFinished(() => host.close());
  const page = (path: string): Promise<Response> => fetch(`${host.url.replace('ws:', 'http:')}/${path}`);
  const health = async (): Promise<string> => (await (await page('health')).json()).status;
  return Object.assign(host, { errors, page, health });
}

export async function client(url: string | string[], options?: ConnectOptions, protocol = game) {
  const made = await connect(protocol, url, options as never);
  onTestFinished(() => made.close());
  return made;
}
