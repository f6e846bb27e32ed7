import { existsSync } from 'node:fs';
import { component, type Entity, prefab, protocol, Replicated, room, t, Transform3D } from 'replicore';
import { connect } from 'replicore/client';
import { expect, test } from 'vitest';
import { createWorkload, loadTrace, RECORDED } from '../../bench/workloads/index.js';
import { applyTick } from '../../bench/workloads/tick.js';
import type { Sink } from '../../bench/workloads/types.js';
import { errorsOf } from '../sessions/game.js';
import { closeOf, hosted } from './loopback.js';

const STEP = 0.01;
const Clock = component('Clock', { frame: t.int({ default: -1 }) });
const Person = prefab('Person', { components: [Replicated, Transform3D] });
const Stopwatch = prefab('Stopwatch', { components: [Replicated, Clock] });
const game = protocol({ name: 'crowd', tickRate: 500, prefabs: [Person, Stopwatch], space: { step: STEP } });

const isReal = existsSync(RECORDED.crowd.file);
const source = isReal ? 'the recorded crowd' : 'a synthetic crowd (the recording is missing)';

test(`${source} crosses a WebSocket within half a step at every tick`, async () => {
  const { initial, ticks } = isReal
    ? loadTrace(RECORDED.crowd.file, { unit: RECORDED.crowd.unit })
    : createWorkload('churn', { scale: 0.1 });
  /** For each frame, where the workload put each entity. */
  const truth: Map<number, number[]>[] = [];
  const host = await hosted(
    room(game, {}, (server) => {
      errorsOf(server);
      const clock = server.world.spawn(Stopwatch).get(Clock);
      const people = new Map<number, Entity<typeof Transform3D>>();
      const places = new Map<number, number[]>();
      const sink: Sink = {
        spawn({ id, x, y, z }) {
          people.set(id, server.world.spawn(Person));
          sink.move(id, x, y, z, 0);
        },
        move(id, x, y, z) {
          people.get(id)!.get(Transform3D).position = { x, y, z };
          places.set(people.get(id)!.id, [x, y, z]);
        },
        despawn(id) {
          places.delete(people.get(id)!.id);
          people.get(id)!.despawn();
        },
        setHealth() {},
      };
      const play = (): void => {
        if (clock.frame === ticks.length) return server.stop();
        if (clock.frame < 0) initial.forEach(sink.spawn);
        else applyTick(ticks[clock.frame], sink);
        truth[++clock.frame] = new Map(places);
      };
      // The first frame is sent empty, since it is applied before a listener can be added.
      server.onJoin(() => server.after(10, () => server.onTick(play)));
    }),
  );

  const client = await connect(game, host.url);
  errorsOf(client);
  const seen = { frames: 0, samples: 0, missing: 0, worst: 0 };
  let spawned = 0;
  client.world.onSpawn(Person, () => void spawned++);
  client.world.onChange(Clock, 'frame', (_, frame) => {
    seen.frames++;
    for (const [id, [x, y, z]] of truth[frame]) {
      const at = client.world.byId(id)?.get(Transform3D)?.position;
      if (at) seen.worst = Math.max(seen.worst, Math.abs(at.x - x), Math.abs(at.y - y), Math.abs(at.z - z));
      seen[at ? 'samples' : 'missing']++;
    }
  });

  expect((await closeOf(client)).code).toBe('SHUTDOWN');
  expect(seen).toMatchObject({ frames: ticks.length + 1, missing: 0 });
  expect(seen.worst).toBeLessThanOrEqual(STEP / 2 + 1e-9);
  expect(spawned).toBe(ticks.reduce((count, { spawns }) => count + spawns.length, initial.length));
  expect(client.world.query(Transform3D)).toHaveLength(truth.at(-1)!.size);
  const { bytesReceived } = client.stats;
  expect(bytesReceived / seen.samples).toBeLessThan(2);
  const figures = `${seen.samples} positions in ${bytesReceived} bytes, worst error ${(1000 * seen.worst).toFixed(4)} mm`;
  console.log(`${source}: ${seen.frames} ticks, ${figures}`);
});
