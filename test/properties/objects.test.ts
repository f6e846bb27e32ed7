/** Random play with hierarchies, owners, views, maps and calls, against a plain model of what each client may see. */
import { expect, test } from 'vitest';
import { Director, type Seat } from './director.js';
import { type Moment, Observer } from './observer.js';
import { batches, eachSeed } from './random.js';
import { factsOf } from './sight.js';
import { Note, Tag } from './yard.js';

function run(seed: number): void {
  const director = new Director(seed);
  const { random, net, watch, seats } = director;
  const { server } = net;
  const history = new Map<number, Moment>();
  const ids: number[] = [];
  /** By connection: the serials that its client sent, and those that the server got. */
  const logs = new Map<number, { sent: number; notes: number[]; all: number[] }>();
  const pace = random.pick([2, 6, 14]);
  let isPlaying = true;

  const join = (): void => {
    const { client, wishes } = director.join();
    const observer = new Observer(client, random.chance(0.5));
    logs.set(wishes.connection.id, { sent: 0, notes: [], all: [] });
    watch.frames(client, (tick) => observer.check(history.get(tick)!));
  };
  const speak = ({ client }: Seat): void => {
    if (client.status !== 'connected') return;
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
  for (let tick = 0; tick < 60; tick++) {
    if (seats.length < 4 && random.chance(0.1)) join();
    if (seats.length > 2 && random.chance(0.05)) director.leave(random.pick(seats));
    if (random.chance(0.3)) speak(random.pick(seats));
    watch.step();
  }
  isPlaying = false;
  watch.catchUp(seats.map(({ client }) => client));

  expect(new Set(ids).size).toBe(ids.length);
  for (const { client } of seats) {
    const log = logs.get(client.identity)!;
    for (let left = 200; log.notes.length < log.sent && left > 0; left--) watch.step();
    expect(log.notes).toEqual(Array.from({ length: log.sent }, (_, i) => 2 * i + 1));
    // A poke is dropped if the client has lost its entity by then.
    expect(log.all).toEqual([...new Set(log.all)].sort((a, b) => a - b));
  }
}

test.each(batches(20))(
  'clients hold what they may see, and are told of it in order (seeds %i to %i)',
  (first, last) => {
    eachSeed(first, last, run);
  },
);
