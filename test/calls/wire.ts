/** Joins a client to an in-process server by hand, so that a test can hold back or alter what passes. */
import { Client, type Protocol, type Server } from 'replicore';

export function wire(server: Server, game: Protocol) {
  const toServer: Uint8Array[] = [];
  const toClient: Uint8Array[] = [];
  const down = { send: (bytes: Uint8Array) => void toClient.push(bytes), close() {}, queuedBytes: 0 };
  const endpoint = server.accept(down);
  const client = new Client(game, { send: (bytes) => void toServer.push(bytes), close() {} });
  const nowMs = (): number => server.tick * 50;
  const step = (): void => {
    for (const bytes of toServer.splice(0)) endpoint.receive(bytes, nowMs());
    server.step(nowMs());
    for (const bytes of toClient.splice(0)) client.receive(bytes, nowMs());
    client.update(nowMs());
  };
  /** Takes the packet that `act` makes the client send. */
  const capture = (act: () => unknown): Uint8Array => {
    act();
    return toServer.pop()!;
  };
  endpoint.receive(toServer.shift()!, nowMs());
  return { client, connection: server.connections.at(-1)!, down, toServer, step, capture };
}
