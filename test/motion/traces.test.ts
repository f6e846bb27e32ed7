import { existsSync, readFileSync } from 'node:fs';
import { type Entity, prefab, protocol, Replicated, Transform3D } from 'replicore';
import { expect, test } from 'vitest';

import { RECORDED } from '../../bench/workloads/index.js';
import { start } from '../world/net.js';
import { FRAME_MS, LANES } from './game.js';

interface Point {
  readonly ms: number;
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** Where a path is at a moment; undefined outside it. */
function pointOn(path: readonly Point[], ms: number): Point | undefined {
  if (ms < path[0].ms || ms > path.at(-1)!.ms) return undefined;
  let [low, high] = [0, path.length - 1];
  while (high - low > 1)
    [low, high] = path[(low + high) >> 1].ms <= ms ? [(low + high) >> 1, high] : [low, (low + high) >> 1];
  const [a, b] = [path[low], path[high]];
  const share = (ms - a.ms) / (b.ms - a.ms || 1);
  return { ms, x: a.x + share * (b.x - a.x), y: a.y + share * (b.y - a.y), z: a.z + share * (b.z - a.z) };
}

const Mover = prefab('Mover', { components: [Replicated, Transform3D] });

/** Plays paths on a server and draws them on a client, 60 times a second. */
function draw(paths: readonly (readonly Point[])[], tickRate: number, link: (typeof LANES)[number][1]) {
  const { net, world, join } = start(protocol({ name: 'trace', tickRate, prefabs: [Mover] }), { link });
  const client = join();
  const startMs = 2000;
  const movers = new Map<readonly Point[], Entity<typeof Transform3D>>();
  const byId = new Map<number, { path: readonly Point[]; fromMs: number }>();
  net.server.onTick(() => {
    for (const path of paths) {
      const point = pointOn(path, world.nowMs - startMs);
      if (point && !movers.has(path)) {
        movers.set(path, world.spawn(Mover));
        byId.set(movers.get(path)!.id, { path, fromMs: world.nowMs });
      }
      if (point) movers.get(path)!.get(Transform3D).position = point;
      else if (movers.get(path)?.alive) movers.get(path)!.despawn();
    }
  });
  const errors: number[] = [];
  let [delayMs, drift] = [0, 0];
  const endMs = startMs + Math.max(...paths.map((path) => path.at(-1)!.ms));
  for (let before = 0; net.nowMs < endMs; before = client.drawnMs) {
    net.advance(FRAME_MS);
    if (net.nowMs < startMs) continue;
    delayMs = Math.max(delayMs, net.nowMs - link.latencyMs - client.drawnMs);
    drift = Math.max(drift, Math.abs((client.drawnMs - before) / FRAME_MS - 1));
    for (const mover of client.world.query(Transform3D)) {
      const { x, y, z } = mover.drawn(Transform3D).position;
      const { path, fromMs } = byId.get(mover.id)!;
      const truth = client.drawnMs >= fromMs && pointOn(path, client.drawnMs - startMs);
      if (truth) errors.push(Math.hypot(x - truth.x, y - truth.y, z - truth.z));
    }
  }
  const errorCm = 100 * Float64Array.from(errors).sort()[Math.floor(0.99 * errors.length)];
  console.log(
    `${errors.length} positions: ${errorCm.toFixed(2)} cm, ${delayMs.toFixed(0)} ms, ${(100 * drift).toFixed(1)}%`,
  );
  return { errorCm, delayMs, drift };
}

/** Splits each track where it has a gap or a jump, and leaves out rows that only repeat the one before. */
function pathsOf(
  { file, unit = 1 }: { file: string; unit?: number },
  msOf: (frame: number, seconds: number) => number,
): Point[][] {
  const open = new Map<unknown, Point[]>();
  const paths: Point[][] = [];
  for (const line of readFileSync(file, 'utf8').split('\n')) {
    if (!/^\d/.test(line)) continue;
    const [id, frame, ...rest] = line.split('\t').map(Number);
    const [x, y, z] = rest.map((value) => value * unit);
    const point = { ms: msOf(frame, rest[6]), x, y, z };
    const last = open.get(id)?.at(-1);
    const distance = last ? Math.hypot(x - last.x, y - last.y, z - last.z) : Infinity;
    if (distance === 0) continue;
    if (distance > 10 || point.ms - last!.ms > 1000) paths.push(open.set(id, []).get(id)!);
    open.get(id)!.push(point);
  }
  return paths;
}

/** People who stroll and sway, where the recording is missing. */
const STROLLS = Array.from({ length: 40 }, (_, id) =>
  Array.from({ length: 500 }, (_, frame) => ({
    ms: 62.5 * frame,
    x: frame / 20,
    y: id + 0.05 * Math.sin(frame / 3 + id),
    z: 0,
  })),
);
const hasCrowd = existsSync(RECORDED.crowd.file);

test.each(LANES)(
  `${hasCrowd ? 'the recorded' : 'a synthetic'} crowd is drawn within 1.5 cm of its path over %s`,
  (_, link) => {
    const { errorCm, delayMs, drift } = draw(
      hasCrowd ? pathsOf(RECORDED.crowd, (frame) => 62.5 * frame) : STROLLS,
      16,
      link,
    );
    expect(errorCm).toBeLessThan(1.5);
    expect(delayMs).toBeLessThanOrEqual(150);
    expect(drift).toBeLessThan(0.1);
  },
);

if (existsSync(RECORDED.cars.file)) {
  test.each(LANES)('the recorded cars are drawn within 20 cm of their paths over %s', (_, link) => {
    const { errorCm, delayMs } = draw(
      pathsOf(RECORDED.cars, (_frame, seconds) => 1000 * seconds),
      30,
      link,
    );
    expect(errorCm).toBeLessThan(20);
    expect(delayMs).toBeLessThanOrEqual(150);
  });
}
