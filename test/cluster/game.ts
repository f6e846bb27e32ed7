/** Runners that cross a strip of cells to and fro, and players who walk among them. */
import { type Client, component, type Entity, message, prefab, protocol, Replicated, room, rpc, t } from 'replicore';
import { type Server, simulation, Transform2D } from 'replicore';
import { expect } from 'vitest';

import { Sim, type SimOptions } from './sim.js';

export const CELL = 10;

export const Run = component(
  'Run',
  { steps: t.int(), speed: t.float(), pokes: t.list(t.int(), { max: 10_000 }), friend: t.ref() },
  {
    rpcs: {
      poke: rpc({ n: t.int() }, { to: 'server', from: 'anyone' }),
      count: rpc({}, { to: 'server', from: 'anyone', returns: t.int() }),
      shout: rpc({ n: t.int() }, { to: 'broadcast' }),
      whisper: rpc({ n: t.int() }, { to: 'owner' }),
    },
  },
);
export const Secret = component('Secret', { steps: t.int() }, { replicated: false });
export const Purse = component('Purse', { gold: t.int({ condition: 'ownerOnly' }), shots: t.int() });
export const Flight = component('Flight', { ticksLeft: t.int({ default: 20 }) });
export const Score = component('Score', { points: t.int() });

export const Runner = prefab('Runner', { components: [Replicated, Transform2D, Run, Secret] });
export const Hat = prefab('Hat', { components: [Replicated, Transform2D, Purse] });
export const Player = prefab('Player', { components: [Replicated, Transform2D, Run, Purse] });
export const Dart = prefab('Dart', { components: [Replicated, Transform2D, Flight] });
export const News = message('News', { n: t.int() }, { to: 'client' });

export const walk = simulation(
  Player,
  { x: t.int({ min: -1, max: 1 }), fire: t.button() },
  (player, input, context) => {
    const { position } = player.get(Transform2D);
    position.x += 6 * input.x * context.dt;
    if (!input.fire) return;
    player.get(Purse).shots++;
    context.world.spawn(Dart, { with: { Transform2D: { position } } });
  },
);
export const fly = simulation(Dart, {}, (dart) => {
  dart.get(Transform2D).position.x += 0.5;
  if (--dart.get(Flight).ticksLeft === 0) dart.despawn();
});

export const game = protocol({
  name: 'strip',
  tickRate: 30,
  space: { cell: CELL },
  prefabs: [Runner, Hat, Player, Dart],
  singletons: [Score],
  messages: [News],
  simulations: [walk, fly],
});

/** Left of 0 is a's, and the rest b's. */
export const halves = (container: string): string => (container.startsWith('cell:-') ? 'a' : 'b');

export interface Plan extends SimOptions {
  readonly runners?: number;
  /** They turn round this far from 0. */
  readonly reach?: number;
  readonly more?: (server: Server) => void;
}

export function strip({ runners = 0, reach = 15, more, ...options }: Plan = {}) {
  /** How often each runner has been stepped, on whatever server. */
  const tally = new Map<number, number>();
  const setup = (server: Server): void => {
    const { world } = server;
    for (let i = 0; i < runners; i++) {
      const position = { x: reach * Math.sin(i), y: (i * 7) % 40 };
      world.spawn(Runner, { with: { Transform2D: { position }, Run: { speed: 5 + (i % 20) } } });
    }
    server.onJoin((connection) => {
      const player = world.spawn(Player, { owner: connection, with: { Transform2D: { position: { x: -5, y: 5 } } } });
      connection.view.follow(player, { radius: 200 });
    });
    server.handle(Run.rpcs.poke, (entity, { n }) => void entity.get(Run).pokes.push(n));
    server.handle(Run.rpcs.count, (entity) => entity.get(Run).pokes.length);
    server.onTick(({ dt }) => {
      for (const runner of world.query(Run, Secret, Transform2D)) {
        const [run, { position }] = [runner.get(Run), runner.get(Transform2D)];
        position.x += run.speed * dt;
        if (Math.abs(position.x) > reach) run.speed = -Math.sign(position.x) * Math.abs(run.speed);
        run.steps++;
        runner.get(Secret).steps++;
        tally.set(runner.id, (tally.get(runner.id) ?? 0) + 1);
      }
    });
    more?.(server);
  };
  const sim = new Sim(room(game, { reconnectMs: 60_000 }, setup), options);
  /** The runners that the servers at work have authority over. */
  const all = () =>
    sim.nodes
      .filter(({ member, isPaused }) => member.state !== 'joining' && !isPaused && !member.isSuspended)
      .flatMap(({ server }) => [...server.world.query(Run, Secret, Transform2D)]);
  let checks = 0;
  sim.check = () => {
    if (checks++ % 4 !== 0) return;
    const ids = all().map(({ id }) => id);
    if (new Set(ids).size !== ids.length) expect.fail(`An entity has two authorities at ${sim.nowMs} ms.`);
  };
  return {
    sim,
    tally,
    all,
    /** Waits for a moment at which no runner is between two servers. */
    whole: (mostMs?: number): number => sim.until(() => all().length === runners, mostMs),
    handovers: (): number => sim.nodes.reduce((sum, { member }) => sum + member.stats.handovers, 0),
  };
}

export function avatarOf(client: Client): Entity<typeof Run | typeof Purse | typeof Transform2D> {
  return client.world.query(Run, Purse, Transform2D).find(({ node }) => node!.isOwner)!;
}

/** The entity on the server that has authority over it. */
export function realOf<C>(sim: Sim, { id }: Entity<C>): Entity<C> {
  return sim.nodes.flatMap(({ server }) => server.world.query().filter((entity) => entity.id === id))[0] as never;
}

export const xOf = (entity: Entity<typeof Transform2D>): number => entity.get(Transform2D).position.x;
export const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
