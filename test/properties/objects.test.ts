/** Random play with hierarchies, owners, views, maps and calls, against a plain model of what each client may see. */
import type { Client } from 'replicore';
import { expect, test } from 'vitest';
import { Director, type Seat } from './director.js';
import { type Moment, Observer } from './observer.js';
import { batches, eachSeed } from './random.js';
import { factsOf } from './sight.js';
import { RECONNECT_MS, Weather } from './weather.js';
import { Note, Tag } from './yard.js';

function run(seed: number, isRough: boolean): number {
  const director = new Director(seed, isRough ? RECONNECT_MS : 0);
  const { random, net, watch, seats } = director;
  const { server } = net;
  const history = new Map<number, Moment>();
  const ids: number[] = [];
  /** By connection: the serials that its client sent, and those that the server got. */
  const logs = new Map<number, { sent: number; notes: number[]; all: number[] }>();
  const pace = random.pick([2, 6, 14]);
  const weather = isRough ? new Weather(net, random) : undefined;
  const clients = (): Client[] => seats.map(({ client }) => client);
  let isPlaying = true;
  let catchUps = 0;

  const join = (): void => {
    const { client, wishes } = director.join(weather?.link());
    const observer = new Observer(client, random.chance(0.5));
    logs.set(wishes.connection.id, { sent: 0, notes: [], all: [] });
    let last = server.tick;
    watch.frames(client, (tick) => {
      const skipped = Array.from({ length: tick - last - 1 }, (_, i) => history.get(last + 1 + i)!);
      catchUps += Math.sign(skipped.length);
      last = tick;
      observer.check(history.get(tick)!, skipped);
    });
  };
  const speak = ({ client }: Seat): void => {
    if (client.identity === 0) return;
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
    if (isPlaying) director.play(pace);
    const sights = new Map(
      seats.map(({ wishes }) => [wishes.connection.id, wishes.sight(server.world, director.ruled)]),
    );
    history.set(tick, { facts: factsOf(server.world), sights, calls: director.calls.splice(0) });
  });

  join();
  for (let tick = 0; tick < (isRough ? 100 : 60); tick++) {
    if (seats.length < 4 && random.chance(0.1)) join();
    if (seats.length > 2 && random.chance(0.05)) director.leave(random.pick(seats));
    if (random.chance(0.3)) speak(random.pick(seats));
    weather?.change(clients());
    watch.step();
  }
  isPlaying = false;
  weather?.calm(clients());
  watch.catchUp(clients());

  expect(new Set(ids).size).toBe(ids.length);
  for (const { client } of seats) {
    const log = logs.get(client.identity)!;
    for (let left = 1000; log.notes.length < log.sent && left > 0; left--) watch.step();
    expect(log.notes).toEqual(Array.from({ length: log.sent }, (_, i) => 2 * i + 1));
    // A poke is dropped if the client has lost its entity by then.
    expect(log.all).toEqual([...new Set(log.all)].sort((a, b) => a - b));
  }
  return catchUps;
}

test.each(batches(20))(
  'clients hold what they may see, and are told of it in order (seeds %i to %i)',
  (first, last) => {
    eachSeed(first, last, (seed) => run(seed, false));
  },
);

test.each(batches(12))(
  'the same holds through loss, stalls and reconnections (seeds %i to %i)',
  (first, last) => {
    let catchUps = 0;
    eachSeed(first, last, (seed) => (catchUps += run(seed, true)));
    expect(catchUps).toBeGreaterThan(last - first);
  },
  300_000,
);
