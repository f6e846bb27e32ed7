/** Runs the tests. Arguments go to Vitest, so `npm test -- WORD` runs the files whose path holds WORD. */
import { spawnSync } from 'node:child_process';
import { fail, root, run, tool } from './lib/process.js';
import { provideChromium, provideGodot, provideNats } from './lib/programs.js';
import { setUp } from './lib/setup.js';

/** The suites that need a program, and the variable by which they get its path. */
const NEEDS = [
  { suite: 'test/browser', glob: 'test/browser/**', name: 'Chromium', variable: 'CHROMIUM', provide: provideChromium },
  {
    suite: 'test/cluster/real',
    glob: 'test/cluster/real*',
    name: 'nats-server',
    variable: 'NATS_SERVER',
    provide: provideNats,
  },
  { suite: 'test/godot', glob: 'test/godot/**', name: 'Godot 4.6', variable: 'GODOT', provide: provideGodot },
];

/** Asks Vitest, so that its filters and options mean the same here as in the run. */
function selectedFiles(args) {
  const [node, vitest] = tool('vitest');
  const { stdout } = spawnSync(node, [vitest, 'list', '--filesOnly', ...args], { cwd: root, encoding: 'utf8' });
  return stdout.replaceAll('\\', '/').split('\n');
}

const fixOf = ({ name, variable }) => `Install ${name}, or set ${variable} to its path.`;

await setUp();
const args = process.argv.slice(2);
const env = { ...process.env };
const files = selectedFiles(args);
const leftOut = [];
for (const need of NEEDS.filter(({ suite }) => files.some((file) => file.startsWith(suite)))) {
  const path = await need.provide();
  if (path) env[need.variable] = path;
  else if (env.CI !== 'true') leftOut.push(need);
  else fail(`${need.name} is missing, and with CI=true ${need.suite} may not be left out. ${fixOf(need)}`);
}
const exclusions = leftOut.flatMap(({ glob }) => ['--exclude', glob]);
process.exitCode = await run([...tool('vitest'), 'run', ...args, ...exclusions], { env });
for (const need of leftOut) console.error(`${need.name} is missing, so ${need.suite} was left out. ${fixOf(need)}`);
