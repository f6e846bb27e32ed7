import { component, prefab, protocol, Replicated, rpc, t } from 'replicore';
import { describe, expect, test } from 'vitest';
import { LINKS, WatchedNet } from '../calls/watched-net.js';

const Warhead = component('Warhead', { power: t.int() }, { rpcs: { hit: rpc({ n: t.int() }, { to: 'broadcast' }) } });
const Loot = component('Loot', { gold: t.int() });
const Voice = component('Voice', {}, { rpcs: { announce: rpc({ chest: t.ref(() => Loot) }, { to: 'broadcast' }) } });
const Rocket = prefab('Rocket', { components: [Replicated, Warhead] });
const Chest = prefab('Chest', { components: [Replicated, Loot] });
const Herald = prefab('Herald', { components: [Replicated, Voice] });
const game = protocol({ name: 'order', prefabs: [Rocket, Chest, Herald] });

describe.each(LINKS)('on %s', (_, options) => {
  test.each([false, true])("S13: the last RPCs run before the despawn (that tick's packet lost: %s)", (isLost) => {
    const net = new WatchedNet(game, options);
    const a = net.join();
    const rocket = net.server.world.spawn(Rocket, { with: { Warhead: { power: 8 } } });
    net.settle();
    const log: string[] = [];
    a.handle(Warhead.rpcs.hit, (one, { n }) => log.push(`hit(${n}) with ${one.get(Warhead).power}`));
    a.world.onDespawn(() => log.push('despawn'));
    rocket.call(Warhead.rpcs.hit, { n: 1 });
    rocket.call(Warhead.rpcs.hit, { n: 2 });
    rocket.despawn();
    if (isLost) net.setLink(a, { loss: 1 });
    net.step();
    net.setLink(a, { loss: options.link?.loss ?? 0 });
    net.settle();
    expect(log).toEqual(['hit(1) with 8', 'hit(2) with 8', 'despawn']);
  });

  test('S14: an RPC does not overtake the spawn it names', () => {
    const net = new WatchedNet(game, options);
    const a = net.join();
    const herald = net.server.world.spawn(Herald);
    net.settle();
    const log: string[] = [];
    a.world.onSpawn(Chest, () => void log.push('spawn'));
    a.handle(Voice.rpcs.announce, (_, { chest }) => log.push(`announce(${chest?.get(Loot).gold})`));
    herald.call(Voice.rpcs.announce, { chest: net.server.world.spawn(Chest, { with: { Loot: { gold: 40 } } }) });
    net.settle();
    expect(log).toEqual(['spawn', 'announce(40)']);
  });
});
