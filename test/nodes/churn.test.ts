/** Random changes to the trees of a map and of spawned prefabs. Early and late clients must end with the server's. */
import { expect, test } from 'vitest';
import { component, type Entity, map, prefab, protocol, Replicated, ReplicationError, t, Transform2D } from 'replicore';
import type { World } from 'replicore';
import { start } from '../world/net.js';

const Health = component('Health', { hp: t.int() });
const Cargo = component('Cargo', { loads: t.list(t.int()), speed: t.float({ step: 1 }) });
const Box = prefab('Box', { components: [Replicated, Transform2D, Health, Cargo.optional()] });
const Kite = prefab('Kite', { extends: Box, components: [Replicated.with({ parentFromEntity: false })] });
const Flag = prefab('Flag', { extends: Box, onOwnerLeave: 'keep' });
const Cart = prefab('Cart', {
  extends: Box,
  children: { box: Box, kite: Kite, seat: { components: [Health, Cargo.optional()] } },
});
const at = (x: number) => ({ Transform2D: { position: { x, y: 0 } } });
const yard = map('yard', {
  entities: {
    a: { prefab: Cart, with: at(30), children: { flag: { prefab: Flag, with: { Cargo: { loads: [1] } } } } },
    b: { prefab: Cart, with: { ...at(9), Replicated: { stateOverride: 'runtime' } } },
    c: { prefab: Box, children: { kite: { prefab: Kite, with: at(20), children: { box: { prefab: Box } } } } },
  },
});
const prefabs = [Box, Kite, Flag, Cart];
const games = [undefined, 4].map((cell) => protocol({ name: 'churn', prefabs, maps: [yard], space: { cell } }));

function stateOf(world: World): Record<number, string> {
  const describe = (entity: Entity): string => {
    const { name, parent, children, node } = entity;
    const below = children.filter((child) => child.node).map(({ id }) => id);
    const { x, y } = entity.worldTransform!.position;
    const values = [entity.read(Health), entity.read(Cargo), Math.round(x) + 0, Math.round(y) + 0];
    return JSON.stringify([name, parent?.id, below, node!.owner?.id, values]);
  };
  const replicated = world.query().filter(({ node }) => node);
  return Object.fromEntries(replicated.map((entity) => [entity.id, describe(entity)]));
}

const SEEDS = Array.from({ length: 8 }, (_, i) => i + 1);

test.each(SEEDS)('N7: clients follow a world whose trees keep changing (seed %i)', (seed) => {
  let state = seed * 7919;
  const below = (count: number): number => (state = (state * 48271) % 0x7fffffff) % count;
  const pick = <T>(items: readonly T[]): T => items[below(items.length)];
  const { net, world, join, leave } = start(games[seed % 2]);
  const eye = world.spawn(prefab('Eye', { components: [Transform2D] }));
  const watch = () => {
    const client = join();
    net.connectionOf(client).view.follow(eye, { radius: Infinity });
    return client;
  };
  const clients = [watch(), watch()];
  const anyEntity = (): Entity => pick(world.query(Health)) ?? world.spawn(Cart);
  const anyOwner = () => pick([null, ...net.server.connections]);
  const changes: ((entity: Entity) => unknown)[] = [
    (parent) => world.spawn(pick(prefabs), { parent: pick([parent, null]), owner: anyOwner(), with: at(below(40)) }),
    (entity) => entity.despawn(),
    (entity) => entity.setParent(anyEntity(), { keepWorld: below(2) === 0 }),
    (entity) => entity.setParent(null, { keepWorld: below(2) === 0 }),
    (entity) => entity.node?.give(anyOwner()),
    (entity) => below(4) === 0 && entity.node?.release(),
    (entity) => (entity.get(Health)!.hp = below(2)),
    (entity) => entity.has(Transform2D) && (entity.get(Transform2D).position.x += below(21) - 10),
    (entity) => entity.has(Transform2D) && (entity.get(Transform2D).rotation = (below(4) * Math.PI) / 2),
    (entity) => (entity.get(Cargo) ? entity.remove(Cargo) : entity.add(Cargo, { speed: below(3) })),
    (entity) => entity.get(Cargo)?.loads.push(below(9)),
    () => below(8) === 0 && world.load(yard),
  ];
  world.load(yard);
  for (let tick = 0; tick < 60; tick++) {
    for (let left = below(12); left > 0; left--) {
      try {
        pick(changes)(anyEntity());
      } catch (error) {
        if (!(error instanceof ReplicationError && ['BAD_PARENT', 'NODE_IS_FIXED'].includes(error.code))) throw error;
      }
    }
    if (below(5) === 0) {
      clients.push(watch());
      leave(clients.splice(1, 1)[0]);
    }
    net.step();
    const expected = stateOf(world);
    for (const client of clients) {
      expect(client.closeReason).toBeUndefined();
      expect(stateOf(client.world), `tick ${tick}`).toEqual(expected);
    }
  }
});
