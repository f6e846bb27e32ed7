/** One server of the runners' world, as a process that takes its orders from its parent. */
import { type Server, Transform2D } from 'replicore';
import { cluster } from 'replicore/cluster';
import { room, serve } from 'replicore/node';
import { type Census, Diary, game, Mind, type Plan, Player, REACH, Run, Runner, type Span, TOP_SPEED } from './game.js';

const REPORT_TICKS = 5;
const VIEW_RADIUS = 30;

const { name, broker, plan } = JSON.parse(process.argv[2]) as { name: string; broker: string | undefined; plan: Plan };
const { runners, width = 0, height = 40, leaseMs, checkpointMs, isAudited = true } = plan;
const switches = { halt: false, shout: false, dieOnArrival: false, dieOnDeparture: false };
const open = new Map<number, Span>();
const spans: Span[] = [];
let current: Server;
let shouts = 0;
/** A server that is far behind skips ticks. */
let ticksRun = 0;

const tell = (news: object): unknown => process.send!(news);
const die = (): unknown => process.kill(process.pid, 'SIGKILL');

function record(id: number, tick: number): void {
  const span = open.get(id);
  if (span?.[2] === tick - 1) span[2] = tick;
  else open.set(id, spans[spans.push([id, tick, tick]) - 1]);
}

function report(): void {
  if (spans.length > 0) tell({ spans: spans.splice(0) });
  open.clear();
}

const world = room(game, { permanent: true, reconnectMs: 30_000 }, (server) => {
  const { world } = server;
  current = server;
  for (let i = 0; i < runners; i++) {
    const [home, speed] = [width * (((i * 0.618_034) % 1) - 0.5), TOP_SPEED / 2 + (i % (TOP_SPEED / 2))];
    const position = { x: home + REACH * Math.sin(i), y: (height * i) / runners };
    world.spawn(Runner, { with: { Transform2D: { position }, Mind: { home, speed } } });
  }
  server.onJoin((connection) => {
    const player = world.spawn(Player, { owner: connection, with: { Transform2D: { position: connection.join } } });
    connection.view.follow(player, { radius: VIEW_RADIUS });
  });
  server.handle(Diary.rpcs.note, (player, { n }) => void player.get(Diary).notes.push(n));
  world.onAuthority(Runner, () => {
    if (switches.dieOnArrival) die();
    // By the next turn the runner is on the wire, and no answer can have come.
    return () => void (switches.dieOnDeparture && setImmediate(die));
  });
  server.onTick(({ tick, dt }) => {
    for (const runner of switches.halt ? [] : world.query(Run, Mind, Transform2D)) {
      const [mind, { position }] = [runner.get(Mind), runner.get(Transform2D)];
      position.x += mind.speed * dt;
      if (Math.abs(position.x - mind.home) > REACH)
        mind.speed = Math.sign(mind.home - position.x) * Math.abs(mind.speed);
      runner.get(Run).steps++;
      mind.steps++;
      if (switches.shout) runner.call(Run.rpcs.shout, { n: (shouts++, mind.steps) });
      if (isAudited) record(runner.id, tick);
    }
    ticksRun++;
    if (tick % REPORT_TICKS === 0) report();
  });
});

/** Left of the border is a's and the rest b's, while they run. */
const place = (container: string): string => (container.startsWith('cell:-') ? 'a' : 'b');
const host = await serve(world, {
  port: 0,
  cluster: broker === undefined ? undefined : cluster({ servers: broker, name, leaseMs, checkpointMs, place }),
  onError: ({ code, message, cause }) =>
    tell({ error: { code, message: `${message} ${(cause as Error)?.stack ?? ''}` } }),
});

const orders = {
  set: (values: Partial<typeof switches>): void => void Object.assign(switches, values),
  usage: () => ({ cpu: process.cpuUsage(), tick: current.tick, ticksRun, stats: host.cluster?.stats() }),
  census(): Census {
    const { world } = current;
    report();
    return {
      runners: world.query(Run, Mind).map((one) => [one.id, one.get(Run).steps, one.get(Mind).steps]),
      players: world
        .query(Diary, Transform2D)
        .map((one) => ({ id: one.id, x: one.get(Transform2D).position.x, notes: [...one.get(Diary).notes] })),
      shouts,
    };
  },
  drain: (): Promise<void> => host.drain(60_000).then(report),
};

export type Orders = typeof orders;

process.on('message', ({ serial, order, argument }: { serial: number; order: keyof Orders; argument: never }) => {
  void Promise.resolve(orders[order](argument)).then((answer) => tell({ serial, answer }));
});
process.on('disconnect', () => process.exit());
tell({ serial: 0, answer: host.url });
