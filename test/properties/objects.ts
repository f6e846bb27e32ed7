/** Random play with hierarchies, owners, views, maps and calls, against a plain model of what each client may see. */
import assert from 'node:assert/strict';
import type { Client } from 'replicore';
import { Director, type Seat } from './director.js';
import { type Moment, Observer } from './observer.js';
import { factsOf } from './sight.js';
import { SMALL_SNAPSHOTS, Squeeze } from './squeeze.js';
import { type Climate, RECONNECT_MS, Weather } from './weather.js';
import { Note, Tag } from './yard.js';

/** A storm may keep a join waiting for longer than the default allows. */
const STORM_LIMITS = { silenceMs: 60_000 };
const TICKS = { calm: 60, rough: 100, storm: 120 };

/** @param isSqueezed Whether there are budgets, and snapshots in parts. Not in a storm. */
export function playObjects(seed: number, climate: Climate | 'calm', isSqueezed = false) {
  const limits = isSqueezed ? SMALL_SNAPSHOTS : climate === 'storm' ? STORM_LIMITS : {};
  const director = new Director(seed, climate === 'calm' ? 0 : RECONNECT_MS, limits);
  const { random, net, watch, seats } = director;
  const { server } = net;
  const history = new Map<number, Moment>();
  const ids: number[] = [];
  /** By connection: the serials that its client sent, and those that the server got. */
  const logs = new Map<number, { sent: number; notes: number[]; all: number[] }>();
  const pace = random.pick([2, 6, 14]);
  const weather = climate === 'calm' ? undefined : new Weather(net, random, climate);
  const squeeze = isSqueezed ? new Squeeze(net, random) : undefined;
  const clients = (): Client[] => seats.map(({ client }) => client);
  let isPlaying = true;
  let catchUps = 0;
  let restingFor = 0;
  let known: unknown;

  const join = (): void => {
    const { client, wishes } = director.join(weather?.link());
    const observer = new Observer(client, random.chance(0.5));
    logs.set(wishes.connection.id, { sent: 0, notes: [], all: [] });
    let last = server.tick;
    watch.frames(client, (tick) => {
      const skipped = Array.from({ length: tick - last - 1 }, (_, i) => history.get(last + 1 + i)!);
      catchUps += Math.sign(skipped.length);
      const slack = squeeze && {
        past: Array.from({ length: 14 }, (_, i) => history.get(tick - 1 - i) ?? []).flat(),
        isLoading: squeeze.wasLoading(client, tick),
      };
      if (skipped.length > 0 || history.get(tick) !== history.get(last))
        observer.check(history.get(tick)!, skipped, slack);
      last = tick;
    });
  };
  const speak = ({ client }: Seat): void => {
    if (client.status === 'connecting') return;
    const log = logs.get(client.identity)!;
    random.pick(client.world.query(Tag))?.call(Tag.rpcs.poke, { serial: 2 * log.sent });
    client.send(Note, { serial: 2 * log.sent++ + 1 });
  };
  server.world.onSpawn(Tag, ({ id }) => void ids.push(id));
  server.handle(Tag.rpcs.poke, (_, { serial }, from) => logs.get(from!.id)!.all.push(serial));
  server.handle(Note, ({ serial }, from) => [
    logs.get(from.id)!.all.push(serial),
    logs.get(from.id)!.notes.push(serial),
  ]);
  server.onTick(({ tick }) => {
    // A storm is long, and the model costs more than the engine. So most ticks are quiet, and share their moment.
    const plays = isPlaying && (climate !== 'storm' || random.chance(restingFor === 0 ? 0.6 : 0.08));
    if (plays) director.play(pace);
    restingFor = plays || known !== server.connections ? 0 : restingFor + 1;
    known = server.connections;
    if (climate === 'storm' && restingFor > 1) return history.set(tick, history.get(tick - 1)!);
    const sights = new Map(
      seats.map(({ wishes }) => [wishes.connection.id, wishes.sight(server.world, director.ruled)]),
    );
    history.set(tick, { facts: factsOf(server.world), sights, calls: director.calls.splice(0) });
  });

  join();
  for (let tick = 0; tick < TICKS[climate]; tick++) {
    if (seats.length < (climate === 'storm' ? 3 : 4) && random.chance(0.1)) join();
    if (seats.length > 2 && random.chance(climate === 'storm' ? 0.01 : 0.05)) director.leave(random.pick(seats));
    if (random.chance(0.3)) speak(random.pick(seats));
    weather?.change(clients());
    squeeze?.change(clients());
    watch.step();
  }
  isPlaying = false;
  known = undefined;
  watch.step();
  weather?.calm(clients());
  if (climate === 'storm') for (const client of clients()) net.setLink(client, { loss: 0 });
  watch.catchUp(clients());
  for (let left = 1000; clients().some(({ progress }) => progress < 1); left--) {
    assert.ok(left > 0, 'a snapshot never ends');
    watch.step();
  }

  assert.equal(new Set(ids).size, ids.length, 'an id is used twice');
  for (const { client } of seats) {
    const log = logs.get(client.identity)!;
    for (let left = 1000; log.notes.length < log.sent && left > 0; left--) watch.step();
    assert.deepEqual(
      log.notes,
      Array.from({ length: log.sent }, (_, i) => 2 * i + 1),
    );
    // A poke is dropped if the client has lost its entity by then.
    assert.deepEqual(
      log.all,
      [...new Set(log.all)].sort((a, b) => a - b),
    );
  }
  return { catchUps, squeeze };
}
