/** The program behind `npm run soak`. */
import { parseArgs } from 'node:util';
import { runInNewContext } from 'node:vm';
import { playObjects } from '../properties/objects.js';
import { playMatch } from './match.js';
import { fuzzPackets } from './packets.js';

const USAGE = `Usage: npm run soak -- [objects] [match] [packets] [options]
  objects         random play with hierarchies and views, checked against a model after every frame
  match           calls, presses, prediction and queues
  packets         at least 500 damaged packets a seed; it runs only when named
  --seeds COUNT   2000 unless set
  --first SEED    1 unless set
  --seed SEED     only this one`;

type Counts = Record<string, number>;

/** A decoder that loops for ever must name its seed too. */
function unhanging<T>(run: () => T): T {
  return runInNewContext('run()', { run }, { timeout: 120_000 });
}

const SUITES: Record<string, (seed: number) => Counts | Promise<Counts>> = {
  objects: (seed) => ({ 'catch-ups': playObjects(seed, 'storm').catchUps }),
  match: playMatch,
  packets(seed) {
    const { toServer, toClient } = unhanging(() => fuzzPackets(seed));
    return { 'damaged packets': toServer.count + toClient.count };
  },
};
/** After this many, more would only bury the first. */
const MOST_FAILURES = 10;

function whole(name: string, text: string, least: number): number {
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`--${name} must be a whole number from ${least} to 999999999, but is "${text}".`);
}

function parse() {
  const text = { type: 'string' } as const;
  const options = { seeds: text, first: text, seed: text, help: { type: 'boolean', short: 'h' } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const unknown = positionals.find((name) => !Object.hasOwn(SUITES, name));
  if (unknown !== undefined) throw new Error(`There is no suite "${unknown}".`);
  const { seed, first = '1', seeds = '2000', help } = values;
  if (seed !== undefined && (values.first ?? values.seeds)) throw new Error('--seed takes no --first or --seeds.');
  return {
    help,
    names: positionals.length > 0 ? positionals : ['objects', 'match'],
    first: seed === undefined ? whole('first', first, 0) : whole('seed', seed, 0),
    count: seed === undefined ? whole('seeds', seeds, 1) : 1,
  };
}

async function soak({ names, first, count }: ReturnType<typeof parse>): Promise<boolean> {
  const totals: Counts = {};
  let failures = 0;
  for (let done = 1; done <= count && failures < MOST_FAILURES; done++) {
    const seed = first + done - 1;
    for (const name of names) {
      try {
        for (const [key, n] of Object.entries(await SUITES[name](seed))) totals[key] = (totals[key] ?? 0) + n;
      } catch (error) {
        failures++;
        console.error(`FAILED. Repeat it with: npm run soak -- ${name} --seed ${seed}\n`, error);
      }
    }
    if (done % 100 !== 0 && done < count) continue;
    const { user, system } = process.cpuUsage();
    const counts = Object.entries(totals).map(([key, n]) => `, ${n} ${key}`);
    const seconds = ((user + system) / 1e6).toFixed(0);
    console.log(`Seeds ${first} to ${seed}: ${failures} failed${counts.join('')}; ${seconds} s of CPU`);
  }
  return failures === 0;
}

try {
  const options = parse();
  if (options.help) console.log(USAGE);
  else if (!(await soak(options))) process.exitCode = 1;
} catch (error) {
  console.error(`${(error as Error).message}\n${USAGE}`);
  process.exitCode = 2;
}
