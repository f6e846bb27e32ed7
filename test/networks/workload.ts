/** Plays one of the benchmark's workloads on a simulated network. */
import { component, type Entity, prefab, protocol, Replicated, t, Transform3D } from 'replicore';
import { type LinkOptions, TestNet } from 'replicore/testing';
import { createWorkload } from '../../bench/workloads/index.js';
import { WORLD } from '../../bench/workloads/types.js';
import { errorsOf } from '../sessions/game.js';

export const Stats = component('Stats', { health: t.int({ min: 0, max: 100 }), name: t.string() });
const Body = prefab('Body', { components: [Replicated, Transform3D, Stats] });

/** The position and the heading, in steps of the wire, as one number. */
export function poseOf(entity: Entity<typeof Transform3D>): number {
  const { position, rotation } = entity.get(Transform3D);
  const yaw = Math.round((Math.atan2(rotation.y, rotation.w) / Math.PI) * WORLD.yawSteps) & (WORLD.yawSteps - 1);
  const steps = (value: number): number => Math.floor(value * 100 + 0.5) & 0x3fff;
  return ((steps(position.x) * 0x4000 + steps(position.y)) * 0x4000 + steps(position.z)) * WORLD.yawSteps + yaw;
}

export function play(name: 'room' | 'world', options: { ticks: number; scale?: number; radius?: number }) {
  const { initial, ticks, viewers } = createWorkload(name, options);
  const space = { step: WORLD.step, angleSteps: WORLD.yawSteps, cell: name === 'world' ? 32 : undefined };
  const net = new TestNet(protocol({ name, tickRate: WORLD.hz, prefabs: [Body], space }));
  const { world } = net.server;
  errorsOf(net.server);
  const place = (id: number, x: number, y: number, z: number, yaw: number): void => {
    const transform = bodies[id].get(Transform3D);
    transform.position = { x, y, z };
    transform.rotation = { x: 0, y: Math.sin(yaw / 2), z: 0, w: Math.cos(yaw / 2) };
  };
  const bodies = initial.map(({ health, name }) => world.spawn(Body, { with: { Stats: { health, name } } }));
  for (const { id, x, y, z, yaw } of initial) place(id, x, y, z, yaw);
  net.server.onTick(({ tick }) => {
    const { moveIds, moves, healthIds, healths } = ticks[tick - 1];
    moveIds.forEach((id, i) => place(id, moves[4 * i], moves[4 * i + 1], moves[4 * i + 2], moves[4 * i + 3]));
    healthIds.forEach((id, i) => (bodies[id].get(Stats).health = healths[i]));
  });
  const eye = bodies[viewers[0].follow];
  const join = (link: LinkOptions = {}) => {
    const client = net.join({ link });
    errorsOf(client);
    if (eye) net.connectionOf(client).view.follow(eye, { radius: options.radius ?? viewers[0].radius });
    return client;
  };
  return { net, bodies, eye, join };
}
