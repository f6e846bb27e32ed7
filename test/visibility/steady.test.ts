import { prefab, protocol, Replicated, Transform2D } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';

const Cart = prefab('Cart', { components: [Replicated, Transform2D] });
const Kite = prefab('Kite', { components: [Replicated.with({ parentFromEntity: false }), Transform2D] });
const game = protocol({ name: 'steady', prefabs: [Cart, Kite], space: { cell: 10 } });

test('a mover changes cell in the tick in which it gains a child that streams on its own', () => {
  const net = new TestNet(game);
  const { world } = net.server;
  const [here, there] = [0, 500].map((x) => {
    const client = net.join();
    const eye = world.spawn(Cart, { with: { Transform2D: { position: { x, y: 0 } } } });
    net.connectionOf(client).view.follow(eye, { radius: 5 });
    return client;
  });
  const cart = world.spawn(Cart);
  const { position } = cart.get(Transform2D);
  for (let tick = 0; tick < 5; tick++) {
    position.x += 0.1;
    net.step();
  }
  position.x = 500;
  world.spawn(Kite, { parent: cart });
  net.step();
  expect(here.world.byId(cart.id)).toBeUndefined();
  expect(there.world.byId(cart.id)?.get(Transform2D)?.position.x).toBe(500);
});
