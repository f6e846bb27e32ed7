/** Replicore through its public API: one `get` for each entity that moves, and plain assignment. */
import {
  Client,
  component,
  type Entity,
  prefab,
  protocol,
  type Protocol,
  Replicated,
  Server,
  t,
  Transform3D,
} from 'replicore';
import type { BenchClient, BenchServer, Info, Send } from '../adapter.js';
import { WORLD } from '../workloads/types.js';

export { rich } from '../adapters/replicore-rich.js';

const Stats = component('Stats', {
  health: t.int({ min: 0, max: 100 }),
  kind: t.int({ min: 0, max: 15 }),
  name: t.string(),
});
const Creature = prefab('Creature', { components: [Replicated, Transform3D, Stats] });

const CELL_METRES = 32;
/** The benchmark's clients decode afterwards, so they answer no pings. */
const limits = { silenceMs: Infinity };

function protocolFor({ radius }: Info): Protocol {
  const cell = radius === Infinity ? undefined : CELL_METRES;
  return protocol({
    name: 'bench',
    prefabs: [Creature],
    space: { step: WORLD.step, angleSteps: WORLD.yawSteps, cell },
  });
}

function ignore(): void {}

export function createServer(info: Info): BenchServer {
  const game = protocolFor(info);
  const server = new Server(game, { limits });
  const byId = new Array<Entity<typeof Transform3D | typeof Stats> | undefined>(info.capacity).fill(undefined);
  let greeting: Uint8Array;
  new Client(game, { send: (bytes) => (greeting = bytes), close: ignore });
  let send: Send = ignore;

  return {
    spawn({ id, x, y, z, yaw, health, kind, name }) {
      const rotation = { y: Math.sin(yaw / 2), w: Math.cos(yaw / 2) };
      byId[id] = server.world.spawn(Creature, {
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

export function createClient(info: Info): BenchClient {
  const client = new Client(protocolFor(info), { send: ignore, close: ignore }, { limits });
  return {
    receive(bytes) {
      client.receive(bytes, client.world.nowMs);
      client.update(client.world.nowMs);
    },
    entities() {
      if (client.closeReason) throw client.closeReason;
      return client.world.query(Transform3D, Stats).map((entity) => {
        const { position, rotation } = entity.read(Transform3D);
        return { ...position, yaw: 2 * Math.atan2(rotation.y, rotation.w), ...entity.read(Stats) };
      });
    },
  };
}
