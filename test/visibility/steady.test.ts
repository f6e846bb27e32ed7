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

test('the order in which movers cross a border does not tell when a hidden one moved', () => {
  function bytesWith(hiddenSpeed: number): string[] {
    const net = new TestNet(game);
    const carts = [500, 1, 2].map((y) => net.server.world.spawn(Cart, { with: { Transform2D: { position: { y } } } }));
    const [hidden, first, second] = carts.map((cart) => cart.get(Transform2D).position);
    net.connectionOf(net.join()).view.follow(carts[1], { radius: 30 });
    const packets: string[] = [];
    net.onPacket(({ to, bytes }) => to === 'client' && packets.push(bytes.join()));
    for (let tick = 0; tick < 30; tick++) {
      if (tick < 5) hidden.x += hiddenSpeed;
      if (tick > 2) first.x += 0.1;
      // By now the hidden one has stopped, and its place among the movers is free.
      if (tick > 15) second.x += 0.1;
      if (tick === 25) first.x = second.x = 15;
      net.step();
    }
    return packets;
  }
  expect(bytesWith(0.1)).toEqual(bytesWith(0));
});
