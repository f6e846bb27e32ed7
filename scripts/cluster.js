/** Runs nats-server and the town on three processes, all on loopback. A server that ends is started again. */
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { Crew } from './lib/crew.js';
import { buildExample } from './lib/example.js';
import { fail, root } from './lib/process.js';
import { provideNats } from './lib/programs.js';
import { setUp } from './lib/setup.js';

const HOST = '127.0.0.1';
/** The names that examples/town/server/plots.ts gives a slice of the town each. */
const NAMES = ['red', 'blue', 'gold'];
/** Long enough to see the others take over. */
const RESTART_SECONDS = 20;
const USAGE = `Usage: npm run cluster -- [options]
  --port NUMBER       the first of three in a row: 2567 unless this or the PORT variable is set; 0 picks free ones
  --villagers NUMBER  5000 unless set`;

function readOptions() {
  const options = {
    port: { type: 'string', default: process.env.PORT || '2567' },
    villagers: { type: 'string', default: '5000' },
    help: { type: 'boolean', short: 'h' },
  };
  try {
    const { values } = parseArgs({ options });
    for (const [key, most] of Object.entries({ port: 65_536 - NAMES.length, villagers: 100_000 })) {
      if (!/^\d+$/.test(values[key]) || Number(values[key]) > most)
        throw new Error(`--${key} must be a whole number from 0 to ${most}, but is "${values[key]}".`);
    }
    return values;
  } catch (error) {
    return fail(`${error.message}\n${USAGE}`);
  }
}

/** Checks that ports are free, and picks one for each 0. */
async function freePorts(wanted) {
  const probes = wanted.map((port) => createServer().listen(port, HOST));
  await Promise.all(probes.map((probe) => once(probe, 'listening'))).catch(({ port, code }) =>
    fail(`Port ${port} is ${code === 'EADDRINUSE' ? 'in use' : `not to be had (${code})`}. Choose others with --port.`),
  );
  const ports = probes.map((probe) => probe.address().port);
  await Promise.all(probes.map((probe) => once(probe.close(), 'close')));
  return ports;
}

const { port, villagers, help } = readOptions();
if (help) {
  console.log(USAGE);
  process.exit(0);
}
await setUp();
const program = (await provideNats()) ?? fail('This needs nats-server. Install it, or set NATS_SERVER to where it is.');
await buildExample('town');
const [brokerPort, ...ports] = await freePorts([0, ...NAMES.map((_, i) => Number(port) && Number(port) + i)]);

const crew = new Crew();
const store = mkdtempSync(join(tmpdir(), 'replicore-town-'));
process.on('exit', () => rmSync(store, { recursive: true, force: true }));

async function stop(problem) {
  if (crew.isStopping) return;
  if (problem) console.error(problem);
  await crew.stop();
  process.exit(problem ? 1 : 0);
}
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => void stop());

function startBroker() {
  const command = [program, '--addr', HOST, '--port', `${brokerPort}`, '--jetstream', '--store_dir', store];
  return crew.start('nats-server', command, { sign: /Server is ready/, isNews: (line) => !line.includes('[INF]') });
}

function startServer(name, ownPort) {
  const options = { name, port: ownPort, ports, villagers, host: HOST, nats: `nats://${HOST}:${brokerPort}` };
  const args = Object.entries(options).map(([key, value]) => `--${key}=${value}`);
  const command = [process.execPath, '--enable-source-maps', '--import', 'tsx', 'server/main.ts', ...args];
  return crew.start(name, command, { sign: /^The town is at/, cwd: join(root, 'examples/town') });
}

/** Resolves when the program first runs. From then on it is started again whenever it ends. */
async function keep(name, start, address, restartSeconds) {
  const { pid, ready, ended } = start();
  if (!(await ready)) return stop(`${name} did not start: see above.`);
  console.log(`${name.padEnd(12)}${address.padEnd(24)}process ${pid}`);
  void ended.then(async (how) => {
    // Ctrl+C reaches every process at once, and this one may hear of it last.
    await sleep(100);
    if (crew.isStopping) return;
    console.log(`${name} has ended (${how}), and starts again in ${restartSeconds} s.`);
    await sleep(1000 * restartSeconds);
    if (!crew.isStopping) await keep(name, start, address, restartSeconds);
  });
}

await keep('nats-server', startBroker, `nats://${HOST}:${brokerPort}`, 5);
if (!crew.isStopping) {
  const urlOf = (i) => `http://${HOST}:${ports[i]}`;
  await Promise.all(NAMES.map((name, i) => keep(name, () => startServer(name, ports[i]), urlOf(i), RESTART_SECONDS)));
}
if (!crew.isStopping) {
  console.log('Open any of the three. Each tab is a player, and the ground has the colour of its server.');
  console.log('"kill -9 PROCESS" crashes a server and "kill PROCESS" drains it. Ctrl+C stops everything.');
}
