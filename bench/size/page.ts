/** The page whose size `npm run size` measures: it joins, predicts its player, draws everyone and makes a call. */
import { Transform2D } from 'replicore';
import { connect } from 'replicore/client';
import { Chat, game, Loot, walk, Walker } from './game.js';

const client = await connect(game, '/', { join: { name: 'Ada' } });
const { world } = client;

const held = new Set<string>();
const axis = (less: string, more: string): number => Number(held.has(more)) - Number(held.has(less));
addEventListener('keydown', ({ key }) => held.add(key));
addEventListener('keyup', ({ key }) => held.delete(key));
client.input(walk, () => ({ move: { x: axis('a', 'd'), y: axis('w', 's') }, dash: held.delete(' ') }));

const pen = document.querySelector('canvas')!.getContext('2d')!;
client.onUpdate(() => {
  pen.reset();
  for (const entity of world.query(Transform2D)) {
    const { x, y } = entity.drawn(Transform2D).position;
    pen.fillRect(x * 10, y * 10, 8, 8);
  }
});

const say = (text: string): void => document.body.append(text);
client.handle(Chat, ({ text }) => say(text));
world.onChange(Walker, 'hp', (player, hp) => say(`${player.get(Walker).name} has ${hp}.`));
addEventListener('click', async () => {
  if (await world.first(Loot)?.call(Loot.rpcs.take, {})) say('Taken.');
});
