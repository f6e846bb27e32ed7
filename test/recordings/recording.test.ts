/** Starting and ending recordings, their limits, and their files. */
import { mkdtempSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { room } from 'replicore';
import { connect } from 'replicore/client';
import { record, serve } from 'replicore/node';
import { TestNet } from 'replicore/testing';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Count, Counter, counting, countingRoom, countOf, recordCounting } from './counting.js';
import { open, tape } from './rig.js';

function start() {
  const net = new TestNet(countingRoom);
  const errors = [];
  net.server.onError((error) => errors.push(error));
  return { net, server: net.server, client: net.join(), errors };
}

function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), 'replicore-recordings-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

describe('a recording', () => {
  test('changes nothing that a client is sent, and takes no seat', () => {
    const [plain, recorded] = [false, true].map((isRecorded) => {
      const { net, server, client } = start();
      const packets: string[] = [];
      net.onPacket(({ bytes }) => packets.push(bytes.join()));
      net.step(5);
      const options = { keyFrameMs: 0 };
      const player = net.connectionOf(client);
      if (isRecorded) void [tape(server, options), tape(server, { ...options, player }), tape(client, options)];
      net.step(5);
      net.join();
      net.step(20);
      return [packets, server.connections.map(({ id }) => id)];
    });
    expect(recorded).toEqual(plain);
  });

  test("holds the secrets if it is of the match, and not if it is a player's", async () => {
    const { net, server, client } = start();
    const tapes = [tape(server), tape(server, { player: net.connectionOf(client) }), tape(client)];
    net.step(11);
    expect(tapes.map(({ recording }) => recording.durationMs)).toEqual([1000, 1000, 1000]);
    const replays = await Promise.all(tapes.map(({ stop }) => open(counting, stop())));
    expect(replays.map(({ world }) => world.single(Count).get(Count).secret)).toEqual([77, 0, 0]);
    expect(tapes.map(({ recording }) => recording.bytes)).toEqual(tapes.map(({ written }) => written().length));
  });

  test('ends with its player, its client or its server', async () => {
    const { net, server, client } = start();
    const tapes = [tape(server, { player: net.connectionOf(client) }), tape(client), tape(server)];
    net.step(5);
    client.close();
    net.step(5);
    server.stop();
    await Promise.all(tapes.map(({ recording }) => recording.done));
    const replays = await Promise.all(tapes.map(({ written }) => open(counting, written())));
    expect(replays.map(({ cutOff, lastTick }) => [cutOff, lastTick])).toEqual([
      [false, 5],
      [false, 5],
      [false, 10],
    ]);
  });

  test('can be played while it is being written, about a second behind', async () => {
    const { net, server } = start();
    const { written } = tape(server);
    for (net.step(11); server.tick < 70; net.step(3))
      expect((await open(counting, written())).lastTick).toBeGreaterThanOrEqual(server.tick - 10);
  });

  test.each([
    [
      'throws',
      () => {
        throw new Error('the disk is full');
      },
    ],
    ['rejects', () => Promise.reject(new Error('the disk is full'))],
  ])('whose sink %s ends, and the match goes on', async (_, fail) => {
    const { net, server, client, errors } = start();
    const [parts, close] = [[], vi.fn()];
    const recording = record(server, { write: (bytes) => (server.tick > 15 ? fail() : parts.push(bytes)), close });
    net.step(30);
    const failure = { code: 'SERVICE_FAILURE', message: expect.stringContaining('the disk is full') };
    await expect(recording.done).rejects.toMatchObject(failure);
    net.step(30);
    expect([errors, countOf(client), close.mock.calls]).toMatchObject([[failure], 60, [[]]]);
    expect(await open(counting, Buffer.concat(parts))).toMatchObject({ cutOff: true, lastTick: 11 });
  });

  test('whose sink never answers ends at 64 MiB, and others go on', async () => {
    const net = new TestNet(countingRoom);
    const errors = [];
    net.server.onError((error) => errors.push(error));
    const stuck = record(net.server, { write: () => new Promise(() => {}) }, { keyFrameMs: 0 });
    const other = record(net.server, { write() {} }, { keyFrameMs: Infinity });
    const count = net.server.world.single(Count).get(Count);
    for (let i = 0; i < 10; i++) {
      count.load = new Uint8Array(2 ** 22).fill(i + 1);
      net.step();
    }
    await expect(stuck.done).rejects.toMatchObject({ code: 'STALLED' });
    expect(errors).toMatchObject([{ code: 'STALLED' }]);
    expect(stuck.bytes / 2 ** 20).toSatisfy((mebibytes) => mebibytes > 64 && mebibytes < 69);
    expect(other.durationMs).toBe(900);
    await other.stop();
  });

  test('is refused with the cause', async () => {
    const { net, server, client } = start();
    const sink = { write: vi.fn() };
    const replay = await open(counting, recordCounting());
    for (const [args, message] of [
      [[{}, sink], 'needs a server or a client'],
      [[server, 5], 'needs the path of a file, or an object with a write method'],
      [[server, sink, { player: start().server.connections[0] }], 'player must be one of server.connections'],
      [[client, sink, { player: net.connectionOf(client) }], 'Leave it out for a client'],
      [[server, sink, { keyFrameMs: -1 }], 'keyFrameMs'],
      [[server, sink, { keyframes: 1 }], 'keyframes'],
      [[server, sink, { metadata: 'x'.repeat(1e6) }], 'metadata'],
      [[replay, sink], 'Copy its file instead'],
    ])
      expect(() => record(...args)).toThrow(message);
    client.close();
    server.stop();
    expect(() => record(client, sink)).toThrow('has closed');
    expect(() => record(server, sink)).toThrow('has stopped');
    expect(sink.write).not.toHaveBeenCalled();
  });
});

describe('a file', () => {
  test('is whole when the host has closed, and private', async () => {
    const file = join(scratch(), 'new folder', 'größe #1.replay');
    const recorded = room(counting, {}, (server) => {
      record(server, file, { metadata: { track: 'harbour' } });
      const counter = server.world.spawn(Counter);
      server.onTick(({ tick }) => (counter.get(Count).n = tick));
    });
    const host = await serve(recorded, { port: 0 });
    const client = await connect(counting, host.url);
    await expect.poll(() => countOf(client), { timeout: 30_000 }).toBeGreaterThan(3);
    await host.close();
    client.close();
    if (process.platform !== 'win32') expect(statSync(file).mode & 0o777).toBe(0o600);
    const replay = await open(counting, pathToFileURL(file));
    replay.seek(countOf(client));
    expect([countOf(replay), replay.cutOff, replay.metadata]).toEqual([countOf(client), false, { track: 'harbour' }]);
    replay.close();
  });

  test('is never overwritten, and its problems name it', async () => {
    const folder = scratch();
    const file = join(folder, 'a.replay');
    const { server } = start();
    writeFileSync(file, 'precious');
    expect(() => record(server, file)).toThrow(`record does not overwrite ${file}`);
    expect(() => record(server, join(file, 'b.replay'))).toThrow('could not be made');
    expect(readFileSync(file, 'utf8')).toBe('precious');
    await expect(open(counting, file)).rejects.toThrow(`${file} does not start with RPLCRECD`);
    await expect(open(counting, join(folder, 'b.replay'))).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(open(counting, folder)).rejects.toThrow(`${folder} could not be read`);
  });

  test('that is shortened while it is open closes the replay', async () => {
    const file = join(scratch(), 'a.replay');
    writeFileSync(file, recordCounting());
    const replay = await open(counting, file);
    truncateSync(file, 20);
    replay.step(100);
    expect(replay.closeReason?.message).toContain('has become shorter since it was opened');
  });

  test('is fetched from an address, whose query is not shown', async () => {
    const bytes = recordCounting();
    const http = createServer(({ url }, response) => response.writeHead(url === '/a.replay' ? 200 : 404).end(bytes));
    await new Promise<void>((resolve) => http.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void http.close().closeAllConnections());
    const site = `http://127.0.0.1:${http.address().port}`;
    expect((await open(counting, `${site}/a.replay`)).lastTick).toBe(42);
    await expect(open(counting, `${site}/b?key=secret`)).rejects.toThrow(
      `${site}/b could not be read: the server answered 404.`,
    );
  });
});
