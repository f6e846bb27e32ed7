import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer, request, type IncomingMessage, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ReplicationError } from 'replicore';
import { connect } from 'replicore/client';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { serveFiles } from './server/files.js';
import { parseOptions } from './server/options.js';
import { game } from './shared/game.js';
import { startServer } from './test-server.js';

const folder = mkdtempSync(join(tmpdir(), 'town-'));
const page = join(folder, 'page');

beforeAll(() => {
  mkdirSync(join(page, 'assets'), { recursive: true });
  writeFileSync(join(page, 'index.html'), '<h1>Town</h1>');
  writeFileSync(join(page, 'assets/main.js'), '');
  writeFileSync(join(folder, 'outside.txt'), 'Not part of the page.');
  symlinkSync(join(folder, 'outside.txt'), join(page, 'link.txt'));
});
afterAll(() => rmSync(folder, { recursive: true }));

async function listen(listener?: RequestListener): Promise<number> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return (server.address() as AddressInfo).port;
}

test('the port is 2567 on loopback, unless PORT or an option says otherwise', () => {
  expect(parseOptions([], {})).toMatchObject({ port: 2567, host: '127.0.0.1' });
  expect(parseOptions([], { PORT: '80' }).port).toBe(80);
  expect(parseOptions(['--port', '81', '--host', '::'], { PORT: '80' })).toMatchObject({ port: 81, host: '::' });
  for (const port of ['', 'abc', '1.5', '65536']) expect(() => parseOptions([`--port=${port}`], {})).toThrow(/port/);
});

test('a server of a cluster needs a name and whole ports', () => {
  const nats = '--nats=nats://127.0.0.1:1';
  expect(parseOptions([nats, '--name=red', '--ports=1,2'], {})).toMatchObject({ name: 'red', ports: [1, 2] });
  expect(() => parseOptions([nats], {})).toThrow(/--name/);
  expect(() => parseOptions(['--ports=1,'], {})).toThrow(/Each port/);
});

test('only the files of the built page are served', async () => {
  const port = await listen(serveFiles(page));
  // Not `fetch`, which would tidy the paths.
  const ask = (path: string, method = 'GET') =>
    new Promise<IncomingMessage>((resolve, reject) => {
      request({ host: '127.0.0.1', port, path, method, agent: false }, resolve).on('error', reject).end();
    }).then((response) => response.resume());
  expect((await ask('/?name=Ada')).headers['content-type']).toMatch('text/html');
  expect((await ask('/assets/main.js')).headers['content-type']).toMatch('text/javascript');
  for (const path of ['/../outside.txt', '/%2e%2e/outside.txt', '/link.txt', '/assets', '/%', '//']) {
    expect((await ask(path)).statusCode, path).toBe(404);
  }
  expect((await ask('/', 'POST')).statusCode).toBe(405);
  expect(() => serveFiles(folder)).toThrow(/no built page/);
});

test('a port in use gives one line and exit code 1', async () => {
  const port = await listen();
  const { code, stderr } = await startServer(['--page', page], { PORT: String(port) }).ended;
  expect(stderr).toMatch(new RegExp(`^Port ${port} .* in use.*\n$`));
  expect(code).toBe(1);
});

test.each(['SIGINT', 'SIGTERM'] as const)('page and game share a port, and %s stops both cleanly', async (signal) => {
  const server = startServer(['--port', '0', '--page', page]);
  onTestFinished(async () => void (await server.stop('SIGKILL')));
  const url = await server.url();
  expect(await (await fetch(url)).text()).toBe('<h1>Town</h1>');
  expect(await (await fetch(`${url}/inspector`)).text()).toContain('Replicore inspector');
  const client = await connect(game, url, { join: { name: 'Ada' } });
  const closed = new Promise<ReplicationError>((resolve) => client.onClose(resolve));
  expect(await server.stop(signal)).toEqual({ code: 0, stderr: '' });
  expect((await closed).code).toBe('SHUTDOWN');
});
