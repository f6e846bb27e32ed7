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
import type { Sink } from '../workloads/types.js';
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
export type State = Schema & { entities: MapSchema<Entity> | CollectionSchema<Entity> };

export interface Connection {
  readonly viewer: Viewer;
  /** Null when all see all. */
  readonly view: StateView | null;
  readonly visible: number[];
}

/** The game's side of a server, whoever encodes its state. */
interface Game {
  readonly sink: Sink;
  /** Null when all see all. */
  readonly interest: Interest | null;
  /** Brings a view up to date. Call `interest.sort` first. */
  refresh(connection: Connection): void;
  /** Call after encoding. */
  release(): void;
}

type Container = 'map' | 'collection';

export function defineState(container: Container): (info: Info) => State {
  const field = () => (container === 'map' ? t.map(Entity) : t.collection(Entity));
  const Open = schema({ entities: field() }, 'Open');
  const Filtered = schema({ entities: field().view() }, 'Filtered');
  return ({ radius }) => (radius === Infinity ? new Open() : new Filtered()) as State;
}

export function createAdapter(container: Container): Adapter {
  const createState = defineState(container);
  return {
    createServer: (info) => createServer(createState(info), container, info),
    createClient: (info) => createClient(createState(info)),
  };
}

/** Call before an encoder is made. */
export function sizeBuffers({ capacity }: Info): void {
  Encoder.BUFFER_SIZE = Math.max(16_384, 48 * capacity);
}

export function createGame(state: State, container: Container, { capacity, radius }: Info): Game {
  const keyed = container === 'map';
  const interest = radius === Infinity ? null : new Interest(capacity);
  const pool = createPool(Entity);
  const byId = new Array<Entity | null>(capacity).fill(null);
  const removed: Entity[] = [];

  function move(id: number, x: number, y: number, z: number, yaw: number): void {
    const entity = byId[id]!;
    entity.x = toCm(x);
    entity.y = toCm(y);
    entity.z = toCm(z);
    entity.yaw = toSteps(yaw);
    interest?.place(id, x, z);
  }

  const sink: Sink = {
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
  };

  return {
    sink,
    interest,
    refresh({ viewer, view, visible }) {
      interest!.refresh(viewer, visible);
      for (const id of interest!.left) if (byId[id]) view!.remove(byId[id]);
      for (const id of interest!.entered) view!.add(byId[id]!);
    },
    release() {
      while (removed.length > 0) pool.release(removed.pop()!);
    },
  };
}

function createServer(state: State, container: Container, info: Info): BenchServer {
  sizeBuffers(info);
  const encoder = new Encoder(state);
  const { sink, interest, refresh, release } = createGame(state, container, info);
  const clients: Connection[] = [];
  let joined = 0;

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
    clients.forEach((connection, client) => {
      refresh(connection);
      cursor.offset = sharedEnd;
      send(client, encoder.encodeView(connection.view!, sharedEnd, cursor));
    });
    encoder.discardChanges();
  }

  return {
    ...sink,
    connect(viewer) {
      clients.push({ viewer, view: interest && new StateView(), visible: [] });
    },
    flush(send) {
      if (interest) flushViews(send, interest);
      else flushShared(send);
      release();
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
