/** The rules. They run only on the server, so no player can cheat at them. `replicore dev` serves the default export. */
import { type Connection, room, Transform2D, type Vec2, type World } from 'replicore';
import { Body, Pickup, Profile } from '../shared/components.js';
import { game } from '../shared/game.js';
import { freeSpot, REACH } from '../shared/movement.js';
import { arena, Gem, Player } from '../shared/prefabs.js';

const GEMS = 8;
const LOOKS = [
  { name: 'Coral', color: { r: 1, g: 0.45, b: 0.45 } },
  { name: 'Sky', color: { r: 0.35, g: 0.75, b: 1 } },
  { name: 'Mint', color: { r: 0.35, g: 0.9, b: 0.65 } },
  { name: 'Lilac', color: { r: 0.75, g: 0.6, b: 1 } },
  { name: 'Peach', color: { r: 1, g: 0.7, b: 0.5 } },
  { name: 'Rose', color: { r: 1, g: 0.6, b: 0.85 } },
];

export default room(game, { permanent: true, capacity: 32, reconnectMs: 20_000 }, (server) => {
  const { world } = server;
  world.load(arena);
  for (let i = 0; i < GEMS; i++) spawnGem(world);

  // What a connection owns is steered by its inputs, and despawned when it leaves.
  server.onJoin((owner) => {
    const { name, color } = LOOKS[(owner.id - 1) % LOOKS.length];
    const position = { x: 2 * ((owner.id % 4) - 1.5), y: 0 };
    world.spawn(Player, { owner, with: { Transform2D: { position }, Body: { color }, Profile: { name } } });
  });

  // A player whose page reloads or whose link breaks has `reconnectMs` to come back.
  server.onDrop((connection) => setAway(connection, true));
  server.onResume((connection) => setAway(connection, false));

  server.onTick(() => collectGems(world));
});

function spawnGem(world: World): void {
  const anywhere = (reach: number) => reach * (2 * Math.random() - 1);
  const position = freeSpot(world, { x: anywhere(REACH.x), y: anywhere(REACH.y) }, 1);
  world.spawn(Gem, { with: { Transform2D: { position } } });
}

function collectGems(world: World): void {
  for (const player of world.query(Profile, Body, Transform2D)) {
    for (const gem of world.query(Pickup, Body, Transform2D)) {
      const gap = distance(player.get(Transform2D).position, gem.get(Transform2D).position);
      if (gap > player.get(Body).radius + gem.get(Body).radius) continue;
      player.get(Profile).score += gem.get(Pickup).points;
      gem.despawn();
      spawnGem(world);
    }
  }
}

function setAway({ owned }: Connection, away: boolean): void {
  for (const entity of owned) {
    const profile = entity.get(Profile);
    if (profile) profile.away = away;
  }
}

function distance(a: Vec2, b: Vec2): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
