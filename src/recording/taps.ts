/** The three things that can be recorded. Each passes its frames to a writer, and adds a key frame when one is due. */
import type { Applier } from '../client/applier.js';
import type { Stop } from '../schema/handles.js';
import type { ConnectionImpl } from '../server/connection.js';
import type { Workings } from '../server/workings.js';
import { COUNTER_BITS } from '../link/serials.js';
import { LOOSE, packet } from '../wire/packets.js';
import { isFrame } from './format.js';
import { type Holdings, writeKey } from './key-writer.js';
import type { Writer } from './writer.js';

/** Runs a tap's work. A fault in it ends the recording, and never the game. */
export type Guard = (work: () => void) => void;

/** No connection ever has this id, so a spectator owns nothing. */
export const SPECTATOR_ID = Number.MAX_SAFE_INTEGER;

const clientTaps = /* @__PURE__ */ new WeakMap<Applier, Set<(packet: Uint8Array) => void>>();

export function holdingsOf({ frames, mirror }: Applier): Holdings {
  const { layouts } = mirror;
  return {
    layouts,
    identity: layouts.core.identity,
    list: frames.list,
    seen: ({ table, row }) => table.seen[row],
    traces: frames.pacing?.queues,
    parents: mirror.links.parentKeys,
    held: mirror.shadows.held,
    parts: frames.parts,
  };
}

/** Records what a client applies. */
export function tapClient(applier: Applier, writer: Writer, guard: Guard): Stop {
  const { core } = applier.mirror.layouts;
  const tap = (bytes: Uint8Array): void =>
    guard(() => {
      const hasState = core.identity !== 0;
      if (hasState && writer.isKeyDue && isFrame(bytes)) writer.addKey(core.tick, writeKey(holdingsOf(applier)));
      if (!hasState || writer.tick !== undefined) writer.add(bytes);
    });
  const taps = clientTaps.get(applier) ?? new Set();
  clientTaps.set(applier, taps.add(tap));
  applier.tap = (bytes) => taps.forEach((one) => one(bytes));
  return () => {
    taps.delete(tap);
    if (taps.size === 0) applier.tap = undefined;
  };
}

/** Records what a server builds for one connection. */
export function tapConnection(server: Workings, connection: ConnectionImpl, writer: Writer, guard: Guard): Stop {
  const tap = (): void => guard(() => copyFrame(server, connection, writer));
  server.replicator.taps.add(tap);
  return () => void server.replicator.taps.delete(tap);
}

/** Records all that a server has. */
export function tapServer(server: Workings, writer: Writer, guard: Guard): Stop {
  const { spectators, taps, guards } = server.replicator;
  // As for a local player, its snapshots come whole.
  const spectator = Object.assign(server.sessions.standIn(SPECTATOR_ID), { isRemote: false, isLocal: true });
  spectator.view.seesAll = true;
  const tap = (): void =>
    guard(() => {
      copyFrame(server, spectator, writer);
      spectator.frames++;
    });
  spectators.push(spectator);
  taps.add(tap);
  return () => {
    taps.delete(tap);
    spectators.splice(spectators.indexOf(spectator), 1);
    spectator.state = 'left';
    guards.forget(spectator.view);
    spectator.view.close();
  };
}

function copyFrame(server: Workings, connection: ConnectionImpl, writer: Writer): void {
  const { core } = server;
  const { frame, loose } = connection;
  if (!frame) return;
  if (connection.frames === 0 || writer.tick !== undefined) {
    // A frame is a view of a buffer that holds everyone's.
    writer.add(frame.slice());
    if (loose.size > 0) writer.add(loosePacket(connection));
  }
  // A cluster may set the clock forward, which no frame says.
  if (allowsKey(connection) && (writer.isKeyDue || writer.tick !== core.tick))
    writer.addKey(core.tick, keyOf(server, connection));
}

/** Whether a key frame can follow the frame that was just built. The server does not keep the parts that it has sent. */
export function allowsKey({ frame, view }: ConnectionImpl): boolean {
  return frame !== undefined && isFrame(frame) && !view.load;
}

/** All that a connection holds after that frame. It is right only inside one of the replicator's taps. */
export function keyOf({ replicator }: Workings, { id, view, pacer }: ConnectionImpl): Uint8Array {
  return writeKey({
    layouts: replicator.layouts,
    identity: id,
    list: view.list,
    seen: (entity) => replicator.guards.seenBy(view, entity),
    traces: pacer?.queues,
  });
}

function loosePacket({ loose }: ConnectionImpl): Uint8Array {
  return packet(LOOSE, (out) => {
    out.put(0, COUNTER_BITS);
    for (const { sink, from, to } of loose.items.slice(0, loose.size)) {
      out.flag(true);
      out.copy(sink, from, to);
    }
    out.flag(false);
  });
}
