/** One player of a load test, which runs for the nearest gem. With the game running, try `npm run bots -- -n 20`. */
import { Transform2D } from 'replicore';
import type { Bot } from 'replicore/node';
import { Pickup, Runner } from '../src/shared/components.js';
import { game } from '../src/shared/game.js';
import { run } from '../src/shared/movement.js';

export default async function play(bot: Bot): Promise<void> {
  const client = await bot.connect(game);
  let move = { x: 0, y: 0 };
  client.input(run, () => ({ move, dash: Math.random() < 0.01 }));

  for (;;) {
    await bot.sleep(100 + 200 * Math.random());
    const me = client.world.query(Runner, Transform2D).find((player) => player.node?.isOwner);
    if (!me) continue;
    const from = me.get(Transform2D).position;
    let nearest = Infinity;
    for (const gem of client.world.query(Pickup, Transform2D)) {
      const to = gem.get(Transform2D).position;
      const distance = Math.hypot(to.x - from.x, to.y - from.y);
      if (distance >= nearest) continue;
      nearest = distance;
      const angle = Math.atan2(to.y - from.y, to.x - from.x);
      move = { x: Math.cos(angle), y: Math.sin(angle) };
    }
  }
}
