import { expect, test } from 'vitest';
import { Cart, Horn, start } from './game.js';

const { blow } = Horn.rpcs;

test.each(['has a rule', 'is a hidden child', 'is released'])(
  'R4: a broadcast of a node that lives for less than a tick and %s is dropped and counted',
  (way) => {
    const { net, server, a, cart } = start();
    if (way === 'has a rule') server.visibility(Cart, () => true);
    const brief = server.world.spawn(Cart, way === 'is a hidden child' ? { parent: cart } : {});
    if (way === 'is a hidden child') a.view.hide(brief);
    brief.call(blow, { n: 1 });
    if (way === 'is released') brief.node!.release();
    else brief.despawn();
    net.settle();
    expect(net.dropped.map(({ name, reason }) => `${name}: ${reason}`)).toEqual([
      expect.stringContaining('Horn.blow: its node ended before it could be sent'),
    ]);
    expect(server.stats.droppedCalls).toBe(1);
  },
);

test.each([false, true])('R2: a broadcast that merely has no holders is no drop (despawned: %s)', (ends) => {
  const { net, server } = start();
  const far = server.world.spawn(Cart);
  far.node!.container = 'cellar';
  far.call(blow, { n: 1 });
  if (ends) far.despawn();
  net.settle();
  expect(net.dropped).toEqual([]);
});
