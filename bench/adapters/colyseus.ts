/**
 * @colyseus/schema with the narrowest integer fields that hold the precision (t.quantized has
 * the same widths), flat entities, pooled instances, and one shared encoding when all see all.
 */
import {
  type CollectionSchema,
  createPool,
  Decoder,
  Encoder,
  type MapSchema,
  type Schema,
  schema,
  StateView,
  t,
} from '@colyseus/schema';
import type { Adapter, BenchClient, BenchServer, Info, Send, Viewer } from '../adapter.js';
import { Interest } from './interest.js';
import { fromWire, toCm, toSteps } from './units.js';

const Entity = schema(
  {
    x: t.uint32(),
    y: t.uint16(),
    z: t.uint32(),
    yaw: t.uint16(),
    health: t.uint8(),
    kind: t.uint8(),
    name: t.string(),
  },
  'Entity',
);

type Entity = InstanceType<typeof Entity>;
type State = Schema & { entities: MapSchema<Entity> | CollectionSchema<Entity> };

interface Connection {
  readonly viewer: Viewer;
  /** Null when all see all. */
  readonly view: StateView | null;
  readonly visible: number[];
}

export function createAdapter(container: 'map' | 'collection'): Adapter {
  const field = () => (container === 'map' ? t.map(Entity) : t.collection(Entity));
  const Open = schema({ entities: field() }, 'Open');
  const Filtered = schema({ entities: field().view() }, 'Filtered');
  const createState = ({ radius }: Info) => (radius === Infinity ? new Open() : new Filtered()) as State;
  return {
    createServer: (info) => createServer(createState(info), container === 'map', info),
    createClient: (info) => createClient(createState(info)),
  };
}

function createServer(state: State, keyed: boolean, { capacity, radius }: Info): BenchServer {
  Encoder.BUFFER_SIZE = Math.max(16_384, 48 * capacity);
  const encoder = new Encoder(state);
  const interest = radius === Infinity ? null : new Interest(capacity);
  const pool = createPool(Entity);
  const byId = new Array<Entity | null>(capacity).fill(null);
  const removed: Entity[] = [];
  const clients: Connection[] = [];
  let joined = 0;

  function move(id: number, x: number, y: number, z: number, yaw: number): void {
    const entity = byId[id]!;
    entity.x = toCm(x);
    entity.y = toCm(y);
    entity.z = toCm(z);
    entity.yaw = toSteps(yaw);
    interest?.place(id, x, z);
  }

  function flushShared(send: Send): void {
    if (joined > 0) {
      const patch = encoder.encode();
      for (let client = 0; client < joined; client++) send(client, patch);
    }
    encoder.discardChanges();
    if (joined === clients.length) return;
    const snapshot = encoder.encodeAll();
    while (joined < clients.length) send(joined++, snapshot);
  }

  function flushViews(send: Send, interest: Interest): void {
    interest.sort();
    const cursor = { offset: 0 };
    encoder.encode(cursor);
    const sharedEnd = cursor.offset;
    clients.forEach(({ viewer, view, visible }, client) => {
      interest.refresh(viewer, visible);
      for (const id of interest.left) if (byId[id]) view!.remove(byId[id]);
      for (const id of interest.entered) view!.add(byId[id]!);
      cursor.offset = sharedEnd;
      send(client, encoder.encodeView(view!, sharedEnd, cursor));
    });
    encoder.discardChanges();
  }

  return {
    move,
    spawn({ id, x, y, z, yaw, health, kind, name }) {
      const entity = (byId[id] = pool.acquire());
      move(id, x, y, z, yaw);
      entity.health = health;
      entity.kind = kind;
      entity.name = name;
      if (keyed) (state.entities as MapSchema<Entity>).set(id.toString(36), entity);
      else (state.entities as CollectionSchema<Entity>).add(entity);
    },
    despawn(id) {
      const entity = byId[id]!;
      if (keyed) (state.entities as MapSchema<Entity>).delete(id.toString(36));
      else (state.entities as CollectionSchema<Entity>).delete(entity);
      removed.push(entity);
      byId[id] = null;
      interest?.remove(id);
    },
    setHealth(id, health) {
      byId[id]!.health = health;
    },
    connect(viewer) {
      clients.push({ viewer, view: interest && new StateView(), visible: [] });
    },
    flush(send) {
      if (interest) flushViews(send, interest);
      else flushShared(send);
      while (removed.length > 0) pool.release(removed.pop()!);
    },
  };
}

function createClient(state: State): BenchClient {
  const decoder = new Decoder(state);
  return {
    receive(bytes) {
      decoder.decode(bytes);
    },
    entities: () => Array.from(decoder.state.entities.values(), fromWire),
  };
}
