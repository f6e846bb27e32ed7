/** A game's own names may be any, even those that the production copy gives the engine's members. */
import { component, message, prefab, protocol, Replicated, t } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';

const SHORT = [...'ETNRIAOSC'].flatMap((first) => ['', ...'etnria0'].map((second) => first + second));
const NAMES = [...SHORT, 'table', 'store', 'isGhost', 'onWire'];
const each = <T>(make: (i: number) => T) => Object.fromEntries(NAMES.map((name, i) => [name, make(i)]));

test('fields, members and arguments keep their names and values', () => {
  const fields = each(() => t.int());
  const values = each((i) => i + 1);
  const Flat = component('Flat', fields);
  const Deep = component('Deep', { struct: t.struct(fields), json: t.json() });
  const Say = message('Say', fields, { to: 'client' });
  const Thing = prefab('Thing', { components: [Replicated, Flat, Deep] });
  const net = new TestNet(protocol({ name: 'names', prefabs: [Thing], messages: [Say] }));
  const client = net.join();
  const heard: unknown[] = [];
  client.handle(Say, (args) => heard.push(args));
  net.settle();
  const thing = net.server.world.spawn(Thing, { with: { Deep: { struct: values, json: values } } });
  Object.assign(thing.get(Flat), values);
  net.server.send(Say, values, net.connectionOf(client));
  net.settle();
  const proxy = client.world.single(Flat, Deep);
  expect([{ ...proxy.get(Flat) }, proxy.read(Deep), heard]).toEqual([
    values,
    { struct: values, json: values },
    [values],
  ]);
});
