/**
 * bitecs column serializers over integer columns. The library has no packets or interest, so
 * this file adds them. Ids are used as they are on both sides, with no ECS world and no id
 * map, which is cheaper than the library's observer and snapshot serializers.
 */
import { createSoADeserializer, createSoASerializer, str } from 'bitecs/serialization';
import type { Adapter, BenchClient, BenchServer, Info, Send, Viewer } from '../adapter.js';
import { Interest } from './interest.js';
import { fromWire, toCm, toSteps } from './units.js';

type Writer = ReturnType<typeof createSoASerializer>;

interface Connection {
  readonly viewer: Viewer;
  readonly visible: number[];
  readonly writePoses: Writer;
}

function createColumns(capacity: number) {
  const pose = {
    x: new Uint32Array(capacity),
    y: new Uint16Array(capacity),
    z: new Uint32Array(capacity),
    yaw: new Uint16Array(capacity),
  };
  const vitals = { health: new Uint8Array(capacity) };
  const whole = { ...pose, ...vitals, kind: new Uint8Array(capacity), name: str(new Array(capacity).fill('')) };
  return { pose, vitals, whole };
}

/** A packet is the lengths of three sections, then: removed ids, whole entities, poses, health. */
function pack(sections: ArrayBuffer[]): Uint8Array {
  const packet = Buffer.allocUnsafe(sections.reduce((sum, section) => sum + section.byteLength, 12));
  let at = 12;
  sections.forEach((section, i) => {
    if (i < 3) packet.writeUInt32LE(section.byteLength, 4 * i);
    if (section.byteLength > 0) packet.set(new Uint8Array(section), at);
    at += section.byteLength;
  });
  return packet;
}

const NOTHING = new ArrayBuffer(0);

/** With `diff` the library finds the changed poses; without it the game lists what it moved. */
export function createAdapter(diff: boolean): Adapter {
  return { createServer: (info) => createServer(diff, info), createClient: (info) => createClient(diff, info) };
}

function createServer(diff: boolean, { capacity, radius }: Info): BenchServer {
  const { pose, vitals, whole } = createColumns(capacity);
  const buffer = new ArrayBuffer(40 * capacity);
  const writeWhole = createSoASerializer([whole], { buffer });
  const writeVitals = createSoASerializer([vitals], { buffer });
  const createPoseWriter = () => createSoASerializer([pose], { buffer, diff });
  const sharedPoseWriter = createPoseWriter();
  const interest = radius === Infinity ? null : new Interest(capacity);
  const [movedAt, hurtAt, slots] = [0, 0, 0].map(() => new Int32Array(capacity));
  const live: number[] = [];
  const clients: Connection[] = [];
  let [spawned, despawned, moved, hurt]: number[][] = [[], [], [], []];
  let tick = 1;
  let joined = 0;

  function encode(writePoses: Writer, left: number[], entered: number[], poseIds: number[], hurtIds: number[]) {
    // In diff mode, the discarded call brings the shadow copy up to date for newcomers.
    if (diff && entered.length > 0) writePoses(entered);
    return pack([
      left.length > 0 ? new Uint32Array(left).buffer : NOTHING,
      entered.length > 0 ? writeWhole(entered) : NOTHING,
      writePoses(poseIds),
      hurtIds.length > 0 ? writeVitals(hurtIds) : NOTHING,
    ]);
  }

  function place(id: number, x: number, y: number, z: number, yaw: number): void {
    pose.x[id] = toCm(x);
    pose.y[id] = toCm(y);
    pose.z[id] = toCm(z);
    pose.yaw[id] = toSteps(yaw);
    interest?.place(id, x, z);
  }

  function flushShared(send: Send): void {
    if (joined > 0) {
      const patch = encode(sharedPoseWriter, despawned, spawned, diff ? live : moved, hurt);
      for (let client = 0; client < joined; client++) send(client, patch);
    }
    if (joined === clients.length) return;
    const snapshot = encode(sharedPoseWriter, [], live, [], []);
    while (joined < clients.length) send(joined++, snapshot);
  }

  function flushViews(send: Send, interest: Interest): void {
    interest.sort();
    clients.forEach(({ viewer, visible, writePoses }, client) => {
      interest.refresh(viewer, visible);
      const poseIds = diff ? visible : [];
      const hurtIds: number[] = [];
      for (let i = 0, kept = visible.length - interest.entered.length; i < kept; i++) {
        if (!diff && movedAt[visible[i]] === tick) poseIds.push(visible[i]);
        if (hurtAt[visible[i]] === tick) hurtIds.push(visible[i]);
      }
      send(client, encode(writePoses, interest.left, interest.entered, poseIds, hurtIds));
    });
  }

  return {
    spawn({ id, x, y, z, yaw, health, kind, name }) {
      place(id, x, y, z, yaw);
      whole.health[id] = health;
      whole.kind[id] = kind;
      whole.name[id] = name;
      slots[id] = live.push(id) - 1;
      spawned.push(id);
    },
    despawn(id) {
      const last = live.pop()!;
      if (last !== id) live[(slots[last] = slots[id])] = last;
      despawned.push(id);
      interest?.remove(id);
    },
    move(id, x, y, z, yaw) {
      place(id, x, y, z, yaw);
      movedAt[id] = tick;
      moved.push(id);
    },
    setHealth(id, health) {
      vitals.health[id] = health;
      hurtAt[id] = tick;
      hurt.push(id);
    },
    connect(viewer) {
      clients.push({ viewer, visible: [], writePoses: diff && interest ? createPoseWriter() : sharedPoseWriter });
    },
    flush(send) {
      if (interest) flushViews(send, interest);
      else flushShared(send);
      [spawned, despawned, moved, hurt] = [[], [], [], []];
      tick++;
    },
  };
}

function createClient(diff: boolean, { capacity }: Info): BenchClient {
  const { pose, vitals, whole } = createColumns(capacity);
  const readers: ((section: ArrayBuffer) => void)[] = [
    (section) =>
      new Uint32Array(section).forEach((id) => {
        whole.name[id] = '';
      }),
    createSoADeserializer([whole]),
    createSoADeserializer([pose], { diff }),
    createSoADeserializer([vitals]),
  ];
  return {
    receive({ buffer, byteOffset, byteLength }) {
      const header = new DataView(buffer, byteOffset);
      let at = byteOffset + 12;
      readers.forEach((read, i) => {
        const end = i < 3 ? at + header.getUint32(4 * i, true) : byteOffset + byteLength;
        if (end > at) read(buffer.slice(at, end) as ArrayBuffer);
        at = end;
      });
    },
    entities: () => {
      const { x, y, z, yaw, health, kind } = whole;
      return whole.name.flatMap((name, id) =>
        name ? fromWire({ x: x[id], y: y[id], z: z[id], yaw: yaw[id], health: health[id], kind: kind[id], name }) : [],
      );
    },
  };
}
