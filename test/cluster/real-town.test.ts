/** `npm run cluster`, as a user runs it. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { connect } from 'replicore/client';
import { expect, onTestFinished, test } from 'vitest';

import { localPlayer } from '../../examples/town/page/actions.js';
import { Plot } from '../../examples/town/shared/components.js';
import { game } from '../../examples/town/shared/game.js';

const PATIENCE = { timeout: 120_000, interval: 100 };
const SCRIPT = fileURLToPath(new URL('../../scripts/cluster.js', import.meta.url));

test('three servers tint the town, a player outlives a crash, and a signal ends every process', async () => {
  const script = spawn(process.execPath, [SCRIPT, '--port', '0', '--villagers', '0']);
  const ended = once(script, 'close');
  onTestFinished(async () => void (script.kill(), await ended));
  let output = '';
  for (const stream of [script.stdout, script.stderr]) stream.on('data', (chunk) => (output += chunk));
  await expect.poll(() => output, PATIENCE).toContain('Ctrl+C');
  const started = () => [...output.matchAll(/^(\S+) +(\S+) +process (\d+)$/gm)];
  const [, , url, pid] = started().find(([, name]) => name === 'blue')!;
  const ports = (await (await fetch(`${url}/ports.json`)).json()) as number[];
  // While the others start, a server can miss a renewal of its lease, and takes no player until the next.
  await expect.poll(async () => (await fetch(`${url}/health`)).json(), PATIENCE).toEqual({ status: 'ok' });
  const client = await connect(game, [url, ...ports.map((port) => `http://127.0.0.1:${port}`)], { datagrams: false });
  onTestFinished(() => client.close());
  const tints = () => [...new Set(client.world.query(Plot).map((plot) => plot.get(Plot).server))].sort();
  await expect.poll(tints, PATIENCE).toEqual(['blue', 'gold', 'red']);
  const { tick } = client.world;
  // A crash loses a player who is in no checkpoint yet. One is due within 2 s, and storing it may take 3 s.
  await expect.poll(() => client.world.tick, PATIENCE).toBeGreaterThan(tick + 6 * game.tickRate);

  const me = localPlayer(client.world)!;
  process.kill(Number(pid), 'SIGKILL');
  await expect.poll(tints, PATIENCE).toEqual(['gold', 'red']);
  expect([client.status, me.alive]).toEqual(['connected', true]);

  script.kill();
  expect(await ended).toEqual([0, null]);
  for (const [, name, , id] of started()) expect(() => process.kill(Number(id), 0), name).toThrow('ESRCH');
}, 300_000);
