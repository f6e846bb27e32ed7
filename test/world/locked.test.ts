import { component, prefab, protocol, Replicated, t } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';

test('a save hook cannot write a field, even one that was already written in that tick', () => {
  const Counter = component('Counter', { count: t.int() });
  const Saver = component('Saver', {}, { save: () => void (counter.get(Counter).count = 77), load() {} });
  const Tally = prefab('Tally', { components: [Replicated, Counter] });
  const Chest = prefab('Chest', { components: [Replicated, Saver] });
  const net = new TestNet(protocol({ name: 'locked', prefabs: [Tally, Chest] }));
  const causes = [];
  net.server.onError((error) => causes.push(error.cause.code));
  const client = net.join();
  const counter = net.server.world.spawn(Tally);
  net.settle();

  counter.get(Counter).count = 1;
  net.server.world.spawn(Chest);
  net.settle();
  expect(causes).toEqual(['READ_ONLY']);
  expect(counter.get(Counter).count).toBe(1);
  expect(client.world.byId(counter.id).get(Counter).count).toBe(1);

  counter.get(Counter).count = 2;
  net.settle();
  expect(client.world.byId(counter.id).get(Counter).count).toBe(2);
});
