/** What a world is made from again: checkpoints of hierarchies that have changed since, and saves. */
import { component, type Entity, prefab, protocol, Replicated, room, type Server, t, Transform2D } from 'replicore';
import { expect, test } from 'vitest';

import { expectError } from '../world/net.js';
import { avatarOf, halves, News, realOf, strip, xOf } from './game.js';
import { Sim, type SimOptions } from './sim.js';

const Tag = component('Tag', { name: t.string() }, { replicated: false });
const Note = component('Note', {}, { replicated: false });
const Box = prefab('Box', { components: [Replicated, Transform2D, Tag] });
const Thought = prefab('Thought', { components: [Tag] });
const game = protocol({ name: 'boxes', tickRate: 30, space: { cell: 10 }, prefabs: [Box] });

const box = ({ world }: Server, name: string, x: number, parent?: Entity) =>
  world.spawn(Box, { parent, with: { Transform2D: { position: { x } }, Tag: { name } } });
const thought = ({ world }: Server, name: string, parent: Entity) =>
  world.spawn(Thought, { parent, with: { Tag: { name } } });
const listOf = ({ world }: Server): string[] =>
  world
    .query(Tag)
    .map((one) => `${one.get(Tag).name} ${one.parent?.get(Tag)!.name ?? xOf(one as never)}`)
    .sort();

function start(options: SimOptions = {}) {
  const setup = (server: Server): void => void [box(server, 'left', -5), box(server, 'right', 5)];
  const sim = new Sim(room(game, {}, setup), { place: halves, checkpointMs: 1000, ...options });
  const [a, b] = sim.start('a', 'b');
  sim.run(1500);
  /** Ends just after b has stored a checkpoint. */
  const checkpoint = (): void => {
    const { recovery } = b.member['parts'];
    const { tick } = b.server.world;
    sim.until(() => recovery.savedTick > tick + 3);
  };
  const crash = (): string[] => {
    sim.kill(b);
    sim.until(() => a.member.stats.takeovers > 0);
    return listOf(a.server).filter((line) => !/^(left|right) /.test(line));
  };
  return { sim, a, b, checkpoint, crash };
}

test('a hierarchy that was split since the checkpoint comes back once, with its parts where they were', () => {
  const { sim, b, checkpoint, crash } = start({ prefabs: [Thought] });
  const [cart, boat] = [box(b.server, 'cart', 6), box(b.server, 'boat', 7)];
  const [load, sailor] = [box(b.server, 'load', 2, cart), box(b.server, 'sailor', 1, boat)];
  const ended = thought(b.server, 'ended', cart);
  thought(b.server, 'idea', load);
  checkpoint();
  load.setParent(null, { keepWorld: true });
  sailor.setParent(null);
  ended.despawn();
  for (const one of [cart, sailor]) one.get(Transform2D).position.x = -6;
  sim.run(200);
  expect(crash()).toEqual(['boat 7', 'cart -6', 'idea load', 'load 8', 'sailor -6']);
});

test('hierarchies that were joined since the checkpoint come back once, and one that ended elsewhere does not', () => {
  const { sim, a, b, checkpoint, crash } = start();
  const [cart, load, doomed] = [box(b.server, 'cart', 6), box(b.server, 'load', 7), box(b.server, 'doomed', 8)];
  checkpoint();
  load.setParent(cart);
  for (const one of [cart, doomed]) one.get(Transform2D).position.x = -6;
  sim.run(200);
  a.server.world.byId(doomed.id)!.despawn();
  expect(crash()).toEqual(['cart -6', 'load cart']);
});

test('an heir restores all that it can of what it has no definitions for, and says what it lacks', () => {
  const { sim, b, checkpoint, crash } = start();
  const far = box(b.server, 'far', 500);
  far.add(Note);
  thought(b.server, 'idea', far);
  checkpoint();
  expect(crash()).toEqual(['far 500']);
  expect(sim.errors.splice(0).map(({ message }) => message)).toEqual([
    "This server does not know Thought. List it in the cluster's prefabs.",
    "This server does not know Note. List it in the cluster's components.",
  ]);
});

test('the last server of a world saves all of it for the setup of the next, and no other saves a part', () => {
  const { sim, a, b } = start();
  const far = box(b.server, 'far', 500);
  sim.run(500);
  expectError(() => a.server.world.save(), 'BAD_ARGUMENT', 'Drain all but one');
  b.member.drain();
  sim.until(() => !sim.nodes.includes(b) && a.member.stats.servers === 1);
  expectError(() => b.server.world.save(), 'BAD_ARGUMENT', 'Drain all but one');
  const save = a.server.world.save();
  expectError(() => a.server.world.restore(save), 'BAD_ARGUMENT', 'setup');
  a.member.drain();
  sim.until(() => sim.nodes.length === 0);
  expect(a.server.world.save().length).toBeGreaterThan(save.length - 8);

  const next = new Sim(
    room(game, {}, ({ world }) => void world.restore(save)),
    { place: halves },
  );
  const nodes = next.start('a', 'b');
  next.run(1500);
  expect(nodes.map(({ server }) => listOf(server))).toEqual([['left -5'], ['far 500', 'right 5']]);
  expect(xOf(realOf(next, far))).toBe(500);
  expect(box(nodes[0].server, 'new', 0).id).toBeGreaterThan(far.id);
});

test('a server drains though it has written to a player whose server died before it came', () => {
  const { sim } = strip({ place: (container) => (container === 'world' ? 'a' : 'c') });
  const [a, b] = sim.start('a', 'b');
  const client = sim.join(b);
  sim.run(3000);
  const avatar = avatarOf(client);
  sim.kill(b);
  client.close();
  sim.until(() => a.member.stats.takeovers > 0);
  sim.run(500);
  const [c] = sim.start('c');
  sim.until(() => c.server.world.byId(avatar.id)?.node!.role === 'authority');
  c.server.send(News, { n: 1 }, c.server.world.byId(avatar.id)!.node!.owner!);
  c.member.drain();
  sim.until(() => c.member.state === 'left');
  expect(a.server.world.query()).toContain(realOf(sim, avatar));
});
