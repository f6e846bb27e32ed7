/** Times a save and a restore of 100,000 entities: `npm run build && npx tsx bench/saves.ts`. */
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  component,
  type Entity,
  map,
  prefab,
  protocol,
  Replicated,
  Server,
  t,
  Transform3D,
  type World,
} from 'replicore';
import { readSave, writeSave } from 'replicore/node';
import { median } from './stats.js';

const COUNT = 100_000;
const RUNS = 5;

const Unit = component('Unit', { hp: t.int(), state: t.enum(['idle', 'walk', 'fight']), target: t.ref() });
const Brain = component('Brain', { name: t.string(), route: t.list(t.int()) }, { replicated: false });
const Soldier = prefab('Soldier', { components: [Replicated, Transform3D, Unit, Brain] });
const field = map('field', {
  entities: Object.fromEntries(Array.from({ length: COUNT }, (_, i) => [`soldier${i}`, { prefab: Soldier }])),
});
const game = protocol({ name: 'saves', prefabs: [Soldier], maps: [field] });

function spawnAll(world: World): void {
  let target: Entity | null = null;
  for (let i = 0; i < COUNT; i++) {
    const position = { x: 1000 * Math.sin(i), y: 0, z: 1000 * Math.cos(3 * i) };
    const rotation = { x: 0, y: Math.sin(i), z: 0, w: Math.cos(i) };
    const soldier: Entity = world.spawn(Soldier, {
      with: {
        Transform3D: { position, rotation },
        Unit: { hp: i % 1000, state: 'walk', target },
        Brain: { name: `soldier ${i}`, route: [i, i + 1, i + 2] },
      },
    });
    target = soldier;
  }
}

/** The median, in milliseconds of this process's CPU time and of real time. */
async function timed<T>(prepare: () => T, run: (prepared: T) => unknown): Promise<string> {
  const [cpu, real]: number[][] = [[], []];
  for (let i = 0; i < RUNS; i++) {
    const prepared = prepare();
    const [usage, startMs] = [process.cpuUsage(), performance.now()];
    await run(prepared);
    real.push(performance.now() - startMs);
    const { user, system } = process.cpuUsage(usage);
    cpu.push((user + system) / 1000);
  }
  const [cpuMs, realMs] = [cpu, real].map((times) => median(times).toFixed(0));
  return `${cpuMs} ms CPU, ${realMs} ms real`;
}

const folder = mkdtempSync(join(tmpdir(), 'replicore-bench-'));
const file = join(folder, 'world.save');
try {
  for (const [name, fill] of Object.entries({
    spawned: spawnAll,
    'untouched map': (world: World) => world.load(field),
  })) {
    const server = new Server(game);
    const { world } = server;
    fill(world);
    server.step(0);
    const save = world.save();
    const restore = (into: World): void => {
      into.restore(save);
      if (into.query(Unit).length !== COUNT) throw new Error('The restored world has other entities.');
    };
    const nothing = (): void => {};
    console.log(`${COUNT} entities, ${name}: ${(save.length / 1e6).toFixed(1)} MB`);
    console.log(`  save                      ${await timed(nothing, () => world.save())}`);
    console.log(`  restore on a new server   ${await timed(() => new Server(game).world, restore)}`);
    console.log(`  restore in place          ${await timed(() => world, restore)}`);
    console.log(`  writeSave                 ${await timed(nothing, () => writeSave(file, save))}`);
    console.log(`  readSave                  ${await timed(nothing, () => readSave(file))}`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
