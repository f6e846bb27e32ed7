/** What is done to a cluster, for the benchmark to time and the tests to judge. */
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, type Entity, Transform2D } from 'replicore';
import { Diary, Player, REACH, Run, Runner, TICK_RATE, walk } from './game.js';
import { type Audit, type Node, type Rig, until } from './rig.js';

function avatarOf(client: Client): Entity<typeof Diary | typeof Transform2D> {
  return client.world.query(Diary, Transform2D).find(({ node }) => node!.isOwner)!;
}

/** Each does something to `a` or to the broker, and resolves at the moment from which recovery is timed. */
export const FAULTS = {
  SIGKILL: (_: Rig, a: Node): unknown => (a.child.kill('SIGKILL'), a.exited),
  'SIGKILL while it takes a runner': (_: Rig, a: Node): unknown =>
    a.ask('set', { dieOnArrival: true }).then(() => a.exited),
  'SIGKILL while it sends a runner': (_: Rig, a: Node): unknown =>
    a.ask('set', { dieOnDeparture: true }).then(() => a.exited),
  'SIGSTOP, then SIGCONT': (_: Rig, a: Node): unknown => a.child.kill('SIGSTOP'),
  async 'restart of the broker'({ broker, nodes }: Rig): Promise<void> {
    await broker.kill();
    for (const node of nodes) await until('it is suspended', async () => (await node.health()) === 'suspended');
    await broker.start();
  },
  drain: (_: Rig, a: Node): unknown => void a.ask('drain').catch(() => {}),
};

export interface Recovery extends Audit {
  /** Until every runner has been stepped again, and until the player's calls are done again. */
  readonly worldMs: number;
  readonly playerMs: number;
  readonly keptAvatar: boolean;
  /** Of the calls that the player made, one in each tick throughout. */
  readonly lostCalls: number;
  readonly repeatedCalls: number;
}

export async function recover(rig: Rig, fault: keyof typeof FAULTS): Promise<Recovery> {
  const [a, b] = await rig.start('a', 'b');
  const client = await rig.join([a, b], -5, 5);
  await until('the player has an avatar', () => avatarOf(client));
  const avatar = avatarOf(client);
  const untilPlayer = (what: string, isSo: () => boolean): Promise<void> =>
    until(what, () => (client.closeReason ? Promise.reject(client.closeReason) : isSo()));
  let calls = 0;
  const note = (): unknown =>
    avatar.alive && client.closeReason === undefined && avatar.call(Diary.rpcs.note, { n: calls++ });
  const timer = setInterval(note, 1000 / TICK_RATE).unref();
  await rig.cross([a, b], rig.plan.runners);
  // Until a checkpoint has the avatar, a crash would lose it.
  const savedTick = client.world.tick + (2 * TICK_RATE * (rig.plan.checkpointMs ?? 2000)) / 1000;
  await untilPlayer('a checkpoint is due', () => client.world.tick > savedTick);

  await FAULTS[fault](rig, a);
  const [startMs, { tick }] = [performance.now(), await b.ask('usage')];
  const survivors = fault === 'restart of the broker' ? [a, b] : [b];
  await until('every runner runs again', () => rig.hasSteppedAll(survivors, tick + 1));
  const worldMs = performance.now() - startMs;
  if (fault === 'SIGSTOP, then SIGCONT') {
    a.child.kill('SIGCONT');
    survivors.push(a);
  }
  const hasNote = (n: number) => (): boolean => !avatar.alive || avatar.get(Diary).notes.some((note) => note >= n);
  await untilPlayer('the player is heard again', hasNote(calls));
  const playerMs = performance.now() - startMs;
  clearInterval(timer);
  await untilPlayer('its last call is done', hasNote(calls - 1));
  if (survivors.length > 1) await rig.cross(survivors, 2 * rig.plan.runners);
  if (fault === 'drain')
    await until('it has closed', () =>
      a.health().then(
        () => false,
        () => true,
      ),
    );
  const notes = avatar.alive ? [...avatar.get(Diary).notes] : [];
  const { size } = new Set(notes);
  const keptAvatar = avatar.alive && client.status === 'connected' && client.world.query(Diary).length === 1;
  const audit = await rig.audit(survivors);
  return { ...audit, worldMs, playerMs, keptAvatar, lostCalls: calls - size, repeatedCalls: notes.length - size };
}

export interface Sights {
  readonly crossings: number;
  readonly despawns: number;
  readonly statusChanges: number;
  /** Calls from the runners and from the driver: how many were made, and came otherwise than once and in order. */
  readonly calls: number;
  readonly wrongCalls: number;
  /** The furthest that the watcher saw a runner go for each frame that it got. */
  readonly longestStep: number;
  /** Times that the driver's prediction of its position was corrected, and how far off it ended. */
  readonly corrections: number;
  readonly driverError: number;
}

/** One client watches the border while another drives across it this often. */
export async function watchBorder(rig: Rig, drives: number): Promise<Sights> {
  const nodes = await rig.start('a', 'b');
  await rig.cross(nodes, rig.plan.runners);
  const [watcher, driver] = await Promise.all([rig.join([nodes[1]], 5, 5), rig.join([nodes[0]], -REACH, 5)]);
  const hasAll = ({ world }: Client): boolean =>
    world.query(Run).length === rig.plan.runners && world.query(Diary).length === 2;
  await until('both see everything', () => hasAll(watcher) && hasAll(driver));
  const seen = { despawns: 0, statusChanges: 0, longestStep: 0, corrections: 0 };
  const avatar = avatarOf(driver);
  const { position } = avatar.get(Transform2D);
  let [stick, turns, notes] = [0, -1, 0];
  driver.input(walk, () => {
    const wanted = turns >= drives ? 0 : position.x <= -REACH ? 1 : position.x >= REACH ? -1 : stick;
    if (wanted !== stick) [stick, turns] = [wanted, turns + 1];
    if (stick !== 0) avatar.call(Diary.rpcs.note, { n: notes++ });
    return { x: stick };
  });
  driver.onRollback(({ field }) => void (seen.corrections += Number(turns > 0 && field !== 'Diary.notes')));
  for (const client of [watcher, driver]) {
    for (const kind of [Runner, Player]) client.world.onDespawn(kind as typeof Runner, () => void seen.despawns++);
    client.onStatus(() => void seen.statusChanges++);
  }
  const runners = watcher.world.query(Run, Transform2D);
  const heard = new Map(runners.map(({ id }) => [id, [] as number[]]));
  watcher.handle(Run.rpcs.shout, ({ id }, { n }) => void heard.get(id)!.push(n));
  driver.handle(Run.rpcs.shout, () => {});
  const look = () => ({
    tick: watcher.world.tick,
    xs: runners.map((one) => (one.alive ? one.get(Transform2D).position.x : 0)),
  });

  const before = await rig.handovers(nodes);
  await Promise.all(nodes.map((node) => node.ask('set', { shout: true })));
  const endMs = performance.now() + 30_000 + 2000 * drives;
  for (let last = (watcher.update(), look()); turns <= drives && performance.now() < endMs;) {
    await sleep(1000 / TICK_RATE);
    const next = (watcher.update(), look());
    const ticks = Math.max(1, next.tick - last.tick);
    seen.longestStep = Math.max(seen.longestStep, ...next.xs.map((x, i) => Math.abs(x - last.xs[i]) / ticks));
    last = next;
  }
  await Promise.all(nodes.map((node) => node.ask('set', { shout: false })));
  const { tick } = await nodes[0].ask('usage');
  await until('the last calls are in', () => Math.min(watcher.world.tick, driver.world.tick) > tick + TICK_RATE);
  const censuses = await Promise.all(nodes.map((node) => node.ask('census')));
  const real = censuses.flatMap(({ players }) => players).find(({ id }) => id === avatar.id)!;
  const shouts = censuses.reduce((sum, { shouts }) => sum + shouts, 0);
  const outOfOrder = (list: number[]): number => list.filter((n, i) => i > 0 && n <= list[i - 1]).length;
  const lists = [...heard.values(), real.notes];
  return {
    ...seen,
    crossings: (await rig.handovers(nodes)) - before,
    calls: shouts + notes,
    wrongCalls: Math.abs(shouts + notes - lists.flat().length) + lists.reduce((sum, list) => sum + outOfOrder(list), 0),
    driverError: Math.abs(real.x - position.x),
  };
}
