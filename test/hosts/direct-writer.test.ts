import { once } from 'node:events';
import type { AddressInfo, Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { DirectWriter, gather } from '../../src/node/direct-writer.js';

async function pair() {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const client = new WebSocket(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`);
  const [[socket, request]] = await Promise.all([once(server, 'connection'), once(client, 'open')]);
  onTestFinished(() => void (client.terminate(), socket.terminate(), server.close()));
  const stream: Socket = request.socket;
  const writer = new DirectWriter(stream);
  const [sent, got]: Buffer[][] = [[], []];
  client.on('message', (bytes: Buffer) => got.push(bytes));
  function send(length: number) {
    sent.push(Buffer.alloc(length, `${sent.length},`));
    if (!writer.write(sent.at(-1)!)) socket.send(sent.at(-1));
  }
  async function arrived() {
    await vi.waitFor(() => expect(got.length).toBe(sent.length), { timeout: 50_000 });
    expect(got.findIndex((bytes, i) => !bytes.equals(sent[i]))).toBe(-1);
  }
  return { client, stream, writer, send, arrived };
}

const LENGTHS = [1, 125, 126, 127, 256, 9000, 9000, 16_380, 16_381, 2, 70_000, 3];

test('messages of every length arrive whole and in order', async () => {
  const { send, arrived } = await pair();
  LENGTHS.forEach(send);
  await arrived();
});

test('gathered messages reach their own sockets, even if the tick throws', async () => {
  const [a, b] = [await pair(), await pair()];
  function step() {
    LENGTHS.forEach(a.send);
    for (const length of LENGTHS) [a, b, b].forEach(({ send }) => send(length));
    throw new Error('fault');
  }
  expect(() => gather({ step }, 0)).toThrow('fault');
  await Promise.all([a.arrived(), b.arrived()]);
});

test('nothing is lost or overtaken when the socket fills up', async () => {
  const { client, stream, send, arrived } = await pair();
  client.pause();
  while (stream.writableLength === 0) send(9001);
  LENGTHS.forEach(send);
  client.resume();
  await arrived();
  send(5);
  await arrived();
});

test.skipIf(process.platform === 'win32')('a small message bypasses the stream, until that is closed', async () => {
  const { stream, writer } = await pair();
  const write = vi.spyOn(stream, 'write');
  expect(writer.write(Uint8Array.of(1))).toBe(true);
  expect(write).not.toHaveBeenCalled();
  stream.destroy();
  expect(writer.write(Uint8Array.of(1))).toBe(false);
});

test('a stream that is no plain socket is left to ws', () => {
  const wrapper = Object.assign(new PassThrough(), { _handle: { fd: 1 } });
  expect(new DirectWriter(wrapper).write(Uint8Array.of(1))).toBe(false);
});
