import { component, map, prefab, protocol, Replicated, rpc } from 'replicore';
import { expect, test } from 'vitest';
import { lifeLog, WatchedNet, withCode } from '../calls/watched-net.js';

test.each([false, true])('N9: a load that is undone leaves nothing on clients (a node was called: %s)', (calls) => {
  let isBroken = true;
  const Bell = component('Bell', {}, { rpcs: { ring: rpc({}, { to: 'broadcast' }) } });
  const materialize = (): void => {
    if (isBroken) throw new Error('no mesh');
  };
  const Mesh = component('Mesh', {}, { materialize });
  const Tower = prefab('Tower', { components: [Replicated, Bell] });
  const Rock = prefab('Rock', { components: [Mesh] });
  const hill = map('hill', { entities: { tower: { prefab: Tower }, rock: { prefab: Rock } } });
  const net = new WatchedNet(protocol({ name: 'hill', prefabs: [Tower], maps: [hill] }));
  const { world } = net.server;
  const early = lifeLog(net.join());
  net.settle();

  const stop = world.onAdd(Bell, (tower) => void (calls && tower.call(Bell.rpcs.ring, {})));
  expect(() => world.load(hill)).toThrow(withCode('HANDLER_FAILED', 'no mesh'));
  stop();
  isBroken = false;
  const late = lifeLog(net.join());
  net.settle();
  expect([early, late]).toEqual([[], []]);

  world.load(hill);
  net.settle();
  for (const log of [early, late]) expect(log.sort()).toEqual(['+rock', '+tower']);
});
