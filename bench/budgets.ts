/** What budgets and big joins cost the server: `npm run build && npx tsx bench/budgets.ts`. */
import { Client, type Limits, prefab, protocol, Replicated, Server, Transform3D } from 'replicore';
import { median } from './stats.js';
import { createWorkload } from './workloads/index.js';
import { WORLD, type Workload } from './workloads/types.js';

const RUNS = 5;
const WARM_TICKS = 60;
const WHOLE = { snapshotBytes: Infinity, snapshotEntities: Infinity };

const Body = prefab('Body', { components: [Replicated, Transform3D] });
const game = protocol({ name: 'budgets', prefabs: [Body], space: { step: WORLD.step, angleSteps: WORLD.yawSteps } });

/** A server that plays a workload's motion to clients that only count bytes. */
function host({ initial, ticks }: Workload, limits: Partial<Limits>) {
  const server = new Server(game, { limits: { silenceMs: Infinity, ...limits } });
  const transforms = initial.map(({ x, y, z }) =>
    server.world.spawn(Body, { with: { Transform3D: { position: { x, y, z } } } }).get(Transform3D),
  );
  let greeting: Uint8Array;
  let bytes = 0;
  new Client(game, { send: (packet) => (greeting = packet), close() {} });
  return {
    join() {
      server.accept({ send: ({ length }) => (bytes += length), close() {} }).receive(greeting, server.world.nowMs);
      return server.connections.at(-1)!;
    },
    /** Times the engine's part of a tick. */
    step(): { ms: number; bytes: number } {
      const { moveIds, moves } = ticks[server.tick];
      moveIds.forEach((id, i) => {
        const [x, y, z, yaw] = moves.subarray(4 * i, 4 * i + 4);
        transforms[id].position = { x, y, z };
        transforms[id].rotation = { x: 0, y: Math.sin(yaw / 2), z: 0, w: Math.cos(yaw / 2) };
      });
      bytes = 0;
      const startMs = performance.now();
      server.step(server.world.nowMs);
      return { ms: performance.now() - startMs, bytes };
    },
  };
}

function timeBudget(room: Workload, bytesPerSecond: number): number {
  const { join, step } = host(room, {});
  for (let i = 0; i < room.viewers.length; i++) join().bytesPerSecond = bytesPerSecond;
  const ticks = room.ticks.map(step).slice(WARM_TICKS);
  const rate = (WORLD.hz * ticks.reduce((sum, { bytes }) => sum + bytes, 0)) / ticks.length / room.viewers.length;
  console.log(`room, ${Math.round(rate)} B/s each: ${median(ticks.map(({ ms }) => ms)).toFixed(2)} ms a tick`);
  return rate;
}

function timeJoin(workload: Workload, limits: Partial<Limits>, label: string): void {
  const { join, step } = host(workload, limits);
  for (let tick = 0; tick < 5; tick++) step();
  const runs = Array.from({ length: RUNS }, () => {
    const connection = join();
    const ticks = Array.from({ length: WARM_TICKS }, step);
    connection.kick();
    return ticks;
  });
  // Each tick's least, since a pause of the machine would otherwise pass for the longest tick.
  const longestMs = Math.max(...runs[0].map((_, i) => Math.min(...runs.map((ticks) => ticks[i].ms))));
  const sizes = runs.at(-1)!.map(({ bytes }) => bytes);
  const count = sizes.findLastIndex((bytes) => bytes > 3 * sizes.at(-1)!) + 1;
  const figures = `${count} ticks, the longest ${longestMs.toFixed(1)} ms and ${Math.max(...sizes)} bytes`;
  console.log(`${workload.name}, ${label}: ${figures}`);
}

const room = createWorkload('room');
timeBudget(room, timeBudget(room, Infinity) / 2);
for (const name of ['idle', 'join']) {
  const workload = createWorkload(name, { ticks: 5 + RUNS * WARM_TICKS });
  timeJoin(workload, WHOLE, 'whole');
  timeJoin(workload, {}, 'spread');
}
