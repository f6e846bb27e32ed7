/** `replicore bots`, as built, against a server in this process. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Connection, type Protocol, type ReplicationError, room, type Server, Transform2D } from 'replicore';
import { connect } from 'replicore/client';
import { serve, type ServeOptions } from 'replicore/node';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { townRoom } from '../../examples/town/server/room.js';
import { game as town } from '../../examples/town/shared/game.js';
import { noCounts, type Report } from '../../src/cli/bots/messages.js';
import { planOf } from '../../src/cli/bots/plan.js';
import { Progress } from '../../src/cli/bots/progress.js';
import { summaryOf } from '../../src/cli/bots/summary.js';
import { Tally } from '../../src/cli/bots/tally.js';
import { summaryText } from '../../src/cli/bots/text.js';
import gems from '../../template/src/server/room.js';
import { game as gemsGame } from '../../template/src/shared/game.js';
import { examplesOf, pages, root } from '../docs/pages.js';
import { hosted, listening, until } from '../hosts/loopback.js';
import { replicore } from './run.js';

const MAIN = join(root, 'dist/cli/main.js');

// Inside the project, so that the scripts find its packages.
mkdirSync(join(root, '.cache'), { recursive: true });
const folder = mkdtempSync(join(root, '.cache/bots-'));
afterAll(() => rmSync(folder, { recursive: true }));

const manual = pages.find(({ path }) => path === 'docs/bots.md')!;
for (const { name, lines } of examplesOf(manual)) writeFileSync(join(folder, name.slice(5)), lines.join('\n'));
const { game, Chat, Player } = await import(join(folder, 'game.ts'));

let scripts = 0;
/** The body starts on line 3. */
function script(body: string): string {
  const name = `script-${scripts++}.ts`;
  const head =
    "import { Chat, game } from './game.js'; let tried = 0;\nexport default async (bot: any): Promise<void> => {";
  writeFileSync(join(folder, name), `${head}\n${body}\n};\n`);
  return name;
}

function launch(...args: string[]) {
  const child = spawn(process.execPath, [MAIN, 'bots', ...args], { cwd: folder });
  onTestFinished(() => void child.kill());
  const seen = { out: '', err: '' };
  child.stdout.on('data', (text) => (seen.out += text));
  child.stderr.on('data', (text) => (seen.err += text));
  return { child, seen, ended: once(child, 'close').then(([code]) => ({ code, ...seen })) };
}

async function summarized(...args: string[]) {
  const { code, out, err } = await launch(...args, '--json').ended;
  expect(out, err).toMatch(/^\{/);
  return { code, err, ...JSON.parse(out) };
}

async function start(options: ServeOptions = {}, onChat = (_text: string, _from: Connection) => {}) {
  const said: string[] = [];
  const left: ReplicationError[] = [];
  let server!: Server;
  const kind = room(game, { permanent: true, reconnectMs: 60_000 }, (made) => {
    server = made as never;
    server.onJoin((owner) => server.world.spawn(Player, { owner }));
    server.onLeave((_, reason) => left.push(reason));
    server.handle(
      Chat,
      (({ text }: { text: string }, from: Connection) => (said.push(text), onChat(text, from))) as never,
    );
  });
  return { url: (await hosted(kind, { port: 0, ...options })).url, server, said, left };
}

describe('a run', () => {
  test("of the manual's script is shown in a log, and Ctrl+C ends it with its summary and no seat held", async () => {
    const { url, said, left } = await start();
    const { child, seen, ended } = launch('bot.ts', '-n', '4', '--processes', '2', '--duration', '1h', '--url', url);
    await until(() => new Set(said).size === 4 && /\d s {2}4\/4 in, round trip p95/.test(seen.err));
    child.kill('SIGINT');
    const { code, out, err } = await ended;
    expect([...new Set(said)].sort()).toEqual([0, 1, 2, 3].map((index) => `Bot ${index} is here.`));
    expect(out).toMatch(/^Interrupted after .*Joined +4, at most 4 at once.*Round trip +p50 .*Passed\.\n$/s);
    expect([code, err.includes('\x1b')]).toEqual([130, false]);
    await until(() => left.length === 4);
  });

  test('measures what passes, keeps its JSON clean, and ends though the script leaves a timer', async () => {
    const { url, server } = await start();
    const bytes: number[] = [];
    server.onLeave(({ stats }) => bytes.push(stats.bytesReceived));
    const name = script(`
      const { LinkConditioner } = await import('replicore/testing');
      const client = await bot.connect(game, { conditioner: new LinkConditioner({ latencyMs: 40 }) });
      console.log('in at', bot.url);
      setInterval(() => {}, 1000);
      const lastTick = client.world.tick + 2.5 * game.tickRate;
      while (client.world.tick < lastTick) await bot.sleep(50);
      client.close();
      await bot.sleep(500);`);
    const summary = await summarized(name, '-n', '2', '--url', url);
    expect(summary).toMatchObject({ code: 0, ok: true, ending: 'finished', joined: 2, disconnects: { count: 0 } });
    expect(summary.err).toContain(`in at ${url}\n`);
    for (const times of [summary.joinMs, summary.roundTripMs]) expect(times.p50).toBeGreaterThan(75);
    expect(summary.received.bytes).toBeGreaterThan(100);
    await until(() => bytes.length === 2);
    // The server's count lacks each goodbye, and what was on its way.
    expect(Math.abs(summary.sent.bytes - bytes[0] - bytes[1])).toBeLessThan(10);
    expect(summary.ticksPerSecond).toBeGreaterThan(0);
    const documented = JSON.parse(/```json\n(.*?)```/s.exec(manual.text)![1]);
    expect(Object.keys(summary)).toEqual(['code', 'err', ...Object.keys(documented)]);
  });

  test('counts each kind of trouble once, with its reason and place, and says how to get past a limit', async () => {
    const limits = { connectionsPerAddress: 4 };
    const { url, server } = await start({ limits }, (text, from) =>
      text === 'kick' ? from.kick('\x1b[2Jrude') : server.send(Chat, { text } as never, from),
    );
    const name = script(`const client = await bot.connect(game).finally(() => tried++);
      // No seat is given up before the last bot has tried.
      while (tried < 6) await bot.sleep(10);
      let role = client.identity, isAnswered = role === 2;
      if (role === 1) throw new RangeError('in the function');
      if (role === 2) setTimeout(() => { throw new Error('in a timer'); });
      if (role === 3) client.handle(Chat, () => { isAnswered = true; throw new Error('in a handler'); });
      client.send(Chat, { text: role === 4 ? 'kick' : 'echo' });
      while (!isAnswered && client.status !== 'closed') await bot.sleep(10);
      await bot.sleep(2000);
      client.close();`);
    const summary = await summarized(name, '-n', '6', '--url', url);
    expect(summary).toMatchObject({
      code: 1,
      ok: false,
      joined: 4,
      failedJoins: { count: 2, reasons: [{ count: 2, message: expect.stringContaining('connectionsPerAddress, 4') }] },
      disconnects: { count: 1, reasons: [{ code: 'DISCONNECTION', message: expect.stringContaining(' [2Jrude') }] },
      errors: { count: 3 },
    });
    const errors = summary.errors.reasons.map(
      ({ message, place }: Record<string, string>) => `${message} ${place.replace(/:\d+$/, '')}`,
    );
    expect(errors.sort()).toEqual([`in a handler ${name}:9`, `in a timer ${name}:8`, `in the function ${name}:7`]);
    expect(summary.warnings).toContainEqual({ code: 'ADDRESS_LIMIT', message: expect.stringContaining('give serve') });
  });

  test('gives up early when no bot can join', async () => {
    const port = await listening(createServer((socket) => socket.destroy()));
    const summary = await summarized('bot.ts', '-n', '5000', '--url', `ws://127.0.0.1:${port}`);
    expect(summary).toMatchObject({ code: 1, ending: 'unreachable', joined: 0, errors: { count: 0 } });
    expect(summary.failedJoins.reasons[0].message).toContain(`No server answered at ws://127.0.0.1:${port}`);
  });

  test('that is stuck in the script still ends, at a second signal', async () => {
    const name = script(
      "(await import('node:fs')).writeSync(1, 'stuck'); for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);",
    );
    const { child, seen, ended } = launch(name, '--url', (await start()).url);
    await until(() => seen.err.includes('stuck'));
    const again = setInterval(() => child.kill('SIGTERM'), 300);
    const { code, out } = await ended.finally(() => clearInterval(again));
    expect([code, out]).toEqual([143, expect.stringContaining('a loop that never awaits')]);
  });

  test('of a script that cannot be used names the place', async () => {
    writeFileSync(join(folder, 'named.ts'), 'export const play = 1;');
    const broken = script('const = 1;');
    const runs = await Promise.all(['named.ts', broken, '.'].map((name) => launch(name).ended));
    expect(runs).toEqual([
      { code: 1, out: '', err: expect.stringContaining('named.ts: error: Its default export must be a function') },
      { code: 1, out: '', err: expect.stringContaining(`${broken}:3:7: error:`) },
      { code: 1, out: '', err: '.: error: This is a folder. Name a module in it.\n' },
    ]);
  });

  test.concurrent.for([
    ['examples/town/bot.ts', () => townRoom({ villagers: 10 }), town],
    ['template/test/bot.ts', () => gems, gemsGame],
  ] as const)('of %s moves its player, for as long as was asked', async ([path, kind, protocol], { expect }) => {
    const host = await serve(kind() as never, { port: 0 });
    try {
      const { world } = await connect(protocol as Protocol, host.url);
      let steps = 0;
      world.onChange(Transform2D, 'position', ({ node }) => node?.owner && !node.isOwner && steps++);
      const args = [MAIN, 'bots', path, '-n', '1', '--duration', '4s', '--url', host.url];
      const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: root });
      expect(stdout).toMatch(/^Ran for .*Passed/s);
      expect(steps).toBeGreaterThan(2);
    } finally {
      await host.close();
    }
  });
});

test.for([
  ['--clients', '0'],
  ['--clients', '1.5'],
  ['--clients', '100001'],
  ['--duration', 'forever'],
  ['--duration', '0'],
  ['--duration', '25h'],
  ['--rate', '0'],
  ['--processes', '65'],
  ['--url', 'localhost:2567'],
])('%s %s is a mistake of usage', async ([option, value]) => {
  const err = expect.stringMatching(new RegExp(`^error: ${option} must .*"${value}"\\.\\n$`));
  expect(await replicore('bots', 'bot.ts', option, value)).toEqual({ code: 2, out: '', err });
});

describe('the summary', () => {
  const options = {
    clients: '1',
    url: 'ws://ada:secret@127.0.0.1:1/?key=secret',
    duration: '1m',
    rate: '1',
    processes: '1',
  };
  const plan = planOf('bot.ts', options);
  function tallied(counts: object, rest: Partial<Report> = {}): Tally {
    const tally = new Tally(1);
    const report = { joinMs: [], roundTripMs: [], troubles: [], connected: 1, joining: 0, reconnecting: 0, ...rest };
    tally.add(0, { ...report, counts: { ...noCounts(), started: 1, joined: 1, spanMs: 9000, ...counts } } as Report);
    return tally;
  }
  const summaryFor = (...args: Parameters<typeof tallied>) => summaryOf(plan, tallied(...args), 'duration', 9000);

  test.for([
    [{ busyMs: 4000, ticks: 270, dueTicks: 270 }, [], true],
    [{ busyMs: 4000, ticks: 200, dueTicks: 270 }, ['SLOW_TICKS'], true],
    [{ busyMs: 8900, ticks: 200, dueTicks: 270 }, ['BOTS_SATURATED'], true],
    [{ joined: 0 }, ['NO_CLIENTS'], false],
    [{ started: 0 }, ['NOT_STARTED'], false],
  ] as const)('of %o warns of %j', ([counts, codes, ok]) => {
    const summary = summaryFor(counts);
    expect([summary.warnings.map(({ code }) => code), summary.ok]).toEqual([codes, ok]);
    for (const code of codes) expect(manual.text).toContain(`| \`${code}\``);
  });

  test('comes after progress that names the bots that are reconnecting', () => {
    let log = '';
    new Progress((text) => (log += text), undefined).show(plan, tallied({}, { connected: 0, reconnecting: 1 }), 5000);
    expect(log).toBe("   5 s  0/1 in, 1 reconnecting, 0 B/s, bots' load 0%\n");
  });

  test('has true percentiles, a bounded list of reasons, and no password', () => {
    const roundTripMs = Array.from({ length: 200 }, (_, i) => i + 1);
    const troubles = roundTripMs.map((i) => ({ kind: 'errors' as const, code: 'Error', message: `${i}`, count: 1 }));
    const summary = summaryFor({}, { roundTripMs, troubles });
    expect(summaryText(summary)).toContain('p50 100 ms, p95 190 ms, p99 198 ms, max 200 ms');
    expect([summary.errors.count, summary.errors.reasons.length]).toEqual([200, 21]);
    expect(summary.urls).toEqual(['ws://127.0.0.1:1']);
  });

  test("follows a line of progress that fits the terminal, and stays below the script's output", () => {
    let screen = '';
    const progress = new Progress(
      (text) => (screen += text),
      () => 15,
    );
    progress.show(plan, tallied({}), 1000);
    for (const text of ['a\n', 'b', 'c']) progress.print(text);
    progress.show(plan, tallied({}), 2000);
    const lines = () => screen.split('\n').map((line) => line.split('\r\x1b[K').at(-1));
    expect(lines()).toEqual(['a', 'bc', '   2 s  1/1 in']);
    progress.end();
    expect(lines()).toEqual(['a', 'bc', '']);
  });
});
