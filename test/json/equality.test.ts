/** A JSON peer holds what a binary client holds, after every tick of random play. */
import { type Client, component, type Entity, prefab, protocol, Replicated, room, rpc, type Server } from 'replicore';
import { connect } from 'replicore/client';
import { expect, onTestFinished, test } from 'vitest';
import { JsonSession } from '../../src/json/session.js';
import { resolveLimits } from '../../src/limits.js';
import { PING, PONG } from '../../src/wire/packets.js';
import { hosted, until } from '../hosts/loopback.js';
import { Director } from '../properties/director.js';
import { batches, eachSeed, Random } from '../properties/random.js';
import { mapValues, randomShape, type Source } from '../properties/shapes.js';
import { Note, Tag } from '../properties/yard.js';
import { type Message, Model } from './model.js';
import { joinedPeer } from './peer.js';

/** The documented form of a value, by the type that the welcome gives it. */
function plain(value, type: Message): unknown {
  if (value === null) return null;
  if (type.type === 'optional') return plain(value, type.value);
  if (type.type === 'ref') return value.id;
  if (type.type === 'custom') return { bytes: value ? 'AQ==' : 'AA==', refs: [], value };
  if (type.type === 'bytes') return Buffer.from(value).toString('base64');
  if (type.type === 'map') return [...value].map(([key, one]) => [plain(key, type.key), plain(one, type.value)]);
  if (type.element) return [...value].map((one) => plain(one, type.element));
  if (type.type === 'union') return { type: value.type, value: plain(value.value, type.members[value.type]) };
  if (type.type === 'struct') return mapValues(type.members, (member, name) => plain(value[name], member as Message));
  return JSON.parse(JSON.stringify(value));
}

/** Keeps what a client holds, to be read through its public handles. */
function watch(client: Client): (definitions: Message) => Map<number, Message> {
  const held = new Set<Entity>();
  client.world.onSpawn((entity) => (held.add(entity), () => void held.delete(entity)));
  const idOf = (entity: Entity | null | undefined): number | null => entity?.key ?? null;
  return (definitions) => {
    const known = client.world.core.protocol.components.items.filter(({ name }) => name !== 'Replicated');
    const stateOf = (entity): Message => ({
      id: entity.id || idOf(entity),
      entry: entity.entry.path,
      prefab: entity.prefab?.name ?? null,
      name: entity.name,
      parent: idOf(entity.parent),
      node: idOf(entity.node?.entity),
      owner: entity.node?.owner?.id ?? null,
      components: Object.fromEntries(
        known
          .filter((one) => entity.has(one))
          .map((one) => [
            one.name,
            plain(entity.read(one), { type: 'struct', members: definitions.components[one.name].fields }),
          ]),
      ),
    });
    return new Map([...held].map((entity) => [idOf(entity)!, stateOf(entity)]));
  };
}

const sorted = (state: Map<number, Message>): Message[] => [...state.values()].sort((a, b) => a.id - b.id);

/** Two connections cannot be given the same view, so a session is fed the very packets that the client gets. */
function playObjects(seed: number): number {
  const director = new Director(seed, 0, seed % 3 === 0 ? { snapshotEntities: 4 } : {});
  const { net, random } = director;
  const { client } = director.join({});
  director.join();
  const [model, stateOf] = [new Model(), watch(client)];
  const heard: unknown[] = [];
  for (const def of [Tag.rpcs.shout, Tag.rpcs.whisper]) client.handle(def, (_, { serial }) => heard.push(serial));
  client.handle(Note, ({ serial }) => heard.push(serial));
  let definitions: Message;
  const session = new JsonSession(client.world.core.protocol, 0, {
    limits: resolveLimits(),
    now: () => net.nowMs,
    roundTripMs: () => 0,
    toPeer(text) {
      const message = JSON.parse(text);
      if (message.type === 'welcome') ({ definitions } = message);
      else if (message.type === 'tick') model.apply(message);
    },
    toServer() {},
    countCall() {},
    fail: (error) => expect.fail(error.message),
  });
  session.receive('{"type":"hello","version":1}');
  net.onPacket((packet) => {
    if (packet.client !== client || packet.to !== 'client' || [PING, PONG].includes(packet.bytes[0])) return;
    session.apply(packet.bytes.slice());
    session.flush();
  });
  let compared = 0;
  for (let tick = 0, stalled = 0; tick < 70; tick++) {
    if (tick > 15 && stalled <= 0 && random.chance(0.04)) stalled = random.int(2, 8);
    net.setLink(client, { full: stalled-- > 0 });
    director.play(5);
    net.step();
    if (client.world.tick !== model.tick || model.tick === 0) continue;
    expect(JSON.parse(JSON.stringify(sorted(model.entities)))).toEqual(sorted(stateOf(definitions!)));
    compared++;
  }
  net.setLink(client, { full: false });
  net.step(3);
  expect(model.calls.map(({ args }) => args.serial)).toEqual(heard);
  return compared;
}

test.each(batches(10))('hierarchies, owners, views, secrets and stalls (seeds %i to %i)', (first, last) => {
  eachSeed(first, last, (seed) => expect(playObjects(seed)).toBeGreaterThan(30));
});

async function playValues(seed: number): Promise<void> {
  const random = new Random(seed);
  const shapes = Object.fromEntries(random.several(12, 12, (i) => [`f${i}`, randomShape(random, 3)] as const));
  const fields = mapValues(shapes, (shape) => shape.field());
  const Stuff = component('Stuff', fields, { rpcs: { give: rpc(fields, { to: 'server', from: 'anyone' }) } });
  const Thing = prefab('Thing', { components: [Replicated, Stuff] });
  const game = protocol({ name: 'values', tickRate: 250, prefabs: [Thing] });
  let server!: Server;
  const host = await hosted(room(game, { permanent: true }, (made) => void (server = made)));
  const { world } = server;
  const [client, peer] = await Promise.all([connect(game, host.url), joinedPeer(host.url)]);
  onTestFinished(() => client.close());
  const { definitions } = peer.welcome;
  const stateOf = watch(client);
  const [binary, json] = [new Map<number, Message[]>(), new Map<number, Message[]>()];
  client.onUpdate(() => binary.set(client.world.tick, sorted(stateOf(definitions))));
  peer.onTick = ({ tick }) => json.set(tick, structuredClone(sorted(peer.model.entities)));

  const source: Source = { random, referent: () => (random.chance(0.8) && random.pick(world.query(Stuff))) || null };
  let left = 20;
  const stop = server.onTick(() => {
    if (--left === 0) stop();
    if (world.query(Stuff).length > 3) random.pick(world.query(Stuff)).despawn();
    if (world.query(Stuff).length === 0 || random.chance(0.3)) world.spawn(Thing);
    for (const name of Object.keys(shapes).filter(() => random.chance(0.4)))
      (random.pick(world.query(Stuff)).get(Stuff) as Message)[name] = shapes[name].make(source);
  });
  await until(() => left === 0);
  const lastTick = world.tick;
  await until(() => [...json.keys()].some((tick) => tick > lastTick && binary.has(tick)));
  for (const [tick, state] of json) if (binary.has(tick)) expect(state, `SEED=${seed}`).toEqual(binary.get(tick));

  // The same values go the other way, and must reach the server as a binary client's do.
  const given = new Map<number, unknown[]>([client.identity, peer.welcome.identity].map((id) => [id, []]));
  const type = { type: 'struct', members: definitions.components.Stuff.rpcs.give.args };
  server.handle(Stuff.rpcs.give, (_, args, from) => given.get(from!.id)!.push(plain(args, type)));
  const things = sorted(peer.model.entities);
  for (const { id, components } of things) {
    const entity = client.world.byId(id)!;
    entity.call(Stuff.rpcs.give, entity.read(Stuff) as never);
    expect(await peer.answer({ type: 'call', id, rpc: 'Stuff.give', args: components.Stuff })).toBeUndefined();
  }
  await until(() => [...given.values()].every(({ length }) => length === things.length));
  expect(given.get(peer.welcome.identity), `SEED=${seed}`).toEqual(given.get(client.identity));
  await host.close();
}

test.each(batches(6))('values of random types, both ways over sockets (seeds %i to %i)', async (first, last) => {
  for (let seed = first; seed <= last; seed++) await playValues(seed);
});
