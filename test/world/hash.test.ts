import { expect, test } from 'vitest';
import { component, map, message, prefab, protocol, Replicated, rpc, t, Transform2D } from 'replicore';
import { TestNet } from 'replicore/testing';

const BASE = {
  name: 'keep',
  tickRate: 30,
  step: 0.01,
  cell: undefined as number | undefined,
  max: 100,
  start: 0,
  field: 'hp',
  condition: 'none' as 'none' | 'ownerOnly',
  group: 'mandatory' as 'mandatory' | 1,
  receiver: 'server' as 'server' | 'owner',
  markIsSent: undefined as false | undefined,
  prefabHp: 5,
  optional: false,
  child: 'hat',
  addressable: true,
  independent: false,
  fate: 'despawn' as 'despawn' | 'keep',
  heir: 0,
  stock: 1,
  x: 3,
  placed: 'gate',
  said: 10,
  nick: 10,
  extra: '',
  reversed: false,
};

/** Defines a game from scratch, as another build would. */
function build(changes: Partial<typeof BASE> = {}) {
  const o = { ...BASE, ...changes };
  const list = <T>(...items: T[]): T[] => (o.reversed ? items.reverse() : items);
  const rpcs = list(['heal', rpc({}, { to: o.receiver })] as const, ['hurt', rpc({}, { to: 'owner' })] as const);
  const Health = component(
    'Health',
    { [o.field]: t.int({ min: 0, max: o.max, default: o.start, condition: o.condition, group: o.group }) },
    { rpcs: Object.fromEntries(rpcs) },
  );
  const Mark = component('Mark', {}, { replicated: o.markIsSent });
  const Secret = component('Secret', { pin: t.int({ condition: 'ownerOnly' }) });
  const Gossip = component('Gossip', { text: t.string({ condition: 'noOwner' }) });
  const Shop = component('Shop', { heir: t.prototypeRef(), stock: t.map(t.string(), t.prefabRef()) });
  const [weak, strong] = [1, 2].map((pin) => Secret.with({ pin }));
  const Hat = prefab('Hat', {
    components: [Replicated.with({ parentFromEntity: !o.independent })],
    children: { weak: { components: [weak] }, strong: { components: [strong] } },
  });
  const health = Health.with({ [o.field]: o.prefabHp });
  const Player = prefab('Player', {
    components: list<never>(
      ...([Replicated, Transform2D, o.optional ? health.optional() : health, Secret, Gossip] as never[]),
      Mark.optional() as never,
    ),
    children: { [o.child]: Hat, bone: { addressable: o.addressable } },
    onOwnerLeave: o.fate,
  });
  const stock = new Map([[`${o.stock}`, Hat]]);
  const Gate = prefab('Gate', {
    components: [Replicated, Transform2D, Shop.with({ heir: [weak, strong][o.heir], stock })],
  });
  const town = map('town', {
    entities: { [o.placed]: { prefab: Gate, with: { Transform2D: { position: { x: o.x, y: 0 } } } } },
  });
  const when = <T>(kind: string, make: () => T): T[] => (o.extra === kind ? [make()] : []);
  const game = protocol({
    name: o.name,
    tickRate: o.tickRate,
    space: { step: o.step, cell: o.cell },
    prefabs: list<typeof Hat>(Player as never, Gate as never, ...when('prefab', () => prefab('Axe', {}) as never)),
    maps: list(town, map('cave', { entities: {} }), ...when('map', () => map('moon', { entities: {} }))),
    messages: list(
      message('say', { text: t.string({ max: o.said }) }, { to: 'server' }),
      message('wave', {}, { to: 'both' }) as never,
      ...when('message', () => message('bow', {}, { to: 'client' }) as never),
    ),
    singletons: list(
      ...['Clock', 'Weather', ...when('component', () => 'Tide')].map((name) => component(name, { n: t.int() })),
    ),
    join: { nick: t.string({ max: o.nick }) },
  });
  return { game, Player, Secret, Gossip };
}

test('two builds have the same hash and play together, whatever order they list things in', () => {
  const [ours, theirs] = [build(), build({ reversed: true })];
  expect(theirs.game.hash).toBe(ours.game.hash);
  const net = new TestNet(ours.game);
  const client = net.join({ protocol: theirs.game, join: { nick: 'a' } });
  const player = net.server.world.spawn(ours.Player, { owner: net.connectionOf(client) });
  player.get(ours.Secret)!.pin = 4821;
  player.get(ours.Gossip)!.text = 'not for the owner';
  net.settle();
  expect(client.closeReason).toBeUndefined();
  const proxy = client.world.byId(player.id)!;
  expect([proxy.get(theirs.Secret)!.pin, proxy.get(theirs.Gossip)!.text]).toEqual([4821, '']);
});

const CHANGES: [Partial<typeof BASE>, string][] = [
  [{ name: 'moat' }, 'protocol moat is not on the server'],
  [{ tickRate: 20 }, 'tickRate differs'],
  [{ step: 0.1 }, 'space differs'],
  [{ cell: 8 }, 'space differs'],
  [{ nick: 11 }, 'join differs'],
  [{ max: 101 }, 'field Health.hp differs'],
  [{ start: 1 }, 'field Health.hp differs'],
  [{ condition: 'ownerOnly' }, 'field Health.hp differs'],
  [{ group: 1 }, 'field Health.hp differs'],
  [{ field: 'life' }, 'field Health.life is not on the server; field Health.hp is only on the server'],
  [{ receiver: 'owner' }, 'RPC Health.heal differs'],
  [{ extra: 'component' }, 'component Tide is not on the server'],
  [{ markIsSent: false }, 'prefab Player differs'],
  [{ prefabHp: 6 }, 'prefab Player differs'],
  [{ optional: true }, 'prefab Player differs'],
  [{ child: 'cap' }, 'prefab Player differs'],
  [{ addressable: false }, 'prefab Player differs'],
  [{ fate: 'keep' }, 'prefab Player differs'],
  [{ independent: true }, 'prefab Hat differs'],
  [{ heir: 1 }, 'prefab Gate differs'],
  [{ stock: 2 }, 'prefab Gate differs'],
  [{ extra: 'prefab' }, 'prefab Axe is not on the server'],
  [{ x: 3.01 }, 'map town differs'],
  [{ placed: 'door' }, 'map town differs'],
  [{ extra: 'map' }, 'map moon is not on the server'],
  [{ said: 11 }, 'message say differs'],
  [{ extra: 'message' }, 'message bow is not on the server'],
];

test.each(CHANGES)('N9: a client built with %j is refused with JIP_ERROR: %s', (changes, named) => {
  const [ours, theirs] = [build().game, build(changes).game];
  expect(theirs.hash).not.toBe(ours.hash);
  const net = new TestNet(ours);
  const client = net.join({ protocol: theirs, join: { nick: 'a' } });
  net.settle();
  expect(client.closeReason?.code).toBe('JIP_ERROR');
  // The cause comes first, before the prefabs and maps that it changes.
  expect(client.closeReason!.message).toContain(`: ${named}`);
  expect([net.server.connections, client.world.query()]).toEqual([[], []]);
});
