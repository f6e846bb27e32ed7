/** The game that probes/session.gd and probes/drawing.gd join. They have it act by sending `Do`. */
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import {
  component,
  type Connection,
  message,
  prefab,
  Properties,
  protocol,
  Replicated,
  room,
  rpc,
  type Server,
  simulation,
  t,
  Transform2D,
  Transform3D,
} from 'replicore';
import { serve } from 'replicore/node';
import { WebSocketServer } from 'ws';

const Health = component('Health', { hp: t.int({ default: 100 }) });
const Burning = component('Burning', { heat: t.int() });
const Stats = component('Stats', { jumps: t.int(), aim: t.float({ min: 0, max: 3, ownerWrites: true }) });
const Door = component(
  'Door',
  { open: t.bool() },
  {
    rpcs: {
      unlock: rpc({ code: t.int() }, { to: 'server', from: 'anyone', returns: t.bool() }),
      demolish: rpc({}, { to: 'server', from: 'anyone', returns: t.string() }),
      paint: rpc({}, { to: 'server', returns: t.bool() }),
      creak: rpc({ by: t.ref() }, { to: 'broadcast' }),
    },
  },
);
const everything = t.struct({
  int: t.int(),
  float: t.float(),
  text: t.string(),
  bytes: t.bytes(),
  size: t.enum([1, 2]),
  mood: t.enum(['calm', 'angry']),
  flags: t.flags(['wet', 'lit']),
  vec2: t.vec2(),
  vec3: t.vec3(),
  quat: t.quat(),
  color: t.color(),
  ref: t.ref(),
  list: t.list(t.int()),
  set: t.set(t.string()),
  map: t.map(t.int(), t.vec2()),
  union: t.union({ count: t.int(), label: t.string() }),
  optional: t.optional(t.int()),
  json: t.json(),
});

const Hero = prefab('Hero', { components: [Replicated, Transform2D, Stats] });
const Tank = prefab('Tank', {
  components: [Replicated, Transform2D, Health, Properties, Burning.optional()],
  rewind: true,
});
const HeavyTank = prefab('HeavyTank', { extends: Tank });
const OwnTank = prefab('OwnTank', { extends: Tank, ownerWrites: [Transform2D, Properties] });
const Drone = prefab('Drone', { components: [Replicated, Transform3D] });
const Hut = prefab('Hut', { components: [Replicated, Transform2D], children: { door: { components: [Door] } } });

const Do = message('Do', { step: t.string() }, { to: 'server', returns: t.json() });
const Echo = message('Echo', { value: everything }, { to: 'server', returns: everything });
const Chat = message('Chat', { text: t.string({ max: 20 }) }, { to: 'both' });
const walk = simulation(Hero, { move: t.vec2({ min: -1, max: 1 }), jump: t.button() }, (hero, input, { dt }) => {
  const { position } = hero.get(Transform2D);
  position.x = Math.min(1, position.x + input.move.x * 5 * dt);
  if (input.jump) hero.get(Stats).jumps++;
});
const game = protocol({
  name: 'yard',
  tickRate: 50,
  prefabs: [Hero, Tank, HeavyTank, OwnTank, Drone, Hut],
  messages: [Do, Echo, Chat],
  simulations: [walk],
  join: { name: t.string({ default: '' }) },
});

function stepsOf(server: Server, player: Connection, cut: () => void): Record<string, () => unknown> {
  const { world } = server;
  const hut = world.spawn(Hut, { with: { Transform2D: { position: { x: 10 }, rotation: Math.PI / 2 } } });
  const tank = world.spawn(Tank, { with: { Transform2D: { position: { x: 1, y: 2 } } } });
  const own = world.spawn(OwnTank, { owner: player });
  const drone = world.spawn(Drone);
  const hero = world.spawn(Hero, { owner: player });
  const [keys, place] = [tank.get(Properties).values, tank.get(Transform2D)];
  keys.set('Turret:rotation.y', { type: 'float', value: 3 });
  keys.set('Turret:position', { type: 'vec3', value: { x: 0, y: 1, z: 0 } });
  keys.set('label', { type: 'string', value: 'first' });
  return {
    nothing: () => {},
    spawn: () => void world.spawn(HeavyTank, { with: { Health: { hp: 250 } } }),
    move: () => void Object.assign(place, { position: { x: 3, y: 2 } }),
    far: () => void Object.assign(place, { position: { x: 43, y: 2 } }),
    teleport: () => tank.teleport({ position: { x: 5, y: 2 } }),
    faceLeft: () => tank.teleport({ rotation: 3 }),
    faceRight: () => void (place.rotation = -3),
    fly: () =>
      void Object.assign(drone.get(Transform3D), { rotation: { x: 0, y: Math.SQRT1_2, z: 0, w: Math.SQRT1_2 } }),
    turn: () => void keys.set('Turret:rotation.y', { type: 'float', value: -3 }),
    raise: () => void keys.set('Turret:position', { type: 'vec3', value: { x: 0, y: 3, z: 0 } }),
    launch: () => void keys.set('Turret:position', { type: 'vec3', value: { x: 0, y: 30, z: 0 } }),
    hurt() {
      tank.get(Health).hp -= 60;
      tank.add(Burning, { heat: 4 });
      keys.set('label', { type: 'string', value: 'second' });
    },
    douse: () => tank.remove(Burning),
    park: () => tank.setParent(hut),
    swap() {
      tank.setParent(null);
      hut.setParent(tank);
    },
    despawn: () => tank.despawn(),
    give: () => hut.node!.give(player),
    take: () => own.node!.give(null),
    pullBack: () => void (own.get(Transform2D).position.x = -2),
    read: () => ({
      ...own.read(Transform2D),
      keys: Object.fromEntries([...own.read(Properties).values].map(([key, { value }]) => [key, value])),
      ...hero.read(Stats),
      name: (player.join as { name: string }).name,
    }),
    cut() {
      cut();
      drone.despawn();
      tank.setParent(hut);
      tank.get(Health).hp = 7;
      tank.add(Burning);
      world.spawn(HeavyTank);
    },
    rewind: () => server.rewind(player, () => place.position.x),
    kick: () => player.kick('Go home.'),
  };
}

const urlOf = (server: { address(): unknown }) => `ws://127.0.0.1:${(server.address() as AddressInfo).port}`;

/** By the path, it drops a socket, refers it elsewhere as a cluster does, or ignores it. */
async function serveOddly(elsewhere: string): Promise<WebSocketServer> {
  const verifyClient = ({ req }: { req: IncomingMessage }) => !(req.url!.startsWith('/drop') && req.socket.destroy());
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, verifyClient });
  server.on('connection', (socket, { url }) => {
    socket.on('error', () => {});
    if (url!.startsWith('/refer')) socket.close(4307, elsewhere);
  });
  await once(server, 'listening');
  return server;
}

/** Serves a room for each player, behind a relay whose sockets can be cut as a network would cut them. */
export async function serveYard(): Promise<{ url: string; errors: unknown[]; close(): Promise<void> }> {
  const sockets = new Set<Socket>();
  const errors: unknown[] = [];
  const cut = () => sockets.forEach((socket) => socket.destroy());
  const options = { capacity: 1, reconnectMs: 60_000, authenticate: (token?: string) => token !== 'forged' };
  const yard = room(game, options, (server) => {
    let steps: Record<string, () => unknown>;
    server.onError((error) => errors.push(error));
    server.onJoin(
      (player) =>
        void (steps = { ...stepsOf(server as Server, player as Connection, cut), oddServer: () => urlOf(odd) }),
    );
    server.handle(Do, ({ step }) => (steps[step]() ?? server.tick) as never);
    server.handle(Echo, ({ value }) => value);
    server.handle(Chat, ({ text }, from) => server.send(Chat, { text: `${from.join.name}: ${text}` }));
    server.handle(Door.rpcs.paint, () => true);
    server.handle(Door.rpcs.demolish, (door) => (door.parent!.despawn(), 'gone'));
    server.handle(Door.rpcs.unlock, (door, { code }) => {
      if (code !== 1234) return false;
      door.get(Door).open = true;
      door.call(Door.rpcs.creak, { by: server.world.single(Stats) });
      return true;
    });
  });
  const host = await serve(yard, { port: 0, limits: { rollbackMs: 10_000 } });
  const relay = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: Number(new URL(host.url).port), host: '127.0.0.1', noDelay: true });
    for (const [one, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(one);
      one
        .on('error', () => other.destroy())
        .on('close', () => sockets.delete(one))
        .pipe(other);
    }
  });
  const odd = await serveOddly(host.url);
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  return {
    url: urlOf(relay),
    errors,
    async close() {
      relay.close();
      odd.close();
      cut();
      await host.close();
    },
  };
}
