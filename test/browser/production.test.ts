/** The very bundle that `npm run size` weighs plays against a server that runs the full build. */
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { chromium } from 'playwright-core';
import { room, Transform2D } from 'replicore';
import { serve } from 'replicore/node';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Chat, Coin, game, Loot, Player, Walker } from '../../bench/size/game.js';
import { bundle } from '../../scripts/lib/size.js';
import { PATIENCE } from './tab.js';

const HTML = '<canvas></canvas><script type="module" src="/page.js"></script>';

test('the production bundle joins, predicts, draws and calls', { timeout: 240_000 }, async () => {
  vi.stubEnv('NODE_ENV', 'production');
  const [{ code, modules }, ...others] = await bundle('bench/size/page.ts', false).finally(vi.unstubAllEnvs);
  expect(others).toEqual([]);
  const linked = Object.keys(modules)
    .filter((id) => modules[id].renderedLength > 0)
    .flatMap((id) => /\/dist\/(.*)/.exec(id)?.[1] ?? []);
  expect(linked).toContain('production/motion/predictor.js');
  expect(linked.filter((path: string) => !path.startsWith('production/'))).toEqual([]);
  const unused = /server\/|storage\/|recording\/|bindings\/|assets\/map.js|values\/(keyed|json|custom)|math\/euler/;
  expect(linked.filter((path) => unused.test(path))).toEqual([]);

  let player;
  const meadow = room(game, {}, (server) => {
    server.world.spawn(Coin, { with: { Transform2D: { position: { x: 20, y: 10 } } } });
    server.onJoin((owner) => {
      player = server.world.spawn(Player, { owner, with: { Walker: { name: owner.join.name } } });
      owner.view.follow(player, { radius: 1000 });
    });
    server.handle(Loot.rpcs.take, (coin, _, from) => {
      player.get(Walker).hp -= coin.get(Loot).gold;
      server.send(Chat, { text: 'Ouch.' }, from);
      return true;
    });
  });
  const server = createServer(({ url }, response) => {
    response.setHeader('content-type', url === '/page.js' ? 'text/javascript' : 'text/html');
    response.end(url === '/page.js' ? code : HTML);
  });
  const host = await serve(meadow, { server, port: 0 });
  onTestFinished(() => host.close());
  const args = ['--disable-background-networking'];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const errors: string[] = [];
  page.on('pageerror', (error) => errors.push(String(error.stack)));
  page.on('console', (line) => line.type() === 'error' && errors.push(line.text()));
  await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);

  const isDrawn = (x: number, y: number) =>
    page.$eval('canvas', (canvas, [x, y]) => canvas.getContext('2d')!.getImageData(x, y, 1, 1).data[3] > 0, [x, y]);
  await expect.poll(async () => [await isDrawn(4, 4), await isDrawn(204, 104)], PATIENCE).toEqual([true, true]);
  await page.keyboard.down('d');
  await expect.poll(() => player.get(Transform2D).position.x, PATIENCE).toBeGreaterThan(1);
  await page.keyboard.up('d');
  await expect.poll(() => isDrawn(4, 4), PATIENCE).toBe(false);
  await page.mouse.click(5, 5);
  await expect.poll(() => page.textContent('body'), PATIENCE).toBe('Ada has 95.Ouch.Taken.');
  expect(errors).toEqual([]);
});
