/** Replicore on the workload `rich`, through its public API and plain assignment. */
import { Client, component, type Entity, prefab, protocol, Replicated, rpc, Server, t, Transform3D } from 'replicore';
import type { Info, Send } from '../adapter.js';
import type { ReceivedCall, RichAdapter, RichClient, RichServer } from '../rich-adapter.js';
import { NONE } from '../workloads/rich-types.js';
import { WORLD } from '../workloads/types.js';

const upTo = (max: number) => t.int({ min: 0, max });

const Stats = component('Stats', { health: upTo(100), kind: upTo(15), name: t.string() });
const Fighter = component(
  'Fighter',
  { target: t.ref() },
  {
    rpcs: {
      attack: rpc({ target: t.ref(), style: upTo(15) }, { to: 'broadcast' }),
      hit: rpc({ other: t.ref(), damage: upTo(100) }, { to: 'owner' }),
    },
  },
);
const Inventory = component('Inventory', {
  stacks: t.list(t.struct({ item: upTo(999), count: upTo(255) }), { condition: 'ownerOnly' }),
});

// Parts are spawned and attached one by one, as for Colyseus, although a prefab could hold them as children.
const part = prefab('Part', { components: [Replicated, Transform3D, Stats] });
const actor = prefab('Actor', { extends: part, components: [Fighter] });
const player = prefab('Player', { extends: actor, components: [Inventory] });
const PREFABS = { part, actor, player };
const game = protocol({
  name: 'rich',
  prefabs: [part, actor, player],
  space: { step: WORLD.step, angleSteps: WORLD.yawSteps },
});

/** The benchmark's clients decode afterwards, so they answer no pings. A join is timed whole, as in the other engines. */
const limits = { silenceMs: Infinity, snapshotBytes: Infinity, snapshotEntities: Infinity };

function ignore(): void {}

const nameOf = (entity: Entity | null | undefined) => entity?.get(Stats)?.name;

function createServer({ capacity }: Info): RichServer {
  const server = new Server(game, { limits });
  const byId = new Array<Entity<typeof Transform3D | typeof Stats> | undefined>(capacity).fill(undefined);
  const entityOrNull = (id: number) => (id === NONE ? null : byId[id]!);
  const stacksOf = (id: number) => byId[id]!.get(Inventory)!.stacks;
  let greeting: Uint8Array;
  new Client(game, { send: (bytes) => (greeting = bytes), close: ignore });
  let send: Send = ignore;

  return {
    spawn({ id, x, y, z, yaw, health, kind, name, role }) {
      const rotation = { y: Math.sin(yaw / 2), w: Math.cos(yaw / 2) };
      byId[id] = server.world.spawn(PREFABS[role] as typeof part, {
        with: { Transform3D: { position: { x, y, z }, rotation }, Stats: { health, kind, name } },
      });
    },
    despawn(id) {
      byId[id]!.despawn();
      byId[id] = undefined;
    },
    move(id, x, y, z, yaw) {
      const { position, rotation } = byId[id]!.get(Transform3D);
      position.x = x;
      position.y = y;
      position.z = z;
      rotation.y = Math.sin(yaw / 2);
      rotation.w = Math.cos(yaw / 2);
    },
    setHealth(id, health) {
      byId[id]!.get(Stats).health = health;
    },
    setParent(id, parent) {
      byId[id]!.setParent(entityOrNull(parent));
    },
    setTarget(id, target) {
      byId[id]!.get(Fighter)!.target = entityOrNull(target);
    },
    addStack(id, item, count) {
      stacksOf(id).push({ item, count });
    },
    removeStack(id, index) {
      stacksOf(id).splice(index, 1);
    },
    setCount(id, index, count) {
      stacksOf(id)[index].count = count;
    },
    attack(id, target, style) {
      byId[id]!.call(Fighter.rpcs.attack, { target: byId[target]!, style });
    },
    hit(id, other, damage) {
      byId[id]!.call(Fighter.rpcs.hit, { other: byId[other]!, damage });
    },
    connect({ follow }) {
      const index = server.connections.length;
      server.accept({ send: (bytes) => send(index, bytes), close: ignore }).receive(greeting, server.world.nowMs);
      byId[follow]!.node!.give(server.connections[index]);
    },
    flush(to) {
      send = to;
      server.step(server.world.nowMs);
    },
  };
}

function createClient(): RichClient {
  const client = new Client(game, { send: ignore, close: ignore }, { limits });
  const calls: ReceivedCall[] = [];
  client.handle(Fighter.rpcs.attack, (entity, { target, style }) => {
    calls.push({ type: 'attack', on: nameOf(entity), other: nameOf(target), value: style });
  });
  client.handle(Fighter.rpcs.hit, (entity, { other, damage }) => {
    calls.push({ type: 'hit', on: nameOf(entity), other: nameOf(other), value: damage });
  });
  return {
    calls,
    receive(bytes) {
      client.receive(bytes, client.world.nowMs);
      client.update(client.world.nowMs);
    },
    entities() {
      if (client.closeReason) throw client.closeReason;
      return client.world.query(Transform3D, Stats).map((entity) => {
        const { position, rotation } = entity.read(Transform3D);
        return {
          ...position,
          yaw: 2 * Math.atan2(rotation.y, rotation.w),
          ...entity.read(Stats),
          parent: nameOf(entity.parent) ?? null,
          target: nameOf(entity.get(Fighter)?.target) ?? null,
          inventory: entity.read(Inventory)?.stacks ?? [],
        };
      });
    },
  };
}

export const rich: RichAdapter = { createServer, createClient };
