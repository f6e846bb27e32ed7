import { Transform2D } from 'replicore';
import { describe, expect, test } from 'vitest';
import { drawnX, frames, held } from '../motion/game.js';
import { Box, LANES, start } from './game.js';

describe.each(LANES)('on %s', (_, lane) => {
  test.each(['a stall', 'a drop'])('a teleport during %s of a few ticks is not drawn as a slide', (outage) => {
    const { net, server, world, join } = start({ link: { ...lane, latencyMs: 40 } }, 20_000);
    const [box, client] = [world.spawn(Box), join()];
    server.onTick(() => void (box.get(Transform2D).position.x += 0.1));
    const drawn: number[] = [];
    client.onUpdate(() => drawn.push(drawnX(held(client, box))));
    frames(net, 120);
    net.setLink(client, outage === 'a stall' ? { full: true } : { cut: 'toClient' });
    frames(net, 4);
    box.teleport({ position: { x: 1000, y: 0 } });
    frames(net, 4);
    if (outage === 'a drop') net.drop(client);
    net.setLink(client, { full: false, cut: 'none' });
    frames(net, 120);
    expect([drawn.filter((x) => x > 50 && x < 990), drawn.at(-1)! > 1000]).toEqual([[], true]);
  });
});
