/** Joins one WebSocket to a server. */
import type { WebSocket } from 'ws';
import { now } from '../browser/drive.js';
import { malformed, ReplicationError } from '../errors.js';
import type { Server } from '../server/server.js';
import { closePacket } from '../wire/packets.js';

/** How long a closed socket may take to get its last packets out. */
const CLOSE_WAIT_MS = 2000;

export function hangUp(socket: WebSocket): void {
  if (socket.readyState === socket.CLOSED) return;
  socket.close();
  const timer = setTimeout(() => socket.terminate(), CLOSE_WAIT_MS);
  socket.once('close', () => clearTimeout(timer));
}

export function refuse(socket: WebSocket, error: ReplicationError): void {
  socket.on('error', () => socket.terminate());
  socket.send(closePacket(error));
  hangUp(socket);
}

export function attach(socket: WebSocket, server: Server): void {
  const { endpoint, connection } = server.acceptConnection({
    send: (bytes) => socket.send(bytes),
    close: () => hangUp(socket),
    get queuedBytes() {
      return socket.bufferedAmount;
    },
  });
  socket.on('message', (data: Buffer, isBinary) => {
    if (isBinary) endpoint.receive(data, now());
    else connection.end(malformed('it is text'));
  });
  socket.on('error', (error: NodeJS.ErrnoException) => {
    const isTooLarge = error.code?.endsWith('_LENGTH');
    connection.end(
      isTooLarge ? new ReplicationError('FLOODED', 'A packet is past limits.messageBytes.') : malformed(error.message),
    );
  });
  socket.on('close', () => endpoint.closed());
}
