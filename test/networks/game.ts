/** A small game for the tests of bad networks. */
import { type Client, component, message, prefab, protocol, Replicated, room, rpc, t, Transform2D } from 'replicore';
import { type LinkOptions, TestNet, type TestNetOptions } from 'replicore/testing';
import { errorsOf } from '../sessions/game.js';

export const Dial = component(
  'Dial',
  { value: t.int(), text: t.string(), secret: t.int({ condition: 'ownerOnly' }), next: t.ref() },
  {
    rpcs: {
      ring: rpc({ n: t.int() }, { to: 'broadcast' }),
      point: rpc({ at: t.ref() }, { to: 'broadcast' }),
      hum: rpc({ n: t.int() }, { to: 'broadcast', channel: 'unreliable' }),
      turn: rpc({ n: t.int() }, { to: 'server' }),
    },
  },
);
export const Box = prefab('Box', { components: [Replicated, Transform2D, Dial] });
export const Count = message('Count', { n: t.int({ default: 0 }), text: t.string({ default: '' }) }, { to: 'both' });
export const Blip = message('Blip', { n: t.int() }, { to: 'both', channel: 'unreliable' });
export const Double = message('Double', { n: t.int() }, { to: 'server', returns: t.int() });
export const game = protocol({ name: 'networks', tickRate: 30, prefabs: [Box], messages: [Count, Blip, Double] });

export const LANES: [string, LinkOptions][] = [
  ['the stream', {}],
  ['datagrams', { datagrams: true }],
];

export const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** A net that fails its test on any error that is reported, and logs what its server is told of sessions. */
export function start(options: TestNetOptions = {}, reconnectMs = 0) {
  const net = new TestNet(
    room(game, { reconnectMs }, () => {}),
    options,
  );
  const { server } = net;
  const sessions: string[] = [];
  errorsOf(server);
  server.onDrop(({ id }, { code }) => sessions.push(`drop ${id} ${code}`));
  server.onResume(({ id }) => sessions.push(`resume ${id}`));
  server.onLeave(({ id }, { code }) => sessions.push(`leave ${id} ${code}`));
  const join = (joining?: Parameters<typeof net.join>[0]): Client => {
    const client = net.join(joining);
    errorsOf(client);
    net.settle();
    return client;
  };
  /** Spawns boxes that move in every tick. */
  const crowd = (count: number): void => {
    const boxes = upTo(count).map(() => server.world.spawn(Box).get(Transform2D).position);
    server.onTick(({ tick }) =>
      boxes.forEach((position, i) => {
        position.x = i + 20 * Math.cos(i + tick / (40 + (i % 50)));
        position.y = i + 20 * Math.sin(i + tick / (40 + (i % 50)));
      }),
    );
  };
  return { net, server, world: server.world, sessions, join, crowd };
}

/** What a world holds, to the step of the wire. */
export function stateOf({ world }: Pick<Client, 'world'>): string[] {
  const step = (value: number): number => Math.floor(value * 100 + 0.5) + 0;
  return world
    .query(Dial, Transform2D)
    .map((box) => {
      const [{ x, y }, { value, text }] = [box.get(Transform2D).position, box.get(Dial)];
      return `${box.id} ${step(x)} ${step(y)} ${value} ${text}`;
    })
    .sort();
}

export function countsOf(client: Client): number[] {
  const counts: number[] = [];
  client.handle(Count, ({ n }) => counts.push(n));
  return counts;
}

export function statusesOf(client: Client): string[] {
  const statuses: string[] = [];
  client.onStatus((status) => statuses.push(status));
  return statuses;
}
