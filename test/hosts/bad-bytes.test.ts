import { once } from 'node:events';
import { createServer } from 'node:http';
import { Client, type ReplicationError, Transform2D } from 'replicore';
import { connect } from 'replicore/client';
import { TestNet } from 'replicore/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { type WebSocket as Socket, WebSocket, WebSocketServer } from 'ws';
import { seededRandom } from '../../src/testing/pipe.js';
import { isIdle } from '../../src/wire/packets.js';
import { Door, failure, game, Gate, Health, Player, Say } from '../sessions/game.js';
import { closeOf, joined, listening, nextSaid, startKeep, until } from './loopback.js';

/** The packets of a short, real session, each way. */
function record(): Record<'server' | 'client', Uint8Array[]> {
  const net = new TestNet(game);
  const { server } = net;
  const packets = { server: [] as Uint8Array[], client: [] as Uint8Array[] };
  net.onPacket(({ to, bytes }) => isIdle(bytes) || packets[to].push(bytes.slice()));
  server.world.spawn(Gate);
  const client = net.join({ token: 'key', join: { name: 'Alice' } });
  for (let tick = 0; tick < 6; tick++) {
    server.world.spawn(Player, { owner: net.connectionOf(client) });
    for (const player of server.world.query(Transform2D, Health)) player.get(Transform2D).position.x += tick;
    if (tick % 2 === 1) server.world.first(Health)!.despawn();
    server.send(Say, { text: `tick ${tick}` });
    net.step();
    client.send(Say, { text: 'héllo' });
    client.world.first(Door)!.call(Door.rpcs.toggle, {});
  }
  return packets;
}

const real = record();
const GARBAGE = Uint8Array.of(254, 1, 2);
/** A frame that breaks the WebSocket protocol itself: its opcode is reserved. */
const BAD_FRAME = Uint8Array.of(0x83, 0);
const writeRaw = (socket: Socket): void =>
  void (socket as unknown as { _socket: NodeJS.WritableStream })._socket.write(BAD_FRAME);

/** A real run up to one packet, which is damaged. Some damage still parses, so garbage follows unless it cannot. */
function damaged(packets: Uint8Array[], seed: number): Uint8Array[] {
  const random = seededRandom(seed);
  const below = (limit: number): number => Math.floor(random() * limit);
  const at = below(packets.length);
  const [before, bytes] = [packets.slice(0, at), packets[at].slice()];
  if (seed % 4 === 0) return [...before, bytes.subarray(0, below(bytes.length))];
  if (seed % 4 === 1) return [...before, Uint8Array.of(...bytes, below(256))];
  if (seed % 4 === 2) for (let flips = 1 + below(3); flips > 0; flips--) bytes[below(bytes.length)] ^= 1 << below(8);
  else for (let i = below(2); i < bytes.length; i++) bytes[i] = below(256);
  return [...before, bytes, ...packets.slice(at + 1), GARBAGE];
}

const seeds = (count: number): number[] => Array.from({ length: count }, (_, seed) => seed);

describe('a server', () => {
  /** Sends as told, with a real client to read the answer. @returns Why the server closed. */
  async function outcome(url: string, send: (socket: Socket) => void): Promise<ReplicationError | undefined> {
    const socket = new WebSocket(url);
    const reader = new Client(game, { send() {}, close() {} });
    socket.on('message', (bytes: Buffer) => reader.receive(bytes, 0));
    await once(socket, 'open');
    send(socket);
    await once(socket, 'close');
    reader.update();
    return reader.closeReason;
  }

  test('E2: closes a connection that sends damaged packets, while others go on', async () => {
    const { host, server } = await startKeep();
    const bystander = await joined(host.url);
    await nextSaid(bystander);
    for (const seed of seeds(200)) {
      const packets = damaged(real.server, seed);
      const reason = await outcome(host.url, (socket) => packets.forEach((bytes) => socket.send(bytes)));
      // A greeting with another version or hash is what another build would send.
      const mayDiffer = seed % 4 >= 2 && packets[0] !== real.server[0];
      expect(mayDiffer ? ['SYSTEM_FAILURE', 'JIP_ERROR'] : ['SYSTEM_FAILURE'], `seed ${seed}`).toContain(reason?.code);
    }
    bystander.send(Say, { text: 'still here' });
    expect(await nextSaid(bystander)).toBe('still here');
    expect([server.connections.length, bystander.world.query(Health).length]).toEqual([1, 1]);
  });

  test.each<[string, string, (socket: Socket) => void]>([
    ['SYSTEM_FAILURE', 'text', (socket) => socket.send('hello')],
    ['SYSTEM_FAILURE', 'an empty packet', (socket) => socket.send(new Uint8Array())],
    ['SYSTEM_FAILURE', 'a second greeting', (socket) => socket.send(real.server[0])],
    ['SYSTEM_FAILURE', 'a broken WebSocket frame', writeRaw],
    ['FLOODED', 'a packet just too large', (socket) => socket.send(new Uint8Array(256 * 1024 + 1))],
    ['FLOODED', 'too many calls', (socket) => seeds(3000).forEach(() => socket.send(real.server[2]))],
    ['DISCONNECTION', 'a socket that breaks', (socket) => socket.terminate()],
  ])('E2: ends with %s for %s', async (code, _, send) => {
    const { host, left } = await startKeep();
    await outcome(host.url, (socket) => {
      socket.send(real.server[0]);
      socket.once('message', () => send(socket));
    });
    await until(() => left.length > 0);
    expect([left, (await joined(host.url)).identity]).toEqual([[failure(code)], 2]);
  });

  test.each([1500, 50_000])('E2: tells a client that sends %i bytes of 1,000 that it FLOODED', async (size) => {
    const { host, left } = await startKeep({ limits: { messageBytes: 1000 } });
    const client = await joined(host.url);
    client.send(Say, { text: 'a'.repeat(size) });
    expect([await closeOf(client), ...left]).toEqual([failure('FLOODED', 'messageBytes'), failure('FLOODED')]);
  });

  test('E2: ends with TIMEOUT for a socket that never greets', async () => {
    // On serve's own server, so short a limit could strike before the socket is a WebSocket.
    const { host } = await startKeep({ server: createServer(), limits: { silenceMs: 200 } });
    expect(await outcome(host.url, () => {})).toEqual(failure('TIMEOUT'));
  });

  test('E2: ends with STALLED for a socket that is not read', async () => {
    const { host, server, left } = await startKeep({ limits: { queuedBytes: 100_000, silenceMs: 60_000 } });
    const socket = new WebSocket(host.url);
    await once(socket, 'open');
    socket.send(real.server[0]);
    socket.pause();
    server.onTick(() => seeds(8).forEach(() => server.send(Say, { text: 'a'.repeat(60_000) })));
    await until(() => left.length > 0);
    socket.terminate();
    expect(left).toEqual([failure('STALLED', 'queuedBytes')]);
  });
});

describe('a client', () => {
  /** @returns Connects to a stand-in server, and resolves to why the session ended once the socket has closed too. */
  async function standIn(): Promise<(send: (socket: Socket) => void, limits?: object) => Promise<unknown>> {
    const server = createServer();
    const sockets = new WebSocketServer({ server });
    const url = `ws://127.0.0.1:${await listening(server)}`;
    onTestFinished(() => sockets.close());
    return async (send, limits) => {
      const ending = connect(game, url, { limits }).then(closeOf, (error: unknown) => error);
      const [socket] = (await once(sockets, 'connection')) as [Socket];
      socket.once('message', () => send(socket));
      await once(socket, 'close');
      return ending;
    };
  }

  test('E2: closes with SYSTEM_FAILURE when it is sent damaged packets', async () => {
    const outcome = await standIn();
    for (const seed of seeds(200)) {
      const reason = await outcome((socket) => damaged(real.client, seed).forEach((bytes) => socket.send(bytes)));
      expect(reason, `seed ${seed}`).toEqual(failure('SYSTEM_FAILURE'));
    }
  });

  test('neither throws nor hangs on thousands more, without the sockets', () => {
    for (const seed of seeds(3000)) {
      const client = new Client(game, { send() {}, close() {} });
      for (const bytes of damaged(real.client, seed)) client.receive(bytes, 0);
      client.update();
      expect(client.closeReason?.code, `seed ${seed}`).toBe('SYSTEM_FAILURE');
    }
  });

  test.each<[string, string, (socket: Socket) => void, object?]>([
    ['SYSTEM_FAILURE', 'text', (socket) => socket.send('hello')],
    ['SYSTEM_FAILURE', 'a broken WebSocket frame', writeRaw],
    ['FLOODED', 'a packet too large', (socket) => socket.send(new Uint8Array(5000)), { inboxBytes: 4000 }],
    ['DISCONNECTION', 'a socket that breaks', (socket) => socket.terminate()],
  ])('E2: ends with %s for %s', async (code, _, send, limits) => {
    const outcome = await standIn();
    const reason = await outcome((socket) => socket.send(real.client[0], () => send(socket)), limits);
    expect(reason).toEqual(failure(code));
  });

  test('E2: ends with TIMEOUT when the server falls silent', async () => {
    const outcome = await standIn();
    expect(await outcome((socket) => socket.send(real.client[0]), { silenceMs: 2000 })).toEqual(failure('TIMEOUT'));
  });
});
