import { expect, test, vi } from 'vitest';
import { misbehave, players } from '../../bench/hosting/clients.js';
import { movers } from '../../bench/hosting/game.js';
import { hosted } from '../hosts/loopback.js';
import { reports } from '../rooms/rig.js';

test('with a stalled, a flooding and a garbage-sending client among 100, the others miss no tick', async () => {
  const endings = new Map<string, number>();
  const { errors, options } = reports();
  const { url } = await hosted(movers(20, { endings }), { ...options, limits: { queuedBytes: 1024 * 1024 } });
  const { seen, close } = await players(url, 97);
  const stop = new AbortController();
  const done = misbehave(url, stop.signal);
  await vi.waitUntil(() => endings.size >= 3, { timeout: 100_000 }).finally(() => stop.abort());
  expect([...endings.keys()].sort()).toEqual(['flooding: FLOODED', 'garbage: SYSTEM_FAILURE', 'stalled: STALLED']);
  expect([seen.missed, seen.closed, errors]).toEqual([0, 0, []]);
  expect(seen.ticks).toBeGreaterThan(97 * 10);
  await done;
  close();
}, 120_000);
