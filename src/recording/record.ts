/** Starts and stops a recording of a server, one of its players, or a client. */
import { checkKeys, checkNumber, isRecord } from '../checks.js';
import type { Client } from '../client/client.js';
import { badArgument, messageOf, ReplicationError, show } from '../errors.js';
import { quietly } from '../link/handlers.js';
import type { Json } from '../schema/field-types.js';
import type { Peer, Stop } from '../schema/handles.js';
import { acceptJson } from '../server/rooms.js';
import type { Server } from '../server/server.js';
import { Outlet, type RecordingSink } from './outlet.js';
import { type Guard, tapClient, tapConnection, tapServer } from './taps.js';
import { Writer } from './writer.js';

/** What `record` takes. */
export interface RecordOptions {
  /** On a server: records what this connection is sent, and not the whole world. */
  readonly player?: Peer;
  /** Anything that the game wants to know of the recording later, as `replay.metadata`. */
  readonly metadata?: Json;
  /** The least time between two key frames, from which seeks start: 5,000 unless set. */
  readonly keyFrameMs?: number;
}

/** A recording that `record` has started. */
export interface Recording {
  /** Its size so far. */
  readonly bytes: number;
  /** How much of the match it holds so far. */
  readonly durationMs: number;
  /** Settles when it has ended, for any reason, and all is written. It rejects if writing failed. */
  readonly done: Promise<void>;
  /** Ends it. It also ends with its server, player or client. @returns `done`. */
  stop(): Promise<void>;
}

/** What can be recorded. */
export type Recordable = Client | Pick<Server, 'world' | 'onDispose'>;

const KEY_FRAME_MS = 5000;

/** Checks a subject, before anything is opened. @returns What attaches a writer to it, and has it stop at its end. */
function tapOf(subject: unknown, player: unknown): (writer: Writer, guard: Guard, stop: () => unknown) => Stop[] {
  // Told apart by their shapes, so that a page that records its client needs no server in its bundle.
  if (isRecord(subject) && 'workings' in subject) {
    const server = subject as unknown as Server;
    const { workings } = server;
    if (server.stopped) throw badArgument('record got a server that has stopped.');
    if (player === undefined)
      return (writer, guard, stop) => [tapServer(workings, writer, guard), server.onDispose(stop)];
    const connection = workings.sessions.joined.find((one) => one === player);
    if (!connection) throw badArgument(`record: player must be one of server.connections, but is ${show(player)}.`);
    return (writer, guard, stop) => [
      tapConnection(workings, connection, writer, guard),
      server.onLeave((one) => (one === player ? stop() : undefined)),
      server.onDispose(stop),
    ];
  }
  if (!isRecord(subject) || !('applier' in subject))
    throw badArgument(`record needs a server or a client, but got ${show(subject)}.`);
  const client = subject as unknown as Client;
  if (player !== undefined) throw badArgument("record: player is for a server's recording. Leave it out for a client.");
  if (client.closeReason) throw badArgument('record got a client that has closed.');
  if (client.mode === 'replay') throw badArgument('record got a replay. Copy its file instead.');
  return (writer, guard, stop) => [tapClient(client.applier, writer, guard), client.onClose(stop)];
}

/** @internal */
export function checkSink(sink: unknown, otherwise = ''): RecordingSink {
  if (isRecord(sink) && typeof sink.write === 'function') return sink as unknown as RecordingSink;
  throw badArgument(`record needs ${otherwise}an object with a write method, but got ${show(sink)}.`);
}

/** @internal */
export function recordTo(subject: Recordable, open: () => RecordingSink, options: RecordOptions = {}): Recording {
  checkKeys(options, ['player', 'metadata', 'keyFrameMs'], 'record', 'BAD_ARGUMENT');
  const keyFrameMs = checkNumber(options.keyFrameMs ?? KEY_FRAME_MS, 0, Infinity, 'record: keyFrameMs');
  const metadata = acceptJson(options.metadata ?? null, 'record: metadata');
  const attach = tapOf(subject, options.player);
  const { core } = subject.world;
  core.checkUnlocked('A recording cannot be started');
  let stops: Stop[] = [];
  const detach = (): void => stops.splice(0).forEach((one) => one());
  const outlet = new Outlet(open(), (error) => {
    detach();
    core.reporter.report(error);
  });
  const done = quietly(outlet.done);
  const writer = new Writer(core.protocol, keyFrameMs, metadata, (bytes) => outlet.write(bytes));
  const guard: Guard = (work) => {
    try {
      work();
    } catch (cause) {
      const message = `The recording has stopped after an internal fault: ${messageOf(cause)}`;
      outlet.fail(
        cause instanceof ReplicationError ? cause : new ReplicationError('SYSTEM_FAILURE', message, { cause }),
      );
    }
  };
  const stop = (): Promise<void> => {
    core.checkUnlocked('A recording cannot be stopped');
    if (stops.length === 0) return done;
    detach();
    guard(() => writer.end());
    outlet.close();
    return done;
  };
  // A failure has been reported already.
  stops = attach(writer, guard, () => stop().catch(() => {}));
  return {
    get bytes() {
      return outlet.bytes;
    },
    get durationMs() {
      return (1000 * ((writer.tick ?? 0) - (writer.firstTick ?? 0))) / core.protocol.tickRate;
    },
    done,
    stop,
  };
}
