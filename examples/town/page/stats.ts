import type { Client } from 'replicore';
import type { Hud } from './view/hud.js';

const EVERY_MS = 1000;

export function showStats(client: Client, hud: Hud): void {
  let last = { atMs: performance.now(), bytes: client.stats.bytesReceived };
  const timer = setInterval(() => {
    const { bytesReceived: bytes, roundTripMs, lane, rollbacks } = client.stats;
    const atMs = performance.now();
    const bytesPerSecond = ((bytes - last.bytes) * 1000) / (atMs - last.atMs);
    hud.setStats({ held: client.world.query().length, bytesPerSecond, rttMs: roundTripMs, lane, rollbacks });
    last = { atMs, bytes };
  }, EVERY_MS);

  client.onClose(() => {
    clearInterval(timer);
    hud.setStats(null);
  });
}
