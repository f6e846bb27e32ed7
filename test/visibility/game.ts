import { component, type Entity, map, prefab, protocol, Replicated, rpc, t, Transform2D } from 'replicore';
import type { TestNetOptions } from 'replicore/testing';
import { holds, WatchedNet } from '../calls/watched-net.js';

export const Cloak = component('Cloak', { power: t.int() });
export const Buried = component('Buried', {}, { replicated: false });
export const Pack = component(
  'Pack',
  { pet: t.ref({ pull: true }) },
  { rpcs: { burst: rpc({}, { to: 'broadcast' }) } },
);
export const Hero = prefab('Hero', { components: [Replicated, Transform2D, Pack] });
export const Thief = prefab('Thief', { components: [Replicated, Transform2D, Pack, Cloak.optional()] });
export const Moon = prefab('Moon', { components: [Replicated.with({ always: true }), Transform2D] });
export const Statue = prefab('Statue', { components: [Replicated.with({ stayOnceSeen: true }), Transform2D] });
export const Lot = prefab('Lot', { components: [Replicated.with({ container: 'market' }), Transform2D] });
export const Flag = prefab('Flag', { components: [Replicated.with({ audiences: ['red', 'blue'] }), Transform2D] });
export const Weed = prefab('Weed', { components: [Transform2D] });
export const garden = map('garden', { entities: { weed: { prefab: Weed }, guard: { prefab: Thief } } });
const game = protocol({
  name: 'views',
  space: { cell: 4 },
  prefabs: [Hero, Thief, Moon, Statue, Lot, Flag, Weed],
  maps: [garden],
});

export const at = (x: number) => ({ with: { Transform2D: { position: { x, y: 0 } } } });

/** Two clients that follow one hero at the origin. */
export function start(options?: TestNetOptions) {
  const net = new WatchedNet(game, options);
  const { server } = net;
  const [a, b] = [net.seat(), net.seat()];
  const hero = server.world.spawn(Hero);
  for (const { view } of [a, b]) view.follow(hero, { radius: 10 });
  net.settle();
  /** Who holds the entity once everything has arrived, such as 'AB'. */
  const holders = (entity: Entity): string => {
    if (options?.link) net.settle();
    else net.step();
    return (holds(a.client, entity) ? 'A' : '') + (holds(b.client, entity) ? 'B' : '');
  };
  return { net, server, world: server.world, a, b, hero, holders };
}
