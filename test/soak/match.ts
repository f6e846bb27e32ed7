/** One match in the arena through a storm. It checks calls, presses, queues, and that every client ends in step. */
import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { type Entity, Transform2D } from 'replicore';
import { portable } from '../properties/plain.js';
import { Random } from '../properties/random.js';
import { Weather } from '../properties/weather.js';
import { Cargo, Pilot, SIGHT, TICK_RATE } from './arena.js';
import { Host } from './host.js';
import type { Ledger } from './ledger.js';
import { Player } from './player.js';

const STORM_TICKS = 30 * TICK_RATE;
const MOST_CALM_TICKS = 60 * TICK_RATE;
/** Low enough for backpressure to set in. */
const QUEUED_BYTES = 131_072;
/** Inputs may come `rollbackMs` and 2 s early. */
const MOST_BUFFERED_INPUTS = 3 * TICK_RATE;
/** A press counts for 12 s. One is excused if its client was out of touch for a good part of that. */
const [PRESS_TICKS, OUT_OF_TOUCH_TICKS] = [12 * TICK_RATE, 6 * TICK_RATE];

function checkCalls(from: Ledger, to: Ledger, way: string): void {
  const wrong = to.heard.findIndex((serial, i) => serial !== i);
  assert.ok(wrong < 0, `reliable calls ${way}: number ${to.heard[wrong]} ran in place of ${wrong}`);
  assert.equal(to.heard.length, from.sent, `reliable calls ${way} are lost`);
  assert.equal(new Set(to.blips).size, to.blips.length, `an unreliable call ${way} ran twice`);
}

function checkState({ net }: Host, { client }: Player): void {
  const { world } = net.server;
  const place = (entity: Entity) => entity.worldTransform!.position;
  const apart = (a: { x: number; y: number }, b: typeof a) => Math.hypot(a.x - b.x, a.y - b.y);
  const ship = world.query(Pilot).find(({ node }) => node!.owner?.id === client.identity)!;
  for (const entity of world.query(Transform2D))
    assert.ok(client.world.byId(entity.id) || apart(place(entity), place(ship)) > SIGHT, `it lacks #${entity.id}`);
  for (const copy of client.world.query(Transform2D) as Entity<typeof Transform2D>[]) {
    const name = `${copy.name} #${copy.id}`;
    const entity = world.byId(copy.id) ?? assert.fail(`it holds ${name}, which the server does not`);
    assert.ok(apart(place(copy), place(entity)) < 0.02, `${name}, ${copy.node!.display}, is out of place`);
    assert.ok(
      apart(copy.drawn(Transform2D).position, entity.read(Transform2D)!.position) < 0.02,
      `${name} is drawn out of place`,
    );
    assert.ok(isDeepStrictEqual(copy.read(Cargo), entity.read(Cargo)), `the cargo of ${name} differs`);
    if (!entity.has(Pilot)) continue;
    const pilot = portable({ ...entity.read(Pilot) });
    assert.deepEqual(portable({ ...copy.read(Pilot) }), { ...pilot, secret: entity === ship ? pilot.secret : 0 });
  }
}

/** Watches one player from both ends. */
class Referee {
  /** The ticks at which the server had heard nothing, or the client had applied nothing, for long. */
  private readonly outages: number[] = [];
  /** When each reliable call of the client was made. */
  private readonly sentAt: number[] = [];
  private lastTick = 0;

  constructor(
    private readonly host: Host,
    readonly player: Player,
  ) {}

  private get guest() {
    return this.host.guests.get(this.player.client.identity)!;
  }

  afterTick(): void {
    const { net } = this.host;
    const { client, errors, presses, ledger } = this.player;
    const { tick } = net.server;
    if (client.closeReason ?? errors[0]) throw client.closeReason ?? errors[0];
    assert.ok(client.world.tick >= this.lastTick, "the client's tick went down");
    this.lastTick = client.world.tick;
    const { queuedBytes, bufferedInputs, earlyInputs } = net.connectionOf(client).stats;
    assert.ok(queuedBytes <= QUEUED_BYTES && bufferedInputs <= MOST_BUFFERED_INPUTS, 'a queue is past its limit');
    assert.ok(this.guest.ship.get(Pilot).presses <= presses.length, 'a press ran twice');
    assert.equal(earlyInputs, 0, 'the server dropped an input as too early');
    while (this.sentAt.length < ledger.sent) this.sentAt.push(tick);
    const upTicks = tick - (this.sentAt[this.guest.ledger.heard.length] ?? tick);
    if (Math.max(upTicks, tick - client.world.tick) > OUT_OF_TOUCH_TICKS) this.outages.push(tick);
  }

  /** @returns How many presses had to count. */
  atEnd(): number {
    const { player, guest, outages } = this;
    checkCalls(player.ledger, guest.ledger, 'to the server');
    checkCalls(guest.ledger, player.ledger, 'to the client');
    assert.deepEqual([...player.unanswered], [], 'calls lack their results');
    const due = player.presses.filter((tick) => !outages.some((at) => at >= tick && at <= tick + PRESS_TICKS)).length;
    const { presses, motto } = guest.ship.get(Pilot);
    const { stats } = this.host.net.connectionOf(player.client);
    assert.ok(
      presses >= due,
      `only ${presses} of ${player.presses.length} presses ran, and ${due} had to (${JSON.stringify(stats)})`,
    );
    assert.equal(motto, player.motto, "the owner's last write is lost");
    assert.deepEqual([stats.queuedBytes, player.client.stats.waitingCalls], [0, 0], 'a queue has not drained');
    checkState(this.host, player);
    return due;
  }
}

export async function playMatch(seed: number): Promise<Record<string, number>> {
  const random = new Random(~seed);
  const host = new Host(seed, { queuedBytes: QUEUED_BYTES });
  const { net } = host;
  const weather = new Weather(net, random, 'storm');
  const players = random.several(1, 3, (i) => new Player(net.join({ join: { name: `p${i}` } }), seed * 4 + i));
  const clients = players.map(({ client }) => client);
  const referees = players.map((player) => new Referee(host, player));
  let resumes = 0;
  net.server.onResume(() => resumes++);
  const step = (): void => {
    for (const player of players) player.act();
    net.step();
    if (host.errors.length > 0) throw host.errors[0];
    for (const referee of referees) referee.afterTick();
  };

  // A join has only `silenceMs`, which a storm may use up. The objects' game joins in one, with more time.
  host.isPlaying = false;
  while (clients.some(({ status }) => status === 'connecting') && net.nowMs < 60_000) net.step();
  host.isPlaying = true;
  for (const client of clients) net.setLink(client, weather.link());
  for (let tick = 0; tick < STORM_TICKS; tick++) {
    weather.change(clients);
    step();
  }
  for (const one of [host, ...players]) one.isPlaying = false;
  weather.calm(clients);
  for (const client of clients) net.setLink(client, { loss: 0, latencyMs: 50, jitterMs: 0 });

  // All must be well twice in a row, so that what is still on its way can do its harm.
  for (let ticks = 0, passes = 0; ; ticks += 2 * TICK_RATE) {
    for (let i = 0; i < 2 * TICK_RATE; i++) step();
    // Results are promises.
    await new Promise(setImmediate);
    try {
      const presses = referees.reduce((sum, referee) => sum + referee.atEnd(), 0);
      const calls = players.reduce((sum, { ledger }) => sum + ledger.sent + ledger.heard.length, 0);
      if (++passes === 2) return { resumes, presses, calls };
    } catch (error) {
      passes = 0;
      if (ticks >= MOST_CALM_TICKS) throw error;
    }
  }
}
