/** One player of a load test, which strolls about the town and now and then throws a tomato. */
import type { Bot } from 'replicore/node';
import { game } from './shared/game.js';
import { walk } from './shared/walking.js';

/** Of each tick. */
const THROW_CHANCE = 0.005;

export default async function play(bot: Bot): Promise<void> {
  const client = await bot.connect(game, { join: { name: `Bot ${bot.index + 1}` } });
  let heading = 2 * Math.PI * Math.random();
  client.input(walk, () => ({
    wish: { x: Math.sin(heading), y: Math.cos(heading) },
    throws: Math.random() < THROW_CHANCE,
    slot: 0,
    aim: heading,
  }));
  for (;;) {
    await bot.sleep(1000 + 3000 * Math.random());
    heading += Math.PI * (Math.random() - 0.5);
  }
}
