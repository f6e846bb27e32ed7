import { component, condition, message, prefab, protocol, Replicated, rpc, t, Transform2D } from 'replicore';
import type { TestNetOptions } from 'replicore/testing';
import { WatchedNet } from './watched-net.js';

export const listening = condition('listening');
const n = t.int();

export const Horn = component(
  'Horn',
  { volume: t.int() },
  {
    rpcs: {
      blow: rpc({ n }, { to: 'broadcast' }),
      hum: rpc({ n }, { to: 'broadcast', channel: 'unreliable' }),
      signal: rpc({ n }, { to: 'broadcast', condition: listening }),
      echo: rpc({ n }, { to: 'broadcast', condition: 'noOwner' }),
      whisper: rpc({ n }, { to: 'owner' }),
      tune: rpc({ n }, { to: 'server' }),
      touch: rpc({ n }, { to: 'server', from: 'anyone' }),
      price: rpc({ n }, { to: 'server', returns: t.int({ min: 0, max: 100 }), timeoutMs: 1000 }),
    },
  },
);
export const Siren = component('Siren', {}, { rpcs: { wail: rpc({ n }, { to: 'broadcast' }) } });
export const Cart = prefab('Cart', {
  components: [Replicated, Transform2D, Horn, Siren.optional()],
  children: { trailer: { components: [Horn] } },
});
export const Chat = message('Chat', { n }, { to: 'both' });
export const News = message('News', { n }, { to: 'client' });
export const Vote = message('Vote', { n }, { to: 'server' });
export const Order = message('Order', {}, { to: 'server', returns: t.ref(() => Horn) });
export const game = protocol({ name: 'calls', tickRate: 20, prefabs: [Cart], messages: [Chat, News, Vote, Order] });

/** Two clients that have joined, and a cart that the first owns. */
export function start(options?: TestNetOptions) {
  const net = new WatchedNet(game, options);
  const { server } = net;
  server.condition(listening, (entity) => entity.has(Horn));
  const [a, b] = [net.seat(), net.seat()];
  const cart = server.world.spawn(Cart, { owner: a.connection });
  net.settle();
  return { net, server, a, b, cart };
}
