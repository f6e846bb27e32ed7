import { World } from 'replicore';
import { TestNet } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { Bag, Burning, Cart, game, Health, Hero, Score, stateOf, Sword, town } from './game.js';

describe('a world restored while it runs', () => {
  test('goes back to its own save with the same ids, handles and owners', () => {
    const net = new TestNet(game);
    const { world } = net.server;
    const client = net.join();
    const hero = world.spawn(Hero, { owner: net.connectionOf(client), with: { Health: { secret: 'a' } } });
    const [sword, body] = [world.spawn(Sword), {}];
    net.settle();
    const [save, state, proxy] = [world.save(), stateOf(world), client.world.byId(hero.id)!];
    Object.assign(hero.get(Health), { hp: 1, secret: 'b' });
    hero.add(Burning);
    hero.node!.give(null);
    sword.despawn();
    const later = world.spawn(Cart);
    net.settle();
    const events: unknown[] = [];
    world.onOwnerChange((entity, owner) => events.push([entity.name, owner?.id]));
    world.onDespawn((entity) => events.push(entity.name));
    world.restore(save);
    expect(stateOf(world)).toEqual(state);
    expect(events).toEqual(['Cart', ['Hero', client.identity], ['sword', client.identity]]);
    hero.get(Health).body = body;
    world.restore(save);
    expect(hero.get(Health).body).toBe(body);
    net.settle();
    expect([proxy.read(Health), proxy.has(Burning), proxy.node!.isOwner]).toMatchObject([
      { hp: 100, secret: 'a' },
      false,
      true,
    ]);
    expect([sword.alive, client.world.byId(sword.id)?.name, client.world.byId(later.id)]).toEqual([
      false,
      'Sword',
      undefined,
    ]);
    expect(world.spawn(Sword).id).toBeGreaterThan(later.id);
  });

  test("gives fresh ids to another world's entities where it has used theirs, and the server their nodes", () => {
    const [old, net] = [new TestNet(game), new TestNet(game)];
    const saved = old.server.world.spawn(Hero, {
      owner: old.connectionOf(old.join()),
      with: { Health: { secret: 'theirs' } },
    });
    saved.get(Bag).held = saved.child('sword')!;
    const { world } = net.server;
    const client = net.join();
    const mine = world.spawn(Hero, { owner: net.connectionOf(client) });
    net.settle();
    expect(mine.id).toBe(saved.id);
    world.restore(old.server.world.save());
    net.settle();
    const hero = client.world.single(Bag);
    expect([mine.alive, world.byId(mine.id), hero.node!.owner, hero.get(Health)!.secret]).toEqual([
      false,
      undefined,
      null,
      '',
    ]);
    expect(hero.get(Bag).held).toBe(hero.child('sword'));
  });

  test('keeps its clock, and gives each deadline the time that it had left', () => {
    const net = new TestNet(game);
    const { world } = net.server;
    const [set, unset] = [world.spawn(Sword), world.spawn(Sword)];
    net.step(30);
    set.get(Health).shieldUntil = world.nowMs + 500;
    const save = world.save();
    net.step(60);
    world.restore(save);
    expect([world.tick, set.get(Health).shieldUntil - world.nowMs, unset.get(Health).shieldUntil]).toEqual([
      90, 500, 0,
    ]);
  });

  test('is not changed by what the callbacks of its despawns do', () => {
    const world = new World(game);
    const [save, state] = [world.save(), stateOf(world)];
    world.spawn(Hero);
    world.onDespawn(Hero, () => {
      world.spawn(Cart);
      world.single(Score).get(Score).points++;
    });
    world.restore(save);
    expect(stateOf(world)).toEqual(state);
  });

  test('keeps only the scenery of a map that the save lacks, as its clients do', () => {
    const net = new TestNet(game);
    const { world } = net.server;
    const [client, save] = [net.join(), world.save()];
    world.load(town);
    net.settle();
    world.restore(save);
    const late = net.join();
    net.settle();
    for (const each of [world, client.world, late.world]) {
      expect(
        each
          .query()
          .map(({ name }) => name)
          .sort(),
      ).toEqual(['Score (singleton)', 'rock']);
    }
  });
});
