import { execFile } from 'node:child_process';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { serve } from 'replicore/node';
import { expect, test } from 'vitest';
import { DatagramPort } from '../../src/node/datagram-port.js';
import { loadLibrary } from '../../src/node/peer.js';
import { echoRoom, hosted, joined, listening, until } from '../hosts/loopback.js';
import { udpSocket } from './relay.js';

test("datagrams: true takes the WebSocket's port number, and frees it on close", async () => {
  let port = 0;
  for (let round = 0; round < 3; round++) {
    const host = await hosted(echoRoom(), { port, datagrams: true });
    if (round > 0) expect(host.datagramPort).toBe(port);
    port = host.port;
    await expect(udpSocket(host.datagramPort)).rejects.toMatchObject({ code: 'EADDRINUSE' });
    const clients = await Promise.all([1, 2, 3].map(() => joined(host.url)));
    await until(() => clients.every(({ stats }) => stats.lane === 'datagrams'));
    await host.close();
  }
  await udpSocket(port);
});

test('without the option there is no UDP port', async () => {
  const host = await hosted(echoRoom());
  expect(host.datagramPort).toBeUndefined();
});

test('a server of your own has datagrams, whether it listens before or after', async () => {
  for (const isFirst of [true, false]) {
    const server = createServer();
    if (isFirst) await listening(server);
    const host = await hosted(echoRoom(), { server, datagrams: { port: 0, host: 'localhost' } });
    if (!isFirst) await listening(server);
    const client = await joined(host.url);
    await until(() => client.stats.lane === 'datagrams');
  }
});

test('it advertises loopback, or the public address that it is given', async () => {
  const invitationOf = async (datagrams: object) => {
    const port = await DatagramPort.open(await loadLibrary('test'), { datagrams }, createServer());
    await port.close();
    return port.invitationAt('127.0.0.1');
  };
  expect((await invitationOf({ port: 0 })).addresses).toEqual(['127.0.0.1']);
  const invitation = await invitationOf({ port: 0, publicAddress: '127.0.0.2', publicPort: 7 });
  expect(invitation).toEqual({ port: 7, addresses: ['127.0.0.2'] });
});

test('a server of your own on every address does not open UDP there unasked', async () => {
  const server = Object.assign(createServer(), { address: () => ({ address: '::', family: 'IPv6', port: 1 }) });
  await expect(serve(echoRoom(), { server, datagrams: true })).rejects.toThrow("datagrams: { host: '::' }");
});

test('a UDP port in use is named', async () => {
  const { port } = (await udpSocket()).address();
  await expect(serve(echoRoom(), { port: 0, datagrams: { port } })).rejects.toMatchObject({
    code: 'LISTEN_FAILED',
    message: expect.stringContaining(`UDP port ${port} on 127.0.0.1 is in use`),
  });
});

test.for([
  ['yes', 'true, false or an object'],
  [null, 'true, false or an object'],
  [{ stun: 'x' }, 'has no option "stun"'],
  [{ port: 1.5 }, 'whole number'],
  [{ publicPort: 0 }, 'datagrams.publicPort'],
  [{ host: 5 }, 'datagrams.host'],
  [{ publicAddress: 'localhost' }, 'must be an IP address'],
  [{ publicAddress: '0.0.0.0' }, 'must be an IP address'],
  [{ publicAddress: [] }, 'takes 1 to 8'],
] as const)('datagrams: %j is refused', async ([datagrams, words]) => {
  await expect(serve(echoRoom(), { port: 0, datagrams: datagrams as never })).rejects.toMatchObject({
    code: 'BAD_ARGUMENT',
    message: expect.stringContaining(words),
  });
});

async function runProgram(...args: string[]): Promise<string[]> {
  const program = fileURLToPath(new URL('program.ts', import.meta.url));
  const run = promisify(execFile)(process.execPath, ['--import', 'tsx', program, ...args], { timeout: 50_000 });
  return (await run).stdout.trim().split('\n');
}

test('a process ends by itself after host.close(), with channels open and opening', async () => {
  expect(await runProgram()).toEqual(['datagrams']);
});

test('without the package, asking for datagrams says what to install, and a client keeps to the stream', async () => {
  const host = await hosted(echoRoom(), { port: 0, datagrams: true });
  const line =
    "datagrams needs the package node-datachannel, which is not installed. Run 'npm install node-datachannel'";
  expect(await runProgram(host.url)).toEqual([
    expect.stringContaining(`serve: ${line}`),
    expect.stringContaining(`connect: ${line}`),
    'stream',
  ]);
});
