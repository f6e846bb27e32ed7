/** The same game is played twice with different secrets. A client that may not see them must get the same bytes. */
import { type Entity, Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { Director, scribble } from './director.js';
import { batches, eachSeed, Random } from './random.js';
import type { Bag } from './shapes.js';
import { replicated } from './sight.js';
import { SMALL_SNAPSHOTS, Squeeze } from './squeeze.js';
import { RECONNECT_MS, Weather } from './weather.js';
import { Bird, Buff, Cart, Crate, farm, Link, Purse, Scout, Tag, Tower, Unit } from './yard.js';

const HIDDEN_FIELDS = ['own', 'asked', 'told', 'near', 'ownNear'];

/** @returns The packets that the outsider and the insider got. */
function play(seed: number, secretSeed: number): { outsider: string[]; insider: string[] } {
  // Every other game has the outsider catch up and resume, which must give no more away.
  const isRough = seed % 2 === 1;
  // And half of each kind have budgets and snapshots in parts.
  const isSqueezed = seed % 4 >= 2;
  const director = new Director(seed, isRough ? RECONNECT_MS : 0, isSqueezed ? SMALL_SNAPSHOTS : {});
  const { random, net, watch, offLimits } = director;
  const { world } = net.server;
  const secrets = new Random(secretSeed);
  const weather = isRough ? new Weather(net, random) : undefined;
  const squeeze = isSqueezed ? new Squeeze(net, random) : undefined;
  const [insider, outsider] = [director.join({}), director.join(weather?.link() ?? {})];
  outsider.isOutsider = true;
  for (const { node } of replicated(world)) if (node!.owner === outsider.wishes.connection) node!.give(null);
  insider.wishes.connection.view.join('insiders');
  const packets = { outsider: [] as string[], insider: [] as string[] };
  net.onPacket(({ client, to, bytes }) => {
    if (to === 'client')
      packets[client === outsider.client ? 'outsider' : 'insider'].push(
        `tick ${world.tick}: ${Buffer.from(bytes).toString('hex')}`,
      );
  });
  for (const { client } of director.seats) watch.frames(client, () => {});

  const conceal = (entity: Entity): void => {
    offLimits.add(entity);
    if (entity.node!.entity !== entity) return;
    const way = random.int(0, 2);
    if (way === 0) outsider.wishes.connection.view.hide(entity);
    else if (way === 1) entity.node!.audiences = ['insiders'];
    else net.server.visibility(entity, (_, connection) => connection !== outsider.wishes.connection);
  };
  const concealAll = (make: () => unknown): void => {
    const known = new Set(replicated(world));
    make();
    // Children first, so that what hides a root is not undone by what is asked for a node below it.
    replicated(world)
      .filter((entity) => !known.has(entity))
      .sort((a, b) => b.id - a.id)
      .forEach(conceal);
  };
  for (const prefab of [Unit, Unit, Crate, Bird, Tower, Scout, Cart])
    concealAll(() => world.spawn(prefab as typeof Crate));
  if (random.chance(0.5)) concealAll(() => world.load(farm));

  for (const entity of [...offLimits].slice(0, 2)) insider.wishes.connection.view.show(entity);

  const keepSecret = (): void => {
    const [entity, hidden] = [secrets.pick(replicated(world)), secrets.pick([...offLimits])];
    const roll = secrets.next();
    if (roll < 0.3 && entity.has(Purse)) scribble(secrets, entity.get(Purse), secrets.pick(HIDDEN_FIELDS));
    else if (roll < 0.4 && entity.has(Buff)) scribble(secrets, entity.get(Buff), 'cost');
    else if (roll < 0.6) scribble(secrets, hidden.get(Tag) as Bag, secrets.pick(['count', 'heat', 'notes']));
    else if (roll < 0.63 && hidden.prefab === Unit) void (hidden.has(Buff) ? hidden.remove(Buff) : hidden.add(Buff));
    else if (roll < 0.68 && hidden.has(Link)) hidden.get(Link).to = entity;
    else
      hidden.get(Transform2D)!.position[secrets.pick(['x', 'y'] as const)] +=
        secrets.pick([0.1, 1, 20]) * secrets.between(-1, 1);
  };
  net.server.onTick(() => {
    secrets.several(0, 4, keepSecret);
    director.play(8);
    secrets.several(0, 4, keepSecret);
  });
  // Long enough for empty feeds to be disposed of.
  for (let tick = 0; tick < 90; tick++) {
    weather?.change([outsider.client]);
    squeeze?.change([insider.client, outsider.client]);
    watch.step();
  }
  return packets;
}

test.each(batches(10))(
  'a secret has no effect on the bytes of a client that may not see it (seeds %i to %i)',
  (first, last) => {
    eachSeed(first, last, (seed) => {
      const [one, other] = [play(seed, 1), play(seed, 2)];
      expect(one.outsider.find((packet, i) => packet !== other.outsider[i])).toBeUndefined();
      expect(one.outsider.length).toBe(other.outsider.length);
      expect(one.insider).not.toEqual(other.insider);
    });
  },
);
