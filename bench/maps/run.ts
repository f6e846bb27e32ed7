/** How the time to load a map from its file grows with the map. Run it with `npm run bench -- maps`. */
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { component, protocol, Server, t } from 'replicore';
import { loadAssets } from 'replicore/assets';
import { cpuMs } from '../stats.js';

const SIZES = [10_000, 100_000];
const ROUNDS = 3;
const STAGES = ['loadAssets', 'protocol', 'world.load and a tick'];

const Post = component('Post', { hp: t.int({ default: 10 }), next: t.ref() });

/** Each entity has a position and a value of its own, and refers to another. */
function filesOf(count: number): Record<string, Uint8Array> {
  const side = Math.ceil(Math.sqrt(count));
  const entities = Array.from({ length: count }, (_, i) => {
    const Transform2D = { position: [(i % side) * 2.5, Math.floor(i / side) * 2.5] };
    const values = { Transform2D, Post: { hp: i % 50, next: `post${(i * 7919 + 1) % count}` } };
    return `"post${i}": ${JSON.stringify({ prefab: 'Post', with: values })}`;
  });
  const prefab = { version: 1, prefab: 'Post', components: { Replicated: {}, Transform2D: {}, Post: {} } };
  return {
    'Post.prefab.json': Buffer.from(JSON.stringify(prefab)),
    'field.map.json': Buffer.from(`{ "version": 1, "map": "field", "entities": {\n${entities.join(',\n')}\n} }`),
  };
}

/** @returns The milliseconds of each stage. */
function measure(count: number): number[] {
  const files = filesOf(count);
  const moments = [cpuMs()];
  const assets = loadAssets(files, [Post]);
  moments.push(cpuMs());
  const game = protocol({ name: 'maps', ...assets, space: { cell: 50 } });
  moments.push(cpuMs());
  const server = new Server(game);
  const { find } = server.world.load(assets.map('field'));
  server.step(0);
  moments.push(cpuMs());
  const isRight = server.world.query(Post).length === count && find('post0')?.get(Post)?.next === find('post1');
  if (!isRight) throw new Error('The loaded world is not what the map says.');
  return STAGES.map((_, i) => moments[i + 1] - moments[i]);
}

const sum = (times: number[]): number => times.reduce((a, b) => a + b);

/** Each in a new process, as a game loads its map; or after a small map, once the code is compiled. */
function measureApart(count: number, start: string): number[] {
  const args = [...process.execArgv, fileURLToPath(import.meta.url), String(count), start];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' })) as number[];
}

function compare(start: string): void {
  const rounds = Array.from({ length: ROUNDS }, () => SIZES.map((count) => measureApart(count, start)));
  const best = SIZES.map((_, i) => rounds.map((round) => round[i]).sort((a, b) => sum(a) - sum(b))[0]);
  best.forEach((times, i) => {
    const cells = [...times, sum(times)].map((ms) => `${ms.toFixed(0)} ms`);
    const ratio = (sum(times) / sum(best[0])).toFixed(1);
    console.log(`| ${[start, SIZES[i].toLocaleString('en'), ...cells, ratio].join(' | ')} |`);
  });
}

const [count, start] = process.argv.slice(2);
if (start === undefined) {
  console.log(`| Start | Entities | ${STAGES.join(' | ')} | Total | Ratio |\n${'| --- '.repeat(STAGES.length + 4)}|`);
  ['cold', 'warm'].forEach(compare);
} else {
  for (let i = 0; start === 'warm' && i < 3; i++) measure(SIZES[0]);
  console.log(JSON.stringify(measure(Number(count))));
}
