/** The real town in Chromium, whose UDP passes a relay that can be shut. */
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { connect } from 'replicore/client';
import { build } from 'vite';
import { expect, onTestFinished, test } from 'vitest';
import { serveFiles } from '../../examples/town/server/files.js';
import { townRoom } from '../../examples/town/server/room.js';
import { Player } from '../../examples/town/shared/components.js';
import { game } from '../../examples/town/shared/game.js';
import { poseOf } from '../../examples/town/shared/pose.js';
import { distance } from '../../examples/town/shared/space.js';
import { hosted } from '../hosts/loopback.js';
import { Relay } from '../webrtc/relay.js';
import { FLAGS, launchBrowser, PATIENCE, Tab } from './tab.js';

test('the town goes on over the WebSocket when UDP is blocked mid-game', { timeout: 240_000 }, async () => {
  const outDir = mkdtempSync(join(tmpdir(), 'town-page-'));
  onTestFinished(() => rmSync(outDir, { recursive: true }));
  const configFile = fileURLToPath(new URL('../../examples/town/vite.config.ts', import.meta.url));
  await build({ configFile, build: { outDir } });
  const relay = await Relay.start();
  const server = createServer(serveFiles(outDir));
  const host = await hosted(townRoom(), { server, port: 0, datagrams: { publicPort: relay.port } });
  relay.target = host.datagramPort!;
  const browser = await launchBrowser(FLAGS);
  onTestFinished(() => browser.close());
  const errors: string[] = [];
  const ada = await Tab.open(browser, host.url.replace('ws', 'http'), 'Ada', errors);
  let [visits, upgrades] = [0, 0];
  server.on('upgrade', () => upgrades++);

  for (const [lane, key] of [
    ['datagrams', 'd'],
    ['stream', 'a'],
    ['datagrams', 'd'],
  ]) {
    relay.drops = () => lane === 'stream';
    await expect.poll(() => ada.text('#lane'), PATIENCE).toBe(lane);
    // The page predicts its own walk, so only a second player shows that it hears the server and is heard.
    const name = `Bram ${++visits}`;
    const bram = await connect(game, host.url, { join: { name }, datagrams: false });
    onTestFinished(() => bram.close());
    await expect.poll(() => ada.page.locator('.tag').allTextContents(), PATIENCE).toContain(name);
    const seen = bram.world.query(Player).find((player) => player.get(Player).name === 'Ada')!;
    const from = poseOf(seen);
    await ada.page.keyboard.down(key);
    await expect.poll(() => distance(from, poseOf(seen)), PATIENCE).toBeGreaterThan(1);
    await ada.page.keyboard.up(key);
  }
  expect([upgrades - visits, errors, await ada.text('#status')]).toEqual([0, [], '']);
  expect(relay.dropped).toBeGreaterThan(0);
  expect(Math.max(...relay.sizes.toClient, ...relay.sizes.toServer)).toBeLessThanOrEqual(1200);
});
