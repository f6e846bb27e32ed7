/** Records to a sink, and plays a recording on real time, in a browser or in Node. */
import { type Protocol, protocolOf } from '../assets/protocol.js';
import { checkKeys } from '../checks.js';
import { badArgument, messageOf, ReplicationError, show } from '../errors.js';
import type { Limits } from '../limits.js';
import type { RecordingSink } from '../recording/outlet.js';
import { checkSink, type Recordable, type Recording, type RecordOptions, recordTo } from '../recording/record.js';
import { Reel, type Source, sourceOf } from '../recording/reel.js';
import { Replay } from '../recording/replay.js';
import { now } from './drive.js';

/** What `openReplay` takes. */
export interface ReplayOptions {
  /** Leaves `replay.update()` to the game loop. */
  readonly manual?: boolean;
  /** Waits at its first tick for `play`. */
  readonly paused?: boolean;
  /** Those that the recorded client had, if they were its own. */
  readonly limits?: Partial<Limits>;
}

/** A recording's bytes, a file that a user has picked, or an address. In Node, also a file's path. */
export type ReplaySource = Uint8Array | ArrayBuffer | Blob | string | URL;

/** The most time that one update plays, so that a tab that was hidden goes on from where it was. */
const LONGEST_STEP_MS = 250;
/** Checking a long recording lets other work run this often. */
const TURN_MS = 10;

/** Records a server or a client until either ends, or `stop` is called. In Node, `to` may be the path of a new file. */
export function record(subject: Recordable, to: RecordingSink | string | URL, options?: RecordOptions): Recording {
  return recordTo(subject, () => checkSink(to), options);
}

/** Plays a recording as a client. It resolves when the first state is in. */
export function openReplay(protocol: Protocol, from: ReplaySource, options?: ReplayOptions): Promise<Replay> {
  return openWith(protocol, () => load(from), options);
}

/** @internal */
export async function load(from: unknown): Promise<Source> {
  if (from instanceof Uint8Array) return sourceOf(from);
  if (from instanceof ArrayBuffer) return sourceOf(new Uint8Array(from));
  const isAddress = (typeof from === 'string' && from !== '') || from instanceof URL;
  if (!isAddress && !(from instanceof Blob))
    throw badArgument(`openReplay needs a recording's bytes, its file or its address, but got ${show(from)}.`);
  // A query may hold a secret.
  const name = isAddress ? String(from).replace(/[?#].*/, '') : (from as Partial<File>).name;
  try {
    const body = from instanceof Blob ? from : await fetch(from);
    if (body instanceof Response && !body.ok) throw new Error(`the server answered ${body.status}`);
    return sourceOf(new Uint8Array(await body.arrayBuffer()), name);
  } catch (cause) {
    const message = `${name ?? 'The recording'} could not be read: ${messageOf(cause)}.`;
    throw new ReplicationError('SERVICE_FAILURE', message, { cause });
  }
}

/** @internal Checks a whole recording. It closes the source if that fails. */
export async function openReplayOf(protocol: Protocol, source: Source, make: (reel: Reel) => Replay): Promise<Replay> {
  try {
    const reel = new Reel(source);
    reel.checkFits(protocolOf(protocol, 'openReplay'));
    for (let [scan, untilMs] = [reel.scan(), now() + TURN_MS]; !scan.next().done;) {
      if (now() < untilMs) continue;
      await new Promise((resolve) => setTimeout(resolve));
      untilMs = now() + TURN_MS;
    }
    return make(reel);
  } catch (error) {
    source.close?.();
    throw error;
  }
}

/** @internal */
export async function openWith(
  protocol: Protocol,
  open: () => Source | Promise<Source>,
  options: ReplayOptions = {},
): Promise<Replay> {
  protocolOf(protocol, 'openReplay');
  checkKeys(options, ['manual', 'paused', 'limits'], 'openReplay', 'BAD_ARGUMENT');
  const { manual = false, paused = false, limits } = options;
  const clock = pausingClock();
  const replay = await openReplayOf(protocol, await open(), (reel) => new Replay(protocol, reel, { limits, clock }));
  if (paused) replay.pause();
  if (!manual) drive(replay, protocol);
  return replay;
}

function pausingClock(): () => number {
  let [lastMs, nowMs] = [now(), now()];
  return () => {
    const realMs = now();
    nowMs += Math.min(LONGEST_STEP_MS, realMs - lastMs);
    lastMs = realMs;
    return nowMs;
  };
}

function drive(replay: Replay, { tickRate }: Protocol): void {
  if (typeof requestAnimationFrame !== 'function') {
    const timer = setInterval(() => replay.update(), Math.min(LONGEST_STEP_MS / 2, 500 / tickRate));
    return void replay.onClose(() => clearInterval(timer));
  }
  // Asked for before the game's own, so that it runs first and the game draws current values.
  const eachFrame = (): void => {
    if (replay.closeReason) return;
    requestAnimationFrame(eachFrame);
    replay.update();
  };
  requestAnimationFrame(eachFrame);
}
