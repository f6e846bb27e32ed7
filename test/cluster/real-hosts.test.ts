/** `serve` with a cluster: its options, its secrets, and a shared world from start to end. */
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { nkeys } from '@nats-io/transport-node';
import { component, prefab, protocol, Replicated, room, type Server, t, Transform2D } from 'replicore';
import { cluster } from 'replicore/cluster';
import { serve } from 'replicore/node';
import { expect, onTestFinished, test } from 'vitest';
import { until } from '../../bench/cluster/rig.js';
import { definition, game, Gate, Health, Player } from '../sessions/game.js';
import { brokerOf, client, member } from './real-rig.js';

const failure = (code: string, text: string) => ({ code, message: expect.stringContaining(text) });

function keep(of = game, setup: (server: Server) => unknown = () => {}) {
  const made: Server[] = [];
  const log: string[] = [];
  const def = room(of, { permanent: true, reconnectMs: 20_000 }, (server) => {
    made.push(server as never);
    server.world.spawn(Gate);
    server.onJoin((owner) => void server.world.spawn(Player, { owner }));
    server.onLeave(() => log.push('leave'));
    server.onDispose(() => log.push('dispose'));
    return setup(server as never);
  });
  return { def, made, log };
}

test.for([
  [{ servers: undefined }, 'servers must be an address'],
  [{ servers: 'http://127.0.0.1:1' }, 'not one address'],
  [{ servers: 'nats://me:hunter2@127.0.0.1:1' }, 'Give it as credentials'],
  [{ prefix: 'a.>' }, 'prefix must be'],
  [{ replicas: 1.5 }, 'whole number'],
  [{ leaseMs: 1 }, 'leaseMs'],
  [{ address: 'example.com' }, 'address must be'],
  [{ address: `ws://127.0.0.1/${'x'.repeat(200)}` }, 'may have 123'],
  [{ credentials: 'hunter2' }, 'credentials must be'],
  [{ credentials: { user: 'hunter2', password: undefined } }, 'credentials.password'],
  [{ tls: { key: 'hunter2' } }, 'PEM text'],
  [{ sever: 1 }, 'has no option'],
] as const)('cluster refuses %j, and repeats no secret', ([options, text]) => {
  const make = () => cluster({ servers: 'nats://127.0.0.1:1', ...(options as object) });
  expect(make).toThrow(expect.objectContaining(failure('BAD_ARGUMENT', text)));
  expect(make).not.toThrow('hunter2');
});

test('serve says what is wrong with the broker', async () => {
  const { def } = keep();
  const broker = await brokerOf('');
  await expect(serve(def, { cluster: { servers: broker.url } as never })).rejects.toMatchObject({
    code: 'BAD_ARGUMENT',
  });
  await expect(member(broker, def)).rejects.toMatchObject(failure('SERVICE_FAILURE', '--jetstream'));
  await expect(member(broker, def, { tls: true })).rejects.toMatchObject(failure('SERVICE_FAILURE', 'tls'));
  await broker.kill();
  await expect(member(broker, def)).rejects.toMatchObject(failure('SERVICE_FAILURE', broker.url));
});

test("the manual's permissions are enough, and a wrong password is refused", async () => {
  const manual = readFileSync(new URL('../../docs/cluster.md', import.meta.url), 'utf8');
  const users = /```text\n(authorization .*?)```/s.exec(manual)![1].replace('$PLAINS_PASSWORD', 'sesame');
  const broker = await brokerOf(`jetstream {}\n${users}`);
  const { def } = keep();
  const as = (password: string) => member(broker, def, { prefix: 'plains', credentials: { user: 'plains', password } });
  await expect(as('guess')).rejects.toMatchObject(failure('SERVICE_FAILURE', 'credentials'));
  const [a, b] = await Promise.all([as('sesame'), as('sesame')]);
  const player = await client(b.url);
  await until('it sees the world', () => player.world.query().length === 2);
  player.close();
  await Promise.all([a.close(), b.close()]);
  expect([...a.errors, ...b.errors]).toEqual([]);
});

test('a token, an NKey and certificates let a server in', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'replicore-tls-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [certFile, keyFile] = ['cert.pem', 'key.pem'].map((name) => join(folder, name));
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=localhost';
  const names = ['-addext', 'subjectAltName=IP:127.0.0.1,DNS:localhost'];
  expect(spawnSync('openssl', [...request.split(' '), ...names, '-keyout', keyFile, '-out', certFile]).status).toBe(0);
  const [cert, key] = [certFile, keyFile].map((file) => readFileSync(file, 'utf8'));
  const user = nkeys.createUser();
  const def = room(game, {}, () => {});
  for (const [config, options] of [
    ['authorization { token: sesame }', { credentials: { token: 'sesame' } }],
    [
      `authorization { users: [{ nkey: ${user.getPublicKey()} }] }`,
      { credentials: { nkey: Buffer.from(user.getSeed()).toString() } },
    ],
    [
      `tls { cert_file: "${certFile}", key_file: "${keyFile}", ca_file: "${certFile}", verify: true }`,
      { tls: { ca: cert, cert, key } },
    ],
  ] as const) {
    const broker = await brokerOf(`jetstream {}\n${config}`);
    await expect(member(broker, def)).rejects.toMatchObject({ code: 'SERVICE_FAILURE' });
    expect(await (await member(broker, def, options)).health()).toBe('ok');
  }
});

test('a server with other definitions is refused by their name, unless it has another prefix', async () => {
  const broker = await brokerOf();
  await member(broker, keep().def);
  const other = keep(
    protocol({ ...definition, prefabs: [Player, Gate, prefab('Dragon', { components: [Replicated] })] }),
  );
  await expect(member(broker, other.def)).rejects.toMatchObject(failure('JIP_ERROR', 'Dragon'));
  expect(other.log).toEqual(['dispose']);
  expect(await (await member(broker, other.def, { prefix: 'other' })).health()).toBe('ok');
});

test('a world is handed on by close, and outlasts its last server', async () => {
  const broker = await brokerOf();
  const { def, made, log } = keep();
  const a = await member(broker, def, { name: 'a' }, { metrics: true });
  const b = await member(broker, def, { name: 'b' });
  const player = await client([a.url, b.url]);
  await until('it has an avatar', () => player.world.query(Health).length === 1);
  const [avatar] = player.world.query(Health);
  expect([made[0].id, a.cluster!.name]).toEqual([made[1].id, 'a']);
  const metrics = async (): Promise<string> => (await a.page('metrics')).text();
  await expect.poll(metrics, { timeout: 30_000 }).toContain('replicore_cluster_servers{room="keep"} 2');
  expect(() => a.cluster!.stats('nave')).toThrow('Use one of: keep');
  await a.close();
  await until('it has resumed', () => made[1].connections.length === 1 && player.status === 'connected');
  expect([avatar.alive, avatar.node!.isOwner, log]).toEqual([true, true, ['dispose']]);
  await client([a.url, b.url]);
  const gate = made[1].world.query(Transform2D).find((entity) => !entity.has(Health))!;
  gate.get(Transform2D).position.x = 7;
  const { id } = gate;
  await b.close();
  expect(log.slice(1)).toEqual(['leave', 'leave', 'dispose']);
  const c = await member(broker, def);
  expect(made[2].world.query(Transform2D).map((entity) => [entity.id, entity.get(Transform2D).position.x])).toEqual([
    [id, 7],
  ]);
  expect([...a.errors, ...b.errors, ...c.errors]).toEqual([]);
});

test('without the broker a server is suspended, takes no players and can be closed; without its store it begins anew', async () => {
  const broker = await brokerOf();
  const { def, made } = keep();
  const a = await member(broker, def, { leaseMs: 1000 });
  await broker.kill();
  await until('it is suspended', async () => (await a.health()) === 'suspended');
  await expect(client(a.url)).rejects.toMatchObject(failure('CONNECTION_FAILURE', 'not at work'));
  expect(new Set(a.errors.map(({ code }) => code))).toEqual(new Set(['SERVICE_FAILURE']));
  broker.loseStore();
  await broker.start();
  await until('it is at work', async () => (await a.health()) === 'ok');
  expect(made.map(({ id }) => id)).toEqual([made[0].id, made[0].id]);
  await client(a.url);
  await broker.kill();
  await a.close();
});

test('state above the payload limit is handed over and checkpointed, under any names', async () => {
  const Cargo = component('Cargo', { bytes: t.bytes({ max: 60_000 }) });
  const Crate = prefab('Crate', { components: [Replicated, Transform2D, Cargo] });
  const freight = protocol({ name: 'freight', prefabs: [Crate] });
  const odd = ['> *.$SYS', 'a\r\nPUB x 0\r\n', '..', '=0041', '💥'.repeat(100)];
  const made: Server[] = [];
  const def = room(freight, { permanent: true }, (server) => void made.push(server as never));
  const broker = await brokerOf();
  const start = (name: string) => member(broker, { [odd.join('')]: def }, { name, place: () => odd[1], leaseMs: 6000 });
  const a = await start(odd[0]);
  const sent = Array.from({ length: 50 }, (_, i) => {
    const crate = made[0].world.spawn(Crate, { with: { Cargo: { bytes: new Uint8Array(60_000).fill(i) } } });
    crate.node!.container = odd[i < 30 ? 0 : i % odd.length];
    return [crate.id, crate.node!.container, i * 60_000];
  });
  const held = ({ world }: Server) =>
    world
      .query(Cargo)
      .map((crate) => [crate.id, crate.node!.container, crate.get(Cargo).bytes.reduce((sum, n) => sum + n, 0)])
      .sort((one, other) => Number(one[0]) - Number(other[0]));
  const b = await start(odd[1]);
  await until('all have been handed over', () => b.cluster!.stats().entities >= sent.length);
  expect(held(made[1])).toEqual(sent);
  expect(odd.map((name) => a.cluster!.serverOf(name))).toEqual(odd.map(() => odd[1]));
  await a.close();
  await b.close();
  const c = await start(odd[2]);
  expect(held(made[2])).toEqual(sent);
  expect([...a.errors, ...b.errors, ...c.errors]).toEqual([]);
});
