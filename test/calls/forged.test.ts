import { component, type Entity, message, prefab, protocol, Replicated, rpc, Server, t } from 'replicore';
import { expect, onTestFinished, test } from 'vitest';
import { proxyOf } from './watched-net.js';
import { wire } from './wire.js';

const Key = component('Key', { cut: t.int() });
const Safe = component(
  'Safe',
  {},
  {
    rpcs: {
      open: rpc({}, { to: 'server' }),
      knock: rpc({}, { to: 'server', from: 'anyone' }),
      unlock: rpc({ keys: t.list(t.struct({ key: t.ref(() => Key) })) }, { to: 'server', from: 'anyone' }),
      alarm: rpc({}, { to: 'broadcast' }),
      report: rpc({}, { to: 'owner' }),
    },
  },
);
const Vault = prefab('Vault', { components: [Replicated, Safe] });
const Brass = prefab('Brass', { components: [Replicated, Key] });
const Bet = message(
  'Bet',
  { coins: t.int({ min: 0, max: 4 }), suit: t.enum(['a', 'b', 'c']), odds: t.float({ min: 0, max: 1 }) },
  { to: 'server' },
);
const Note = message('Note', { text: t.string({ max: 3 }), tags: t.list(t.bool(), { max: 2 }) }, { to: 'server' });
const Decree = message('Decree', {}, { to: 'client' });
const game = protocol({ name: 'bank', prefabs: [Vault, Brass], messages: [Bet, Note, Decree] });

function start() {
  const server = new Server(game);
  const errors: unknown[] = [];
  const ran: [string, unknown][] = [];
  const reasons: string[] = [];
  server.onError((error) => errors.push(error));
  server.onDroppedCall(({ reason }) => reasons.push(reason));
  onTestFinished(() => expect(errors).toEqual([]));
  for (const name of ['open', 'knock', 'unlock', 'report'] as const)
    server.handle(Safe.rpcs[name] as typeof Safe.rpcs.open, (_, args) => ran.push([name, args]));
  server.handle(Bet, (args) => ran.push(['Bet', args]));
  server.handle(Note, (args) => ran.push(['Note', args]));
  const a = wire(server, game);
  const vault = server.world.spawn(Vault, { owner: a.connection });
  const key = server.world.spawn(Brass);
  a.step();
  return { server, a, vault, key, ran, reasons, proxy: proxyOf(a.client, vault) };
}

test("R3: a client that replays the owner's packet is refused, unless the call is from anyone", () => {
  const { server, a, proxy, ran, reasons } = start();
  const b = wire(server, game);
  b.step();
  b.toServer.push(...[Safe.rpcs.open, Safe.rpcs.knock].map((call) => a.capture(() => proxy.call(call, {}))));
  b.step();
  expect(ran).toEqual([['knock', {}]]);
  expect(reasons).toEqual([expect.stringContaining('does not own the node')]);
  expect([a, b].map(({ connection }) => connection.stats.droppedCalls)).toEqual([0, 1]);
});

test('R3: ownership is judged when the call arrives', () => {
  const { a, vault, proxy, ran, server } = start();
  proxy.call(Safe.rpcs.open, {});
  vault.node!.give(null);
  a.step();
  expect([ran, server.stats.droppedCalls]).toEqual([[], 1]);
});

const LOSSES: [string, (entity: Entity, hide: (entity: Entity) => unknown) => unknown][] = [
  ['hidden', (entity, hide) => hide(entity)],
  ['despawned', (entity) => entity.despawn()],
  ['released', (entity) => entity.node!.release()],
];

test.each(LOSSES)('R3: a call on a %s entity is dropped, with a reason that does not say which', (_, lose) => {
  const { a, vault, proxy, ran, reasons } = start();
  const packet = a.capture(() => proxy.call(Safe.rpcs.knock, {}));
  lose(vault, (entity) => a.connection.view.hide(entity));
  a.step();
  a.toServer.push(packet);
  a.step();
  expect([ran, reasons]).toEqual([[], ['the client does not hold its entity']]);
});

test.each(LOSSES)('F1: a call that refers to a %s entity is dropped', (_, lose) => {
  const { a, key, proxy, ran, reasons } = start();
  const packet = a.capture(() => proxy.call(Safe.rpcs.unlock, { keys: [{ key: proxyOf(a.client, key) }] }));
  lose(key, (entity) => a.connection.view.hide(entity));
  a.step();
  a.toServer.push(packet);
  a.step();
  expect([ran, reasons]).toEqual([[], ['it refers to an entity that the client does not hold']]);
});

type Scene = ReturnType<typeof start>;

/** Sends every packet that differs from an honest one in one or two bits, each to a server of its own. */
function flipBits(act: (scene: Scene) => unknown, check: (name: string, args: never, scene: Scene) => void): string[] {
  const first = start();
  const honest = first.a.capture(() => act(first));
  const reasons: string[] = [];
  for (let bit = 8; bit < 8 * honest.length; bit++) {
    for (const flipped of [[bit], [bit, bit + 1], [bit, bit + 2]]) {
      const scene = start();
      const { a, server, ran } = scene;
      const forged = honest.slice();
      for (const at of flipped) forged[at >> 3] ^= 1 << (at & 7);
      a.toServer.push(forged);
      a.step();
      // It ran, was dropped and counted, or did not parse: exactly one of these.
      expect(ran.length + server.stats.droppedCalls + Number(a.client.closeReason?.code === 'SYSTEM_FAILURE')).toBe(1);
      for (const [name, args] of ran) check(name, args as never, scene);
      reasons.push(...scene.reasons);
    }
  }
  return reasons;
}

test('R3: numbers and enums out of range never reach a handler', () => {
  const reasons = flipBits(
    ({ a }) => a.client.send(Bet, { coins: 4, suit: 'c', odds: 0.5 }),
    (name, { coins, suit, odds }: { coins: number; suit: string; odds: number }) => {
      if (name === 'Bet') expect(coins <= 4 && 'abc'.includes(suit) && odds >= 0 && odds <= 1).toBe(true);
    },
  );
  for (const start of ['args.coins must be from 0 to 4', 'args.suit has no member', 'args.odds must be'])
    expect(reasons).toContainEqual(expect.stringContaining(start));
});

test('R3: text and lists past their limits never reach a handler', () => {
  const reasons = flipBits(
    ({ a }) => a.client.send(Note, { text: 'abc', tags: [true, false] }),
    (name, { text, tags }: { text: string; tags: boolean[] }) => {
      if (name === 'Note') expect(new TextEncoder().encode(text).length <= 3 && tags.length <= 2).toBe(true);
    },
  );
  expect(reasons).toContainEqual(expect.stringMatching(/^args\.(text|tags) holds at most/));
});

test('F1: an altered reference reaches a handler only as an entity of the right kind, or as null', () => {
  const reasons = flipBits(
    ({ a, proxy, key }) => proxy.call(Safe.rpcs.unlock, { keys: [{ key: proxyOf(a.client, key) }] }),
    (name, { keys }: { keys: { key: unknown }[] }, scene) => {
      if (name === 'unlock') for (const { key } of keys) expect(key === null || key === scene.key).toBe(true);
    },
  );
  expect(reasons).toContain('it refers to an entity that the client does not hold');
});

test('R3: a client cannot make a call that goes to the owner or to clients', () => {
  const reasons = flipBits(
    ({ proxy }) => proxy.call(Safe.rpcs.open, {}),
    (name) => expect(name).not.toBe('report'),
  );
  expect(reasons).toContain('it does not go to the server');
});
