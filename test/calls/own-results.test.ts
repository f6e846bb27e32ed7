import { expect, test } from 'vitest';
import { turn } from '../sessions/game.js';
import { Horn, start } from './game.js';
import { withCode } from './watched-net.js';

const { price } = Horn.rpcs;
const never = (): Promise<number> => new Promise(() => {});

test("the server's own call rejects with TIMEOUT, no sooner than timeoutMs", async () => {
  const { net, server, cart } = start();
  server.handle(price, never);
  const errors: unknown[] = [];
  cart.call(price, { n: 1 }).catch((error: unknown) => errors.push(error));
  net.step(19);
  await turn();
  expect(errors).toEqual([]);
  net.step();
  await turn();
  expect(errors).toEqual([withCode('TIMEOUT', 'Horn.price got no result within 1000 ms')]);
});

test("the server's own call rejects when the server stops", async () => {
  const { server, cart } = start();
  server.handle(price, never);
  const waiting = cart.call(price, { n: 1 });
  server.stop('Closing time.');
  await expect(waiting).rejects.toEqual(withCode('SHUTDOWN', 'Closing time.'));
});
