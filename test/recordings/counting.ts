/** A game whose count is the tick, so that any state says whether it is right. */
import { component, prefab, protocol, Replicated, room, rpc, t, Transform2D } from 'replicore';
import { TestNet } from 'replicore/testing';
import { tape } from './rig.js';

export const Count = component(
  'Count',
  { n: t.int(), secret: t.int({ condition: 'ownerOnly' }), load: t.bytes({ max: 2 ** 22 }) },
  { rpcs: { chime: rpc({ n: t.int() }, { to: 'broadcast' }) } },
);
export const Counter = prefab('Counter', { components: [Replicated, Transform2D, Count] });
export const counting = protocol({ name: 'counting', tickRate: 10, prefabs: [Counter] });

export const countingRoom = room(counting, {}, (server) => {
  const counter = server.world.spawn(Counter);
  counter.get(Count).secret = 77;
  server.onTick(({ tick }) => {
    counter.get(Count).n = counter.get(Transform2D).position.x = tick;
    if (tick % 10 === 0) counter.call(Count.rpcs.chime, { n: tick });
  });
});

export const countOf = ({ world }) => world.single(Count).get(Count).n;

/** Ticks 3 to 42. */
export function recordCounting() {
  const net = new TestNet(countingRoom);
  net.step(2);
  const { stop } = tape(net.server, { keyFrameMs: 1500 });
  net.step(40);
  return stop();
}
