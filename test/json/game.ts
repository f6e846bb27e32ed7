/** A small game with something of everything that a peer can do. */
import { component, message, prefab, protocol, Replicated, room, rpc, simulation, t, Transform2D } from 'replicore';
import type { Connection, ReplicationError, Server } from 'replicore';
import type { ServeOptions } from 'replicore/node';
import { hosted } from '../hosts/loopback.js';
import { joinedPeer } from './peer.js';

/** What the game's own code was asked to run. */
export const ran: string[] = [];

const square = t.custom<{ file: number }>({ serialize: (bits, value) => ({ file: bits.bits(value?.file, 3) }) });
export const Engine = component('Engine', { fuel: t.int() }, { prototype: { tank: t.int() } });
export const Look = component('Look', {
  aim: t.float({ min: 0, max: 9, ownerWrites: true }),
  hat: t.string({ ownerWrites: true }),
});
export const Pocket = component(
  'Pocket',
  { secret: t.string({ condition: 'ownerOnly' }), steps: t.int(), shots: t.list(t.int()), body: t.local<object>() },
  {
    rpcs: {
      double: rpc({ n: t.int({ max: 100 }) }, { to: 'server', returns: t.int() }),
      wave: rpc({ to: t.ref(() => Look) }, { to: 'server' }),
      shout: rpc({}, { to: 'broadcast' }),
    },
    materialize: () => void ran.push('materialize'),
    beforeInject: () => void ran.push('beforeInject'),
    save() {},
    load: () => void ran.push('load'),
  },
);
export const Hero = prefab('Hero', {
  components: [Replicated, Transform2D, Look, Pocket],
  display: { others: 'simulated' },
});
export const Cart = prefab('Cart', { components: [Replicated, Transform2D, Engine.with({ tank: 3 })] });
export const Say = message('Say', { text: t.string({ max: 2 ** 24 }) }, { to: 'both' });
export const Odd = message(
  'Odd',
  {
    kind: t.prefabRef(),
    engines: t.list(t.prototypeRef(() => Engine)),
    squares: t.list(square),
    blob: t.bytes(),
    scores: t.map(t.int(), t.set(t.string())),
    shape: t.union({ none: t.bool(), at: t.optional(t.ref()) }),
    extra: t.json(),
    big: t.int(),
  },
  { to: 'both' },
);
export const ODD = {
  kind: 'Cart',
  engines: ['Diesel', 'Cart:Engine', null],
  squares: [{ value: { file: 5 } }, { bytes: 'Ag==', refs: [] }, null],
  blob: 'AQID',
  scores: [[1, ['a', 'b']]],
  shape: { type: 'at', value: 1 },
  extra: { a: [1, null] },
  big: Number.MAX_SAFE_INTEGER,
};
export const walk = simulation(
  Hero,
  { go: t.int({ min: 0, max: 1 }), slot: t.int(), fire: t.button(), at: t.ref() },
  (hero, input, { isServer }) => {
    if (!isServer) ran.push('simulation');
    hero.get(Pocket).steps += input.go;
    if (input.fire) hero.get(Pocket).shots.push(input.slot);
  },
);
export const game = protocol({
  name: 'json',
  tickRate: 100,
  prefabs: [Hero, Cart],
  prototypes: [Engine.with({ tank: 300 }).named('Diesel')],
  messages: [Say, Odd],
  simulations: [walk],
  join: { name: t.string({ max: 8, default: '' }) },
});

export function setUp(server: Server): void {
  server.onJoin((owner) => server.world.spawn(Hero, { owner, with: { Pocket: { secret: `secret of ${owner.id}` } } }));
  server.handle(Pocket.rpcs.double, (_, { n }) => 2 * n);
  server.handle(Say, (args) => server.send(Say, args));
  server.handle(Odd, (args) => server.send(Odd, args));
}

export async function start(options: ServeOptions = {}, roomOptions: Parameters<typeof room>[1] = {}) {
  let server!: Server;
  const left: ReplicationError[] = [];
  const kind = room(game, { permanent: true, ...roomOptions }, (made) => setUp((server = made as never)));
  const host = await hosted(kind, { port: 0, ...options });
  server.onLeave((_, reason) => left.push(reason));
  const join = async (...args: [Parameters<typeof joinedPeer>[1]?, string?, Parameters<typeof joinedPeer>[3]?]) => {
    const peer = await joinedPeer(host.url, ...args);
    const connection: Connection = server.connections.find(({ id }) => id === peer.welcome.identity)!;
    const hero = server.world.query(Look, Pocket, Transform2D).find((one) => one.node!.owner === connection)!;
    return { peer, connection, hero, id: hero.id };
  };
  return { host, server, left, join };
}
