/** How a player moves. The server runs this each tick, and the player's page runs it ahead, so keys act at once. */
import { simulation, t, Transform2D, type Vec2, type World } from 'replicore';
import { Body, Runner, Solid } from './components.js';
import { Player } from './prefabs.js';

/** From the arena's middle to its edges, in metres. */
export const REACH = { x: 12, y: 7 };
const DASH = { boost: 3, ms: 200, restMs: 600 };

export const run = simulation(
  Player,
  { move: t.vec2({ min: -1, max: 1 }), dash: t.button() },
  (player, { move, dash }, { dt, world }) => {
    const runner = player.get(Runner);
    if (dash && world.nowMs >= runner.dashEnd + DASH.restMs) runner.dashEnd = world.nowMs + DASH.ms;

    const speed = runner.speed * (world.nowMs < runner.dashEnd ? DASH.boost : 1);
    // A diagonal is no faster than a straight line.
    const step = (speed * dt) / Math.max(1, Math.hypot(move.x, move.y));
    const transform = player.get(Transform2D);
    const { x, y } = transform.position;
    transform.position = freeSpot(world, { x: x + move.x * step, y: y + move.y * step }, player.get(Body).radius);
    if (move.x !== 0 || move.y !== 0) transform.rotation = Math.atan2(move.y, move.x);
  },
);

/** Pushes a circle out of all that is solid, and into the arena. */
export function freeSpot(world: World, { x, y }: Vec2, radius: number): Vec2 {
  for (const solid of world.query(Solid, Body, Transform2D)) {
    const centre = solid.get(Transform2D).position;
    const least = radius + solid.get(Body).radius;
    if (Math.hypot(x - centre.x, y - centre.y) >= least) continue;
    const angle = Math.atan2(y - centre.y, x - centre.x);
    x = centre.x + least * Math.cos(angle);
    y = centre.y + least * Math.sin(angle);
  }
  return { x: within(x, REACH.x - radius), y: within(y, REACH.y - radius) };
}

function within(value: number, reach: number): number {
  return Math.max(-reach, Math.min(reach, value));
}
