/** Who gets an answer. Every request goes to this test's own host on loopback; only its headers name others. */
import { request } from 'node:http';
import { connect } from 'replicore/client';
import { serve } from 'replicore/node';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Inspected } from '../../src/inspector/inspected.js';
import { requestsOf } from '../../src/inspector/requests.js';
import { askHost } from './ask.js';
import { arena, game, Hero } from './game.js';

const TOKEN = 'a-token-of-some-length';
const NAMES = Object.keys(requestsOf(new Inspected('.', new Map(), () => [])));

async function hostOf(inspector, options = {}) {
  const host = await serve(arena().def, { port: 0, inspector, ...options });
  onTestFinished(() => host.close());
  const send = (path, headers = {}, body = '{}', method = path.includes('/api/') ? 'POST' : 'GET') =>
    new Promise((resolve, reject) => {
      const all = { 'content-type': 'application/json', ...headers };
      request({ host: '127.0.0.1', port: host.port, path, method, headers: all, agent: false }, async (response) => {
        const text = Buffer.concat(await response.toArray()).toString();
        resolve({ status: response.statusCode, headers: response.headers, text });
      })
        .on('error', reject)
        .end(method === 'POST' ? body : undefined);
    });
  const list = async (headers) => (await send('/inspector/api/rooms.list', headers)).status;
  return { host, send, list };
}

test.for([undefined, false])('with inspector: %s there is none', async (inspector) => {
  const { host, list } = await hostOf(inspector);
  expect([host.inspectorUrl, await list()]).toEqual([undefined, 426]);
});

test.for([true, { root: '.' }])('in production, %j leaves it off', async (inspector) => {
  vi.stubEnv('NODE_ENV', 'production');
  const { host, list } = await hostOf(inspector);
  expect([host.inspectorUrl, await list()]).toEqual([undefined, 426]);
});

test('a token opens it in production and under any name, but only to its bearer and its own page', async () => {
  vi.stubEnv('NODE_ENV', 'production');
  const { list, send } = await hostOf({ token: TOKEN });
  const named = { host: 'game.test', origin: 'https://game.test', 'x-forwarded-for': '192.0.2.1' };
  const authorization = `Bearer ${TOKEN}`;
  expect(await list({ ...named, authorization })).toBe(200);
  expect(await list(named)).toBe(401);
  expect(await list({})).toBe(401);
  expect(await list({ authorization: `${authorization}x` })).toBe(401);
  expect(await list({ ...named, authorization, origin: 'https://other.test' })).toBe(403);
  expect((await send('/inspector')).text).not.toContain(TOKEN);
});

test('every request needs the token', async () => {
  const { send } = await hostOf({ token: TOKEN });
  for (const name of NAMES)
    for (const headers of [{}, { authorization: 'Bearer ' }, { authorization: `Bearer ${TOKEN.toUpperCase()}` }])
      expect((await send(`/inspector/api/${name}?token=${TOKEN}`, headers)).status, name).toBe(401);
});

test('a bad edit is refused by name, and changes nothing', async () => {
  const { host } = await hostOf(true);
  const client = await connect(game, host.url, { join: {} });
  onTestFinished(() => client.close());
  const at = { world: client.roomId, entity: client.world.single(Hero).id };
  const before = await askHost(host, 'world.entity', at);
  for (const [label, path, values] of [
    ['Hero.hp', [], [undefined, null, '7', 1.5, -1, [], {}]],
    ['Hero.name', [], [undefined, null, 7, 'x'.repeat(1e6)]],
    ['Hero.bag', [], [undefined, null, 'ab', [1], {}]],
    ['Transform2D.position', [], [undefined, null, 7, [], {}, { x: 1 }]],
    ['Transform2D.position', ['x'], [undefined, null, '7', 1e300]],
  ]) {
    const [component, field] = label.split('.');
    for (const value of values) {
      const outcome = await askHost(host, 'world.set', { ...at, component, field, path, value }).catch(String);
      expect(String(outcome), JSON.stringify(value)?.slice(0, 30)).toContain(label);
    }
  }
  expect(await askHost(host, 'world.entity', at)).toEqual(before);
});

test('without a token it refuses other origins, other hosts and those that a proxy speaks for', async () => {
  const { host, list, send } = await hostOf(true, { origins: () => true });
  for (const name of ['127.0.0.1', 'localhost', 'game.localhost', '[::1]'])
    expect(await list({ host: `${name}:${host.port}`, origin: `http://${name}:${host.port}` }), name).toBe(200);
  for (const headers of [
    { origin: 'http://other.test' },
    { origin: 'null' },
    { origin: `http://127.0.0.1:${host.port + 1}` },
    { host: 'other.test', origin: 'http://other.test' },
    { host: 'localhost.other.test' },
    { host: '127.0.0.1.other.test' },
    { 'x-forwarded-for': '192.0.2.1, 127.0.0.1' },
    { 'x-real-ip': '192.0.2.1' },
    { forwarded: 'for=192.0.2.1' },
  ])
    expect([await list(headers), (await send('/inspector', headers)).status], JSON.stringify(headers)).toEqual([
      403, 403,
    ]);
  expect(await list({ 'sec-fetch-site': 'same-site' })).toBe(403);
  expect(await list({ 'content-type': 'text/plain' })).toBe(415);
  expect((await send('/inspector/api/rooms.list', {}, '', 'GET')).status).toBe(405);
});

test('it serves only its own files, under the path of the host, with a strict policy', async () => {
  const { host, send } = await hostOf(true, { path: '/game' });
  expect(host.inspectorUrl).toBe(`http://127.0.0.1:${host.port}/game/inspector`);
  const { status, headers } = await send('/game/inspector');
  expect(status).toBe(200);
  expect(headers['content-security-policy']).toMatch(/script-src 'self';.*frame-ancestors 'none'.*trusted-types/);
  for (const path of ['../site.js', '..%2Fsite.js', 'LICENSES.txt', 'api/constructor'])
    expect((await send(`/game/inspector/${path}`)).status, path).toBe(404);
});

test('a bad request gets an answer that says what is wrong, and the room goes on', async () => {
  const { host, send } = await hostOf(true);
  const [{ id: room, tick }] = await askHost(host, 'rooms.list');
  for (const [body, text] of [
    ['{', 'is not JSON'],
    ['[]', 'needs an object'],
    [' '.repeat(2 ** 23 + 1), 'may have 8388608 bytes'],
  ])
    expect((await send('/inspector/api/rooms.list', {}, body)).text).toContain(text);
  for (const [name, args, text] of [
    ['rooms.connections', { room: 'gone' }, 'There is no room "gone"'],
    ['rooms.kick', { room, connection: 9 }, 'has no connection 9'],
    ['rooms.stop', { room }, 'A permanent room'],
    ['world.rows', { world: room, tree: 'oak' }, 'Use "entities" or "nodes"'],
    ['world.rows', { world: room, tree: 'nodes', count: 1e6 }, 'count'],
    ['world.entity', { world: room, entity: 99 }, 'no entity 99'],
    ['map.get', { room, area: [0, 0, 'a', 1] }, 'A side of area'],
    ['calls.make', { room, name: 'Nothing' }, 'no RPC or message "Nothing"'],
    ['calls.make', { room, name: 'Chat', values: { text: 5 } }, 'Chat.text'],
  ])
    await expect(askHost(host, name, args)).rejects.toThrow(text);
  await expect.poll(async () => (await askHost(host, 'rooms.list'))[0].tick, { timeout: 30_000 }).toBeGreaterThan(tick);
});

test.for([
  [{ token: 'short' }, '16 or more'],
  [{ token: '' }, '16 or more'],
  [{ token: 'long enough, but with spaces' }, 'without spaces'],
  [{ root: 5 }, 'inspector.root'],
  [{ tokn: TOKEN }, 'tokn'],
])('serve refuses inspector: %j', async ([inspector, text]) => {
  await expect(serve(arena().def, { port: 0, inspector })).rejects.toThrow(text);
});
