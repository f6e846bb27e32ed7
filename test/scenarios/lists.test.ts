import { type Client, component, prefab, protocol, Replicated, t } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';

const Numbers = component('Numbers', { list: t.list(t.int()) });
const Holder = prefab('Holder', { components: [Replicated, Numbers] });
const Avatar = prefab('Avatar', { components: [Replicated, Numbers] });
const game = protocol({ name: 'lists', prefabs: [Holder, Avatar] });

function start(list: number[]) {
  const net = new TestNet(game);
  const errors: unknown[] = [];
  net.server.onError((error) => errors.push(error));
  const holder = net.server.world.spawn(Holder, { with: { Numbers: { list } } });
  const a = net.join();
  net.settle();
  const listOn = (client: Client, id = holder.id) => {
    expect([client.closeReason, ...errors]).toEqual([undefined]);
    return client.world.byId(id)?.read(Numbers)?.list;
  };
  return { net, a, list: holder.get(Numbers).list, listOn };
}

test.each([
  ['in one tick', 0],
  ['one a tick', 1],
])('S10: mixed list edits, %s', (_, ticksBetween) => {
  const { net, a, list, listOn } = start([10, 20, 30, 40]);
  for (const edit of [
    () => list.pop(),
    () => list.shift(),
    () => list.push(50),
    () => list.unshift(5),
    () => (list[2] = 35),
  ]) {
    edit();
    net.step(ticksBetween);
  }
  net.step();
  const b = net.join();
  net.step();
  for (const held of [list, listOn(a), listOn(b)]) expect(held).toEqual([5, 20, 35, 50]);
});

test('S11: an append is not delivered in both snapshot and update', () => {
  const { net, a, list: roster, listOn } = start([1]);
  const { world } = net.server;
  let avatarId = 0;
  world.onSpawn(Avatar, (avatar) => {
    roster.push(2);
    avatar.get(Numbers).list.push(7);
  });
  net.server.onJoin((owner) => (avatarId = world.spawn(Avatar, { owner }).id));
  const b = net.join();
  for (const ticks of [1, 10]) {
    net.step(ticks);
    for (const client of [a, b]) expect([listOn(client), listOn(client, avatarId)]).toEqual([[1, 2], [7]]);
  }
});
