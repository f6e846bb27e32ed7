import { once } from 'node:events';
import { connect as connectTcp } from 'node:net';
import { listRooms } from 'replicore/client';
import { serve } from 'replicore/node';
import { describe, expect, test, vi } from 'vitest';
import { Addresses, keyOfAddress } from '../../src/node/addresses.js';
import { resolveHostLimits } from '../../src/node/host-limits.js';
import { Allowance } from '../../src/node/time.js';
import { hosted, joined, until } from '../hosts/loopback.js';
import { rawSocket, refusal, reports, watched } from '../rooms/rig.js';
import { failure, Say } from '../sessions/game.js';

const start = (options: Parameters<typeof serve>[1]) => hosted(watched().def, { port: 0, ...options });
const from = (ip: string) => ({ headers: { 'x-forwarded-for': ip } });

describe('connections', () => {
  test.each(['connections', 'connectionsPerAddress', 'handshakes'])(
    'limits.%s holds, and frees again',
    async (limit) => {
      const { url } = await start({ limits: { [limit]: 2 } });
      const [first] = [await rawSocket(url), await rawSocket(url)];
      await expect(joined(url)).rejects.toEqual(refusal(`limits.${limit}, 2`));
      await expect(rawSocket(`${url}?resume=1`)).rejects.toThrow(limit === 'connectionsPerAddress' ? '429' : '503');
      first.socket.terminate();
      expect((await vi.waitFor(() => joined(url), 30_000)).status).toBe('connected');
    },
  );

  test('a player who is in is no handshake', async () => {
    const { url } = await start({ limits: { handshakes: 1 } });
    for (let i = 0; i < 3; i++) expect((await joined(url)).identity).toBe(i + 1);
  });

  test('behind a proxy an address is what the proxy saw, whatever the client claims', async () => {
    const { url } = await start({ proxies: 1, limits: { connectionsPerAddress: 1 } });
    await (await rawSocket(url, from('192.0.2.1'))).join();
    await (await rawSocket(url, from('192.0.2.1, 192.0.2.2:5000'))).join();
    for (const claim of ['192.0.2.9, 192.0.2.1', '192.0.2.2'])
      expect(await (await rawSocket(url, from(claim))).ended).toEqual(refusal('connectionsPerAddress'));
  });

  test('without a proxy the header is not believed', async () => {
    const { url } = await start({ limits: { connectionsPerAddress: 1 } });
    await rawSocket(url, from('192.0.2.1'));
    expect(await (await rawSocket(url, from('192.0.2.2'))).ended).toEqual(refusal('connectionsPerAddress'));
  });

  test.each([
    ['::ffff:192.0.2.1', '192.0.2.1', true],
    ['2001:db8::1', '2001:0DB8:0:0:ffff::2', true],
    ['2001:db8::1', '2001:db8:0:1::1', false],
    ['2001::1:2:3:4:5', '2001:0:0:1::', true],
    ['::1', '127.0.0.9', true],
  ])('%s and %s are one address: %s', (a, b, same) => expect(keyOfAddress(a) === keyOfAddress(b)).toBe(same));

  test('the default limits bind other addresses, and loopback only when they are set', () => {
    const at = (remoteAddress: string, limits = {}) =>
      new Addresses(resolveHostLimits(limits), 0).of({ socket: { remoteAddress } } as never);
    const addresses = [at('192.0.2.1'), at('127.0.0.1'), at('127.0.0.1', { connectionsPerAddress: 5 })];
    expect(addresses.map(({ mostConnections }) => mostConnections)).toEqual([256, Infinity, 5]);
    expect(addresses.map(({ requests }) => requests.take(301, 0))).toEqual([false, true, true]);
  });

  test('idle addresses are forgotten when there are many, and those with a connection are not', () => {
    const addresses = new Addresses(resolveHostLimits(), 0);
    const at = (i: number) =>
      addresses.of({ socket: { remoteAddress: `2001:db8:${i >> 12}:${i & 4095}::1` } } as never);
    const [busy, idle] = [at(0), at(1)];
    busy.connections++;
    for (let i = 2; i < 70_000; i++) at(i);
    expect([at(0) === busy, at(1) === idle]).toEqual([true, false]);
  });

  test('attempts and listings share a rate', async () => {
    const { url } = await start({ limits: { requestsPerSecond: 1 } });
    const tries = await Promise.allSettled(
      Array.from({ length: 60 }, (_, i) => (i % 2 ? joined(url) : listRooms(url))),
    );
    const refused = tries.filter((one) => one.status === 'rejected').map(({ reason }) => reason as unknown);
    expect(refused).toEqual(Array(refused.length).fill(refusal('limits.requestsPerSecond, 1')));
    expect(refused.length).toBeGreaterThan(20);
    expect(refused.length).toBeLessThanOrEqual(50);
  });

  test('a rate allows ten seconds at once, and then its pace', () => {
    const rate = new Allowance(2);
    expect([rate.take(20, 1e6), rate.take(1, 1e6), rate.take(1, 1e6 + 500), rate.take(1, 1e6 + 500)]).toEqual([
      true,
      false,
      true,
      false,
    ]);
    expect([rate.isUnused(1e6 + 10_000), rate.isUnused(1e6 + 10_500)]).toEqual([false, true]);
  });

  test('connections that say nothing are closed, before and after they are WebSockets', async () => {
    const { url, port } = await start({ limits: { silenceMs: 500 } });
    const closed = once(connectTcp(port, '127.0.0.1').resume(), 'close');
    expect(await (await rawSocket(url)).ended).toEqual(failure('TIMEOUT', 'Joining took longer'));
    await closed;
  });

  test('an address cannot hold any number of connections that never ask', async () => {
    const { port } = await start({ limits: { connectionsPerAddress: 1, silenceMs: 600_000 } });
    const sockets = Array.from({ length: 15 }, () =>
      connectTcp(port, '127.0.0.1')
        .on('error', () => {})
        .resume(),
    );
    expect(await until(() => sockets.filter(({ closed }) => closed).length === 5)).toBe(true);
  });
});

describe('what a socket sends', () => {
  test('a greeting that never ends is cut off', async () => {
    const { socket, ended } = await rawSocket((await start({})).url);
    for (let i = 0; i < 5; i++) socket.send(Buffer.alloc(30_000), { fin: false });
    expect(await ended).toEqual(failure('FLOODED', 'limits.handshakeBytes'));
  });

  test('a burst within the limits all arrives, spread over ticks', async () => {
    const perTick = new Map<number, number>();
    const { def } = watched({}, (server) =>
      server.handle(Say, () => perTick.set(server.tick, (perTick.get(server.tick) ?? 0) + 1)),
    );
    const client = await joined((await hosted(def)).url);
    for (let i = 0; i < 50; i++) client.send(Say, { text: 'x'.repeat(60_000) });
    await until(() => [...perTick.values()].reduce((sum, count) => sum + count, 0) === 50);
    expect(Math.max(...perTick.values())).toBeLessThanOrEqual(10);
  });

  test('tiny packets do not pile up behind a slow authentication', async () => {
    const { url } = await hosted(watched({ authenticate: () => new Promise(() => {}) }).def);
    const { socket, hello, ended } = await rawSocket(url);
    socket.send(hello);
    for (let i = 0; i < 2000; i++) socket.send(Buffer.alloc(1));
    expect(await ended).toEqual(failure('FLOODED', 'too many packets'));
  });

  test.each([
    ['packetsPerSecond', 100, 'send', [Uint8Array.of(4, 0)]],
    ['packetsPerSecond', 100, 'ping', []],
    ['packetsPerSecond', 100, 'pong', []],
    ['uploadBytesPerSecond', 1000, 'send', [Buffer.alloc(0), { fin: false }]],
  ] as const)('past limits.%s it alone is closed (%#)', async (limit, value, method, args) => {
    const left: unknown[] = [];
    const { def } = watched({}, (server) => server.onLeave((_, reason) => left.push(reason)));
    const { url } = await hosted(def, { port: 0, limits: { [limit]: value } });
    const other = await joined(url);
    const { socket, join, ended } = await rawSocket(url);
    await join();
    for (let i = 0; i < 5000; i++) (socket[method] as (...args: unknown[]) => void)(...args);
    const flooded = failure('FLOODED', `limits.${limit}`);
    expect([await ended, left, other.status]).toEqual([flooded, [flooded], 'connected']);
  });
});

describe('origins', () => {
  const letsIn = (url: string, origin: string, host?: string): Promise<boolean> =>
    rawSocket(url, { origin, headers: host ? { host } : {} }).then(
      ({ join }) => join().then(() => true),
      (error: Error) => (expect(error.message).toContain('403'), false),
    );

  test('unless set, pages of the same host name and of loopback get in, and a refusal is reported once', async () => {
    const { errors, options } = reports();
    const { url } = await start(options);
    for (const origin of ['http://localhost:5173', 'http://[::1]:80', 'https://game.example'])
      expect(await letsIn(url, origin, 'game.example:2567'), origin).toBe(true);
    for (const origin of ['null', 'null', 'http://localhost.evil.example', 'https://game.example.evil.example', ''])
      expect(await letsIn(url, origin || 'http://127.0.0.1.evil.example', 'game.example'), origin).toBe(false);
    expect(errors).toHaveLength(4);
    expect(errors[0]).toEqual(refusal("serve's origins"));
  });

  test.each([
    [['HTTPS://Game.example:443'], [true, false]],
    [(origin: string) => origin.endsWith('.example'), [true, false]],
    [() => Promise.resolve(false), [false, false]],
    [() => JSON.parse('{') as boolean, [false, false]],
    ['*', [true, true]],
  ])('a rule decides for sockets and for the listing (%#)', async (origins, expected) => {
    const { url, port } = await start({ ...reports().options, origins: origins as never });
    for (const [i, origin] of ['https://game.example', 'http://localhost'].entries()) {
      const { status, headers } = await fetch(`http://127.0.0.1:${port}/rooms`, { headers: { origin } });
      const seen = [await letsIn(url, origin), status, headers.get('access-control-allow-origin')];
      expect(seen).toEqual(expected[i] ? [true, 200, origin] : [false, 403, null]);
    }
    expect((await joined(url)).status).toBe('connected');
  });
});

test.each([
  { origins: ['example.com'] },
  { origins: ['https://*.example.com'] },
  { origins: 'https://example.com' },
  { proxies: true },
  { metrics: { token: undefined } },
  { listing: 'no' },
  { onError: 1 },
  { limits: { rooms: 0 } },
  { limits: { room: 1 } },
])('%j is refused by name', async (options) => {
  await expect(start(options as never)).rejects.toEqual(failure('BAD_ARGUMENT', Object.keys(options)[0]));
});
