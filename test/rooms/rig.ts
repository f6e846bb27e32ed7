/** Rooms that record their lives, and clients that ask for them. */
import { once } from 'node:events';
import { Client, type ReplicationError, room, type Server } from 'replicore';
import { onTestFinished } from 'vitest';
import { type ClientOptions, WebSocket } from 'ws';
import { failure, game } from '../sessions/game.js';

export const refusal = (text: string): unknown => failure('CONNECTION_FAILURE', text);

export function watched(options: Parameters<typeof room>[1] = {}, setup: (server: Server) => unknown = () => {}) {
  const made: Server[] = [];
  const disposed: Server[] = [];
  const def = room(game, options, (server) => {
    made.push(server);
    server.onDispose(() => disposed.push(server));
    return setup(server);
  });
  return { def, made, disposed, sizes: () => made.map(({ connections }) => connections.length) };
}

export function reports() {
  const errors: ReplicationError[] = [];
  return { errors, options: { port: 0, onError: (error: ReplicationError) => errors.push(error) } };
}

/** A WebSocket with a client that is not told to greet, so that a test can send what it likes. */
export async function rawSocket(url: string, options?: ClientOptions, resume?: string) {
  const socket = new WebSocket(url, options);
  onTestFinished(() => socket.terminate());
  let hello: Uint8Array | undefined;
  const send = (bytes: Uint8Array): void => void (hello ? socket.send(bytes) : (hello = bytes));
  const client = new Client(game, { send, close: () => socket.close() }, { resume });
  socket.on('message', (data: Buffer) => (client.receive(data, performance.now()), client.update(performance.now())));
  const ended = new Promise<ReplicationError>((resolve) => client.onClose(resolve));
  const connected = new Promise<void>((resolve) => client.onStatus((status) => status === 'connected' && resolve()));
  await once(socket, 'open');
  socket.on('error', () => {});
  const join = (): Promise<void> => {
    socket.send(hello!);
    return Promise.race([connected, ended.then((error) => Promise.reject(error))]);
  };
  return { socket, client, hello: hello!, ended, join };
}
