import { execFileSync } from 'node:child_process';
import { createServer } from 'node:http';
import { createServer as createTlsServer, globalAgent } from 'node:https';
import { listRooms } from 'replicore/client';
import type { Host } from 'replicore/node';
import { describe, expect, test } from 'vitest';
import { closeOf, hosted, joined, listening, nextSaid, until } from '../hosts/loopback.js';
import { rawSocket, reports, watched } from '../rooms/rig.js';
import { deferred, failure, Say, turn } from '../sessions/game.js';
import { selfSigned } from './certificate.js';

async function get({ port }: Host, path: string, init?: RequestInit): Promise<[number, string]> {
  const response = await fetch(`http://127.0.0.1:${port}${path}`, init);
  return [response.status, await response.text()];
}

test('TLS goes through a server of your own', async () => {
  const { key, cert } = selfSigned();
  const { url } = await hosted(watched().def, { server: createTlsServer({ key, cert }), port: 0 });
  expect(url).toMatch(/^wss:/);
  await expect(joined(url)).rejects.toEqual(failure('CONNECTION_FAILURE', 'self-signed'));
  const { client, join } = await rawSocket(url, { ca: cert, agent: globalAgent });
  await join();
  expect(client.identity).toBe(1);
});

describe('shutdown', () => {
  test('close waits for async onLeave and onDispose, also of a room that ended before', async () => {
    const [saves, log] = [[deferred(), deferred()], [] as string[]];
    const { def, disposed } = watched({ capacity: 1 }, (server) => {
      server.onLeave(() => saves[0].promise.then(() => log.push('player')));
      server.onDispose(() => saves[1].promise.then(() => log.push('world')));
    });
    const host = await hosted(def);
    const [early, late] = [await joined(host.url), await joined(host.url)];
    const waiting = await rawSocket(host.url);
    early.close();
    await until(() => disposed.length === 1);
    const closed = host.close().then(() => log.push('closed'));
    expect([await closeOf(late), await waiting.ended]).toEqual([failure('SHUTDOWN'), failure('SHUTDOWN')]);
    expect(await get(host, '/health')).toEqual([503, '{"status":"closed"}']);
    saves[1].resolve();
    await get(host, '/health');
    saves[0].resolve();
    await closed;
    expect(log).toEqual(['world', 'world', 'player', 'player', 'closed']);
  });

  test('a save that fails or hangs is reported, and close still ends', async () => {
    const { errors, options } = reports();
    const { def } = watched({ permanent: true }, (server) => {
      server.onDispose(() => Promise.reject(new Error('disk full')));
      server.onDispose(() => new Promise(() => {}));
    });
    await (await hosted(def, { ...options, limits: { disposeMs: 20 } })).close();
    expect(errors).toEqual([failure('HANDLER_FAILED', 'disk full'), failure('TIMEOUT', 'limits.disposeMs')]);
  });

  test('close does not wait for a setup that hangs', async () => {
    const { def, made, disposed } = watched({}, () => new Promise(() => {}));
    const host = await hosted(def, { port: 0, limits: { setupMs: Infinity } });
    const refused = expect(joined(host.url)).rejects.toEqual(failure('SHUTDOWN'));
    await until(() => made.length === 1);
    await Promise.all([host.close(), refused]);
    expect(disposed).toHaveLength(1);
  });

  test('drain warns the rooms, honours seats, refuses the rest, and ends with the last player', async () => {
    const { def, made, disposed } = watched({}, (server) =>
      server.onDrain((ms) => server.send(Say, { text: `${ms}` })),
    );
    const host = await hosted(def);
    const player = await joined(host.url);
    const seat = await host.rooms.reserve(made[0].id);
    expect(await get(host, '/health')).toEqual([200, '{"status":"ok"}']);
    const drained = host.drain(600_000);
    expect(await nextSaid(player)).toBe('600000');
    expect([await get(host, '/health'), await listRooms(host.url)]).toEqual([[503, '{"status":"draining"}'], []]);
    await expect(joined(host.url)).rejects.toEqual(failure('SHUTDOWN'));
    await expect(host.rooms.create(def)).rejects.toEqual(failure('SHUTDOWN'));
    player.close();
    const guest = await joined(host.url, { seat });
    await turn();
    expect(disposed).toEqual([]);
    guest.close();
    await drained;
    expect(disposed).toHaveLength(1);
  });

  test.each(['its time', 'close'])('drain is cut short by %s', async (by) => {
    const host = await hosted(watched().def);
    const player = await joined(host.url);
    await Promise.all([host.drain(by === 'close' ? Infinity : 30), by === 'close' && host.close()]);
    expect(await closeOf(player)).toEqual(failure('SHUTDOWN'));
  });
});

describe('routes', () => {
  test('the host is unhealthy once a permanent room has stopped', async () => {
    const { def, made } = watched({ permanent: true });
    const host = await hosted(def);
    made[0].stop();
    expect(await get(host, '/health')).toEqual([503, '{"status":"stopped"}']);
  });

  test('a server of your own keeps every request until it hands one over', async () => {
    let asks = false;
    const server = createServer((request, response) => {
      const own = (): void => void response.setHeader('connection', 'close').end('mine');
      if (asks) host.handle(request, response, own);
      else own();
    });
    const host = await hosted(watched().def, { server, path: '/play' });
    await listening(server);
    expect(await get(host, '/play/health')).toEqual([200, 'mine']);
    asks = true;
    expect([await get(host, '/play/health'), await listRooms(host.url)]).toEqual([[200, '{"status":"ok"}'], []]);
    for (const path of ['/health', '/play/metrics', '/play/rooms/1'])
      expect(await get(host, path)).toEqual([200, 'mine']);
    expect(await get(host, '/play/rooms', { method: 'POST' })).toEqual([200, 'mine']);
  });

  test('the library for metrics is loaded only when they are asked for', () => {
    const program = `
      import { createRequire } from 'node:module';
      import { protocol } from 'replicore';
      import { room, serve } from 'replicore/node';
      const require = createRequire(import.meta.url);
      for (const metrics of [undefined, true]) {
        const host = await serve(room(protocol({ name: 'empty', prefabs: [] }), {}, () => {}), { port: 0, metrics });
        console.log(require.resolve('prom-client') in require.cache);
        await host.close();
      }`;
    const printed = execFileSync(process.execPath, ['--input-type=module', '-e', program], { encoding: 'utf8' });
    expect(printed.match(/true|false/g)).toEqual(['false', 'true']);
  });

  test('metrics count what happened, and take no label from a client', async () => {
    const { def, disposed } = watched({ capacity: 2 }, (server) => server.after(0, () => JSON.parse('{')));
    const host = await hosted({ duel: def }, { ...reports().options, metrics: { token: 'secret' } });
    const other = await hosted(def, { port: 0, metrics: true });
    const clients = [await joined(host.url), await joined(host.url), await joined(host.url)];
    clients[2].close();
    await expect(joined(host.url, { room: 'made-up' })).rejects.toThrow();
    await until(() => disposed.length === 1);
    for (const authorization of ['', 'Bearer wrong'])
      expect((await get(host, '/metrics', { headers: { authorization } }))[0]).toBe(401);
    const [, text] = await get(host, '/metrics', { headers: { authorization: 'Bearer secret' } });
    expect(text.split('\n')).toEqual(
      expect.arrayContaining([
        'replicore_rooms{room="duel"} 1',
        'replicore_players{room="duel"} 2',
        'replicore_joins_total{room="duel"} 3',
        'replicore_leaves_total{room="duel",code="DISCONNECTION"} 1',
        'replicore_refusals_total{reason="CONNECTION_FAILURE"} 1',
        'replicore_errors_total{code="HANDLER_FAILED"} 2',
        ...[
          'sent_bytes_total',
          'received_bytes_total',
          'tick_seconds_count\\{room="duel"\\}',
          'resident_memory_bytes',
        ].map((name) => expect.stringMatching(new RegExp(`^\\w+_${name} [1-9]`)) as unknown),
      ]),
    );
    expect(text).not.toContain('made-up');
    expect((await get(other, '/metrics'))[1]).toContain('replicore_joins_total{room="keep"} 0');
    expect((await import('prom-client')).register.getMetricsAsArray()).toEqual([]);
  });
});
