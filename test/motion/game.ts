/** A small shooter for the tests of inputs, prediction and smoothing. */
import { type Client, component, type Entity, prefab, protocol, Replicated, rpc, simulation, t } from 'replicore';
import { type SimulationContext, Transform2D } from 'replicore';
import type { TestNet } from 'replicore/testing';
import { start } from '../world/net.js';

export const TICK_MS = 1000 / 30;
export const FRAME_MS = 1000 / 60;
export const SPEED = 5;

export const Pilot = component(
  'Pilot',
  {
    fuel: t.int({ default: 10 }),
    shots: t.int(),
    jammed: t.bool({ condition: 'ownerOnly' }),
    lastShot: t.ref(),
    log: t.list(t.int()),
  },
  { rpcs: { bang: rpc({}, { to: 'broadcast' }) } },
);
export const Shot = component('Shot', { by: t.ref(), ticksLeft: t.int({ default: 20 }) });
export const Ship = prefab('Ship', { components: [Replicated, Transform2D, Pilot] });
export const Bullet = prefab('Bullet', { components: [Replicated, Transform2D, Shot] });
export const Rock = prefab('Rock', { components: [Replicated, Transform2D] });

/** A test may add to the ship's simulation. */
export const extra: { run?: (ship: Entity<typeof Pilot>, context: SimulationContext) => void } = {};

const controls = { move: t.vec2({ min: -1, max: 1, step: 0.01 }), fire: t.button() };
export const fly = simulation(Ship, controls, (ship, input, context) => {
  const { position } = ship.get(Transform2D);
  const pilot = ship.get(Pilot);
  position.x += input.move.x * SPEED * context.dt;
  position.y += input.move.y * SPEED * context.dt;
  if (input.fire && !pilot.jammed) {
    pilot.log.push(++pilot.shots);
    pilot.lastShot = context.world.spawn(Bullet, {
      with: { Shot: { by: ship }, Transform2D: { position: { y: position.y } } },
    });
  }
  extra.run?.(ship, context);
});
export const drift = simulation(Bullet, {}, (bullet) => {
  bullet.get(Transform2D).position.x += 2;
  if (--bullet.get(Shot).ticksLeft === 0) bullet.despawn();
});
export const game = protocol({ name: 'shooter', prefabs: [Ship, Bullet, Rock], simulations: [fly, drift] });

type Options = Parameters<typeof start>[1];

/** 150 ms there and back. */
export const DATAGRAMS = { latencyMs: 75, jitterMs: 30, loss: 0.05, datagrams: true };
export const STREAM = { latencyMs: 75, jitterMs: 30 };
export const LANES = [
  ['datagrams', DATAGRAMS],
  ['the stream', STREAM],
] as const;
/** Both lanes with nothing but latency, where every input is in time. */
export const STEADY_LANES = [
  ['datagrams', { latencyMs: 75, datagrams: true }],
  ['the stream', { latencyMs: 75 }],
] as const;

/** One pilot whose clock has settled. `stick` is what the sampler returns; it lets go of the button. */
export function flying(options: Options = {}) {
  extra.run = undefined;
  const rig = start(game, options);
  const client = rig.join();
  const connection = rig.net.connectionOf(client);
  const ship = rig.world.spawn(Ship, { owner: connection });
  const stick = { x: 0, y: 0, presses: 0 };
  client.input(fly, () => ({ move: { x: stick.x, y: stick.y }, fire: stick.presses > 0 && stick.presses-- > 0 }));
  rig.net.step(90);
  const rollbacks: { tick: number; replayedTicks: number; field: string | undefined }[] = [];
  client.onRollback(({ tick, replayedTicks, field }) => rollbacks.push({ tick, replayedTicks, field }));
  return { ...rig, client, connection, ship, stick, rollbacks, mine: held(client, ship) };
}

export function held<C>(client: Client, entity: Entity<C>): Entity<C> {
  return client.world.byId(entity.id) as Entity<C>;
}

export function frames(net: TestNet, count: number, each: (frame: number) => void = () => {}): void {
  for (let frame = 0; frame < count; frame++) {
    net.advance(FRAME_MS);
    each(frame);
  }
}

export function stepUntil(net: TestNet, isDone: () => unknown): void {
  for (let ticks = 0; !isDone(); ticks++) {
    if (ticks === 300) throw new Error(`Still not so after 300 ticks: ${isDone}`);
    net.step();
  }
}

export const xOf = (entity: Entity<typeof Transform2D>) => entity.get(Transform2D).position.x;
export const drawnX = (entity: Entity<typeof Transform2D>) => entity.drawn(Transform2D).position.x;
