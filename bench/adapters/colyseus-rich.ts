/**
 * Colyseus on the workload `rich`. Entities are flat, pooled, in the narrowest fields, and encoded once for all. Parents
 * and targets are 16-bit ids, which are resolved only when read; that needs a map, so there is no collection variant.
 * Inventories are in a map of their own behind a StateView, which leaves the short reference ids to the entities.
 *
 * Packets are laid out as a Colyseus room's are: a protocol byte and then a patch, or a protocol byte, a type and
 * MessagePack. Types are numbers and arguments are arrays, the shortest form. Messages follow their tick's patch, as
 * with `afterNextPatch`, so that the entities that they name have arrived.
 */
import { createPool, Decoder, Encoder, schema, StateView, t } from '@colyseus/schema';
import { Packr, RESERVE_START_SPACE, unpack } from 'msgpackr';
import type { Info, Send } from '../adapter.js';
import type { ReceivedCall, RichAdapter, RichClient, RichServer } from '../rich-adapter.js';
import { NONE } from '../workloads/rich-types.js';
import { fromWire, toCm, toSteps } from './units.js';

const ROOM_DATA = 13;
const ROOM_STATE = 14;
const ROOM_STATE_PATCH = 15;
const [ATTACK, HIT] = [0, 1];
/** The protocol byte, and a type below 128. */
const MESSAGE_HEAD_BYTES = 2;
const NO_LINK = 0xffff;

const Entity = schema(
  {
    x: t.uint32(),
    y: t.uint16(),
    z: t.uint32(),
    yaw: t.uint16(),
    health: t.uint8(),
    kind: t.uint8(),
    name: t.string(),
    parent: t.uint16(),
    target: t.uint16(),
  },
  'RichEntity',
);
const Stack = schema({ item: t.uint16(), count: t.uint8() }, 'Stack');
const Inventory = schema({ stacks: t.array(Stack) }, 'Inventory');
const State = schema({ entities: t.map(Entity), inventories: t.map(Inventory).view() }, 'RichState');

type Entity = InstanceType<typeof Entity>;
type Inventory = InstanceType<typeof Inventory>;

const keyOf = (id: number) => id.toString(36);
const toLink = (id: number) => (id === NONE ? NO_LINK : id);

function createServer({ capacity }: Info): RichServer {
  Encoder.BUFFER_SIZE = Math.max(16_384, 128 * capacity);
  const state = new State();
  const encoder = new Encoder(state);
  const packr = new Packr({ useRecords: false });
  const pool = createPool(Entity);
  const byId = new Array<Entity | null>(capacity).fill(null);
  const inventories = new Array<Inventory | null>(capacity).fill(null);
  const owners = new Int32Array(capacity);
  const removed: Entity[] = [];
  const views: StateView[] = [];
  const messages: { type: number; args: number[] }[] = [];
  let joined = 0;

  function move(id: number, x: number, y: number, z: number, yaw: number): void {
    const entity = byId[id]!;
    entity.x = toCm(x);
    entity.y = toCm(y);
    entity.z = toCm(z);
    entity.yaw = toSteps(yaw);
  }

  function inventoryOf(id: number): Inventory {
    if (!inventories[id]) state.inventories.set(keyOf(id), (inventories[id] = new Inventory()));
    return inventories[id];
  }

  function sendPatches(send: Send): void {
    const cursor = { offset: 1 };
    encoder.sharedBuffer[0] = ROOM_STATE_PATCH;
    encoder.encode(cursor);
    const sharedEnd = cursor.offset;
    for (let client = 0; client < joined; client++) {
      cursor.offset = sharedEnd;
      send(client, encoder.encodeView(views[client], sharedEnd, cursor));
    }
  }

  function sendSnapshots(send: Send): void {
    const buffer = new Uint8Array(Encoder.BUFFER_SIZE);
    buffer[0] = ROOM_STATE;
    const cursor = { offset: 1 };
    encoder.encodeAll(cursor, buffer);
    for (; joined < views.length; joined++) {
      send(joined, encoder.encodeAllView(views[joined], cursor.offset, { ...cursor }, buffer));
    }
  }

  function sendMessages(send: Send): void {
    for (const { type, args } of messages) {
      const bytes = packr.pack(args, RESERVE_START_SPACE | MESSAGE_HEAD_BYTES);
      bytes[0] = ROOM_DATA;
      bytes[1] = type;
      if (type === HIT) send(owners[args[0]], bytes);
      else for (let client = 0; client < joined; client++) send(client, bytes);
    }
    messages.length = 0;
  }

  return {
    move,
    spawn({ id, x, y, z, yaw, health, kind, name }) {
      const entity = (byId[id] = pool.acquire());
      move(id, x, y, z, yaw);
      entity.health = health;
      entity.kind = kind;
      entity.name = name;
      // A pooled instance keeps its last values.
      if (entity.target !== undefined) entity.target = NO_LINK;
      state.entities.set(keyOf(id), entity);
    },
    despawn(id) {
      state.entities.delete(keyOf(id));
      removed.push(byId[id]!);
      byId[id] = null;
    },
    setHealth(id, health) {
      byId[id]!.health = health;
    },
    setParent(id, parent) {
      byId[id]!.parent = toLink(parent);
    },
    setTarget(id, target) {
      byId[id]!.target = toLink(target);
    },
    addStack(id, item, count) {
      inventoryOf(id).stacks.push(new Stack({ item, count }));
    },
    removeStack(id, index) {
      inventoryOf(id).stacks.splice(index, 1);
    },
    setCount(id, index, count) {
      inventoryOf(id).stacks[index].count = count;
    },
    attack(id, target, style) {
      messages.push({ type: ATTACK, args: [id, target, style] });
    },
    hit(id, other, damage) {
      messages.push({ type: HIT, args: [id, other, damage] });
    },
    connect({ follow }) {
      const view = new StateView();
      view.add(inventoryOf(follow));
      owners[follow] = views.push(view) - 1;
    },
    flush(send) {
      if (joined > 0) sendPatches(send);
      encoder.discardChanges();
      sendMessages(send);
      if (joined < views.length) sendSnapshots(send);
      while (removed.length > 0) pool.release(removed.pop()!);
    },
  };
}

function createClient(): RichClient {
  const state = new State();
  const decoder = new Decoder(state);
  const calls: ReceivedCall[] = [];
  const nameOf = (id = NO_LINK) => state.entities.get(keyOf(id))?.name;
  return {
    calls,
    receive(bytes) {
      if (bytes[0] !== ROOM_DATA) return void decoder.decode(bytes, { offset: 1 });
      const [id, other, value] = unpack(bytes, { start: MESSAGE_HEAD_BYTES }) as number[];
      calls.push({ type: bytes[1] === HIT ? 'hit' : 'attack', on: nameOf(id), other: nameOf(other), value });
    },
    entities: () =>
      Array.from(state.entities.entries(), ([key, entity]) => ({
        ...fromWire(entity),
        parent: nameOf(entity.parent) ?? null,
        target: nameOf(entity.target) ?? null,
        inventory: Array.from(state.inventories?.get(key)?.stacks ?? []),
      })),
  };
}

export const rich: RichAdapter = {
  createServer,
  createClient,
  unsupported: ({ capacity }) => (capacity > NO_LINK ? 'too many entities for 16-bit ids' : undefined),
};
