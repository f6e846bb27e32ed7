/** Servers and clients on loopback sockets, which are closed when the test ends. */
import { once } from 'node:events';
import type { AddressInfo, Server as NetServer } from 'node:net';
import { type Client, type ReplicationError, room, type Server, type Stop } from 'replicore';
import { connect, type ConnectOptions } from 'replicore/client';
import { type Host, serve, type ServeOptions } from 'replicore/node';
import { onTestFinished, vi } from 'vitest';
import { errorsOf, game, Gate, Player, Say } from '../sessions/game.js';

export async function hosted(rooms: Parameters<typeof serve>[0], options: ServeOptions = { port: 0 }): Promise<Host> {
  const host = await serve(rooms, options);
  onTestFinished(() => host.close());
  return host;
}

/** A room that welcomes each player and echoes what it says. */
export function echoRoom(welcome = 'welcome', expose: (server: Server) => void = () => {}) {
  return room(game, { permanent: true }, (server) => {
    errorsOf(server);
    server.world.spawn(Gate);
    server.onJoin((owner) => {
      server.world.spawn(Player, { owner });
      server.send(Say, { text: welcome }, owner);
    });
    server.handle(Say, (args, from) => server.send(Say, args, from));
    expose(server as Server);
  });
}

export async function startKeep(options: ServeOptions = {}) {
  let server!: Server;
  const host = await hosted(
    echoRoom('welcome', (made) => (server = made)),
    { port: 0, ...options },
  );
  const left: ReplicationError[] = [];
  server.onLeave((_, reason) => left.push(reason));
  return { host, server, left };
}

export async function joined(url: string, options?: ConnectOptions): Promise<Client> {
  const client = await connect(game, url, options as never);
  errorsOf(client);
  onTestFinished(() => client.close());
  return client;
}

export const closeOf = (client: Client): Promise<ReplicationError> => new Promise((resolve) => client.onClose(resolve));

export function nextSaid(client: Client): Promise<string> {
  return new Promise((resolve) => {
    const stop: Stop = client.handle(Say, ({ text }) => (stop(), resolve(text)));
  });
}

export function until(isTrue: () => boolean): Promise<boolean> {
  return vi.waitUntil(isTrue, { timeout: 30_000, interval: 5 });
}

/** @returns The port. */
export async function listening(server: NetServer): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}
