/** Replicore through its public API: one `get` for each entity that moves, and plain assignment. */
import { Client, component, type Entity, prefab, protocol, type Protocol } from 'replicore';
import { Replicated, Server, t, Transform3D, type World } from 'replicore';
import type { Adapter, BenchClient, BenchServer, DecodedEntity, Info, Send } from '../adapter.js';
import type { Entity as Spawned } from '../adapter.js';
import { type Sink, WORLD } from '../workloads/types.js';

export const Stats = component('Stats', {
  health: t.int({ min: 0, max: 100 }),
  kind: t.int({ min: 0, max: 15 }),
  name: t.string(),
});
export const Pose = component('Pose', {
  position: t.vec3({ step: WORLD.step }),
  yaw: t.angle({ steps: WORLD.yawSteps }),
});
const Walker = prefab('Walker', { components: [Replicated, Pose, Stats] });
const Body = prefab('Body', { components: [Replicated, Transform3D, Stats] });

/** One way to store a place and a heading. */
export interface Style<E extends Entity<typeof Stats> = Entity<typeof Stats>> {
  spawn(world: World, entity: Spawned): E;
  /** Makes the function that moves the entity with an id. */
  mover(byId: readonly (E | undefined)[]): BenchServer['move'];
  decode(world: World): DecodedEntity[];
}

/** A position and an angle, which is what the workloads have and the other engines store. */
export const angle: Style<Entity<typeof Pose | typeof Stats>> = {
  spawn: (world, { x, y, z, yaw, health, kind, name }) =>
    world.spawn(Walker, { with: { Pose: { position: { x, y, z }, yaw }, Stats: { health, kind, name } } }),
  mover: (byId) => (id, x, y, z, yaw) => {
    const pose = byId[id]!.get(Pose);
    const { position } = pose;
    position.x = x;
    position.y = y;
    position.z = z;
    pose.yaw = yaw;
  },
  decode: (world) =>
    world.query(Pose, Stats).map((entity) => {
      const { position, yaw } = entity.read(Pose);
      return { ...position, yaw, ...entity.read(Stats) };
    }),
};

/** The built-in transform, which a grid needs. The game pays for making a quaternion, and the engine for undoing it. */
export const transform: Style<Entity<typeof Transform3D | typeof Stats>> = {
  spawn(world, { x, y, z, yaw, health, kind, name }) {
    const rotation = { y: Math.sin(yaw / 2), w: Math.cos(yaw / 2) };
    return world.spawn(Body, {
      with: { Transform3D: { position: { x, y, z }, rotation }, Stats: { health, kind, name } },
    });
  },
  mover: (byId) => (id, x, y, z, yaw) => {
    const { position, rotation } = byId[id]!.get(Transform3D);
    position.x = x;
    position.y = y;
    position.z = z;
    rotation.y = Math.sin(yaw / 2);
    rotation.w = Math.cos(yaw / 2);
  },
  decode: (world) =>
    world.query(Transform3D, Stats).map((entity) => {
      const { position, rotation } = entity.read(Transform3D);
      return { ...position, yaw: 2 * Math.atan2(rotation.y, rotation.w), ...entity.read(Stats) };
    }),
};

/** A grid needs the built-in transform. */
export const leanest = ({ radius }: Info): Style => (radius === Infinity ? angle : transform);

/** The game's entities, by the workload's ids. */
export type ById = (Entity<typeof Stats> | undefined)[];

/** One way for the game to write to its world. It keeps `byId` up to date. */
export type Writer = (world: World, style: Style, byId: ById) => Sink;

export const assign: Writer = (world, style, byId) => ({
  spawn(entity) {
    byId[entity.id] = style.spawn(world, entity);
  },
  despawn(id) {
    byId[id]!.despawn();
    byId[id] = undefined;
  },
  move: style.mover(byId),
  setHealth(id, health) {
    byId[id]!.get(Stats).health = health;
  },
});

const CELL_METRES = 32;
/** The benchmark's clients decode afterwards, so they answer no pings. A join is timed whole, as in the other engines. */
const limits = { silenceMs: Infinity, snapshotBytes: Infinity, snapshotEntities: Infinity };

export function protocolFor({ radius }: Info): Protocol {
  const space = { step: WORLD.step, angleSteps: WORLD.yawSteps, cell: radius === Infinity ? undefined : CELL_METRES };
  return protocol({ name: 'bench', prefabs: [Walker, Body], space });
}

function ignore(): void {}

function createServer(info: Info, style: Style, write: Writer): BenchServer {
  const game = protocolFor(info);
  const server = new Server(game, { limits });
  const byId: ById = new Array(info.capacity).fill(undefined);
  let greeting: Uint8Array;
  new Client(game, { send: (bytes) => (greeting = bytes), close: ignore });
  let send: Send = ignore;
  return {
    ...write(server.world, style, byId),
    connect({ follow, radius }) {
      const index = server.connections.length;
      server.accept({ send: (bytes) => send(index, bytes), close: ignore }).receive(greeting, server.world.nowMs);
      if (radius !== Infinity) server.connections[index].view.follow(byId[follow]!, { radius });
    },
    flush(to) {
      send = to;
      server.step(server.world.nowMs);
    },
  };
}

function createClient(info: Info, style: Style): BenchClient {
  const client = new Client(protocolFor(info), { send: ignore, close: ignore }, { limits });
  return {
    receive(bytes) {
      client.receive(bytes, client.world.nowMs);
      client.update(client.world.nowMs);
    },
    entities() {
      if (client.closeReason) throw client.closeReason;
      return style.decode(client.world);
    },
  };
}

export function createAdapter(styleFor: (info: Info) => Style, write = assign): Adapter {
  return {
    createServer: (info) => createServer(info, styleFor(info), write),
    createClient: (info) => createClient(info, styleFor(info)),
  };
}
