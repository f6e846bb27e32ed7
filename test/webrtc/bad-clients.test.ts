/** Clients that speak the signals by hand. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Client } from 'replicore';
import { connect } from 'replicore/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { BitSource } from '../../src/bits/source.js';
import { ANSWER, INVITE, keysPacket, OFFER, readDescription, readInvitation } from '../../src/link/signals.js';
import { DatagramPort } from '../../src/node/datagram-port.js';
import { resolveHostLimits } from '../../src/node/host-limits.js';
import { Inviter } from '../../src/node/inviter.js';
import { Monitor } from '../../src/node/monitor.js';
import { loadLibrary, NodePeer } from '../../src/node/peer.js';
import { CLOSE, LOOSE, packet, PING, readClose } from '../../src/wire/packets.js';
import { until } from '../hosts/loopback.js';
import { game } from '../networks/game.js';
import { udpSocket } from './relay.js';
import { start, ticksPass } from './rig.js';

const KEYS = `name ${'p'.repeat(22)} ${Array(32).fill('AB').join(':')}`;
const offerOf = (text: string) => packet(OFFER, (out) => out.putText(text));

function helloOf(resume: string | undefined): Uint8Array {
  const sent: Uint8Array[] = [];
  new Client(game, { send: (bytes) => void sent.push(bytes), close: () => {} }, { resume });
  return sent[0];
}

async function byHand(url: string, { greets = true, resume = undefined as string | undefined } = {}) {
  const socket = new WebSocket(url);
  const heard: Buffer[] = [];
  socket.on('message', (bytes: Buffer) => heard.push(bytes));
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  if (greets) socket.send(helloOf(resume));
  const all = (kind: number) => heard.filter((bytes) => bytes[0] === kind);
  const next = async (kind: number, index = 0) => (await until(() => all(kind).length > index), all(kind)[index]);
  const ending = async () => readClose(new BitSource().load((await next(CLOSE)).subarray(1)));
  const openChannel = async (index = 0): Promise<NodePeer> => {
    const invitation = readInvitation(await next(INVITE, index));
    const peer = new NodePeer(await loadLibrary('test'), { receive: () => {} }, '127.0.0.1');
    onTestFinished(() => peer.close());
    socket.send(keysPacket(OFFER, await peer.offer()));
    await peer.accept(readDescription(await next(ANSWER, index), invitation));
    await until(() => peer.isOpen);
    return peer;
  };
  return { socket, all, next, ending, openChannel };
}

test('an offer cannot name an address', async () => {
  const { host, join, channels } = await start();
  const bystander = await udpSocket();
  let got = 0;
  bystander.on('message', () => got++);
  const candidate = `a=candidate:1 1 udp 1 127.0.0.1 ${bystander.address().port} typ host`;
  for (const text of [`${KEYS}\r\n${candidate}`, `${KEYS}\n`, KEYS.replace(' ', `\n${candidate}\n `), candidate, '']) {
    const { socket, next, ending } = await byHand(host.url);
    await next(INVITE);
    socket.send(offerOf(text));
    expect(await ending()).toMatchObject({ code: 'SYSTEM_FAILURE', message: expect.stringContaining('data channel') });
  }
  await ticksPass(await join({ datagrams: false }), 10);
  expect([got, await channels()]).toEqual([0, 0]);
});

test('one invitation is good for one peer', async () => {
  const { host, channels } = await start();
  const { socket, next, ending } = await byHand(host.url);
  await next(INVITE);
  socket.send(offerOf(KEYS));
  await next(ANSWER);
  expect(await channels()).toBe(1);
  socket.send(offerOf(KEYS));
  expect((await ending()).message).toContain('without an invitation');
  expect(await channels()).toBe(0);
});

test('a client that is in no room gets neither an invitation nor a peer', async () => {
  const { host } = await start();
  const silent = await byHand(host.url, { greets: false });
  silent.socket.send(offerOf(KEYS));
  const guesser = await byHand(host.url, { resume: 'no.such' });
  for (const { ending, all } of [silent, guesser]) {
    await ending();
    expect([all(INVITE), all(ANSWER)]).toEqual([[], []]);
  }
});

test('a peer that never opens is given up, and invitations come ever more seldom', async () => {
  const port = await DatagramPort.open(await loadLibrary('test'), { datagrams: { port: 0 } }, createServer());
  onTestFinished(() => (vi.useRealTimers(), port.close()));
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'], now: 0 });
  const seconds: number[] = [];
  const send = ([kind]: Uint8Array) => void (kind === INVITE && seconds.push(Date.now() / 1000));
  const socket = { send, receiveDatagram: () => {} };
  const inviter = new Inviter(port, port.invitationAt(), socket, resolveHostLimits(), new Monitor(undefined));
  inviter.inviteAfter(0);
  for (let round = 0; round < 9; round++) {
    vi.advanceTimersToNextTimer();
    inviter.answer(offerOf(KEYS));
    expect(port.peers).toBe(1);
    vi.advanceTimersToNextTimer();
    expect(port.peers).toBe(0);
  }
  inviter.close();
  expect([seconds, vi.getTimerCount()]).toEqual([[0, 11, 23, 37, 55, 81, 123, 193, 263], 0]);
});

test('a channel that closes is followed by another', async () => {
  const { host, channels } = await start({ limits: { silenceMs: 60_000 } });
  const { openChannel } = await byHand(host.url);
  (await openChannel()).close();
  await openChannel(1);
  expect(await channels()).toBe(1);
});

test.for([
  ['a packet of the stream', Uint8Array.of(PING, 0)],
  ['an empty one', new Uint8Array()],
  ['too long a one', new Uint8Array(2000).fill(LOOSE)],
] as const)('%s as a datagram ends that session alone', async ([, bytes]) => {
  const { host, join, onLane } = await start();
  const other = await join();
  const { openChannel, ending } = await byHand(host.url);
  (await openChannel()).send(bytes);
  expect(await ending()).toMatchObject({ code: 'SYSTEM_FAILURE', message: expect.stringContaining('no datagram') });
  await onLane(other, 'datagrams');
});

test('datagrams count against the rate of packets', async () => {
  const { host } = await start({ limits: { packetsPerSecond: 5 } });
  const { openChannel, ending, all } = await byHand(host.url);
  const peer = await openChannel();
  await until(() => (peer.send(Uint8Array.of(LOOSE, 0, 0, 0, 0)), all(CLOSE).length > 0));
  expect(await ending()).toMatchObject({ code: 'FLOODED', message: expect.stringContaining('packetsPerSecond') });
});

test('noise on the UDP port disturbs nobody', async () => {
  const { host, join, onLane } = await start();
  const client = await join();
  const noise = await udpSocket();
  let answers = 0;
  noise.on('message', () => answers++);
  for (let i = 0; i < 256; i++) noise.send(Buffer.alloc(1 + 5 * i, i), host.datagramPort!, '127.0.0.1');
  await ticksPass(client, 5);
  await onLane(client, 'datagrams');
  expect(answers).toBe(0);
});

test('an invitation that does not parse ends the client with a reason', async () => {
  const server = new WebSocketServer({ port: 0, host: '127.0.0.1' });
  onTestFinished(() => server.close());
  server.on('connection', (socket) => socket.send(packet(INVITE, (out) => out.putText('9 localhost'))));
  await once(server, 'listening');
  const url = `ws://127.0.0.1:${(server.address() as { port: number }).port}`;
  await expect(connect(game, url)).rejects.toMatchObject({ code: 'SYSTEM_FAILURE' });
});
