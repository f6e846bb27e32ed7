/** Sends random values of every generated component and message to a client and through a save, and compares what arrives. */
import { prefab, protocol, Replicated } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect } from 'vitest';
import { Random } from '../properties/random.js';

/** Reads the engine's own types, so that nothing here depends on the compiler. */
function randomValue(type, random: Random, known, isKey = false) {
  const make = (inner, key = false) => randomValue(inner, random, known, key);
  const kind = /^\w+/.exec(type.signature)![0];
  switch (kind) {
    case 'bool':
    case 'button':
      return random.chance(0.5);
    case 'int':
      return random.pick([type.min, type.max, random.int(Math.max(type.min, -1e6), Math.min(type.max, 1e6))]);
    case 'fixed':
    case 'float':
      return random.pick([type.min, type.max, random.int(-(2 ** 31), 2 ** 31) / 65_536]);
    case 'string':
      return random.several(0, Math.min(8, Math.floor(type.max / 3)), () => random.pick([...'aZé運"'])).join('');
    case 'bytes':
      return Uint8Array.from(random.several(0, Math.min(type.max, 32), () => random.int(0, 255)));
    case 'json':
      return type.max === 2 ? {} : { any: [random.int(0, 99), 'json'] };
    case 'enum':
      return random.pick(type.members);
    case 'ref':
      return random.pick(isKey ? known.entities : [...known.entities, null]);
    case 'prefabRef':
      return random.pick(known.prefabs);
    case 'prototypeRef':
      return type.target ? type.target().defaults : random.pick(known.prototypes);
    case 'optional':
      return random.chance(0.25) ? null : make(type.inner);
    case 'union': {
      const index = random.int(0, type.tags.length - 1);
      return { type: type.tags[index], value: make(type.shapes[index][0].type) };
    }
    case 'keyed': {
      const keys = random.several(0, 3, () => make(type.key, true));
      return type.value ? new Map(keys.map((key) => [key, make(type.value)])) : new Set(keys);
    }
    case 'list':
    case 'array':
      return random.several(kind === 'array' ? type.max : 0, kind === 'array' ? type.max : 3, () => make(type.element));
    default:
      return valuesOf(type.members, random, known);
  }
}

function valuesOf(members, random: Random, known) {
  return Object.fromEntries(members.map(({ name, type }) => [name, randomValue(type, random, known)]));
}

/** Entities become their ids, which are the same in both worlds. */
function plain(value) {
  if (typeof value !== 'object' || value === null) return value;
  if (typeof value.despawn === 'function') return `entity ${value.id}`;
  if (value.assetKind) return `${value.assetKind} ${value.name}`;
  if (Symbol.iterator in value) return [...value].map(plain);
  return Object.entries(value).map(([key, member]) => [key, plain(member)]);
}

export function roundTrip({ components, singletons, messages }, seed: number) {
  const random = new Random(seed);
  const Marker = prefab('marker', { components: [Replicated] });
  const spawned = components.filter((each) => !singletons.includes(each));
  const prefabs = spawned.map((each) => prefab(each.name, { components: [Replicated, each] }));
  const game = protocol({ name: 'generated', prefabs: [Marker, ...prefabs], singletons, messages });
  const net = new TestNet(game, { seed, limits: { queuedBytes: 2 ** 26 } });
  const { world } = net.server;
  const early = net.join();
  const entities = [world.spawn(Marker), world.spawn(Marker)];
  const known = { entities, prefabs: [Marker, ...prefabs], prototypes: components.map((each) => each.defaults) };
  for (const each of prefabs) world.spawn(each);
  net.settle();
  for (let round = 0; round < 3; round++) {
    const values = components.map((each) => valuesOf(each.fields, random, known));
    components.forEach((each, i) => Object.assign(world.single(each).get(each), values[i]));
    const sent = messages.map((each) => valuesOf(each.args.members, random, known));
    const received: unknown[] = [];
    const stops = messages.map((each) => early.handle(each, (args) => void received.push(plain(args))));
    messages.forEach((each, i) => net.server.send(each, sent[i], net.connectionOf(early)));
    const late = net.join();
    net.settle();
    const restarted = new TestNet(game).server;
    restarted.world.restore(world.save());
    for (const client of [early, late, restarted]) {
      const arrived = components.map((each) => [each.name, plain(client.world.single(each).read(each))]);
      expect(arrived).toEqual(components.map((each, i) => [each.name, plain(values[i])]));
    }
    expect(received).toEqual(sent.map(plain));
    for (const stop of stops) stop();
  }
}
