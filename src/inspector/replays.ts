/**
 * Plays recordings for the page, which has no definitions to do so itself. The page keeps the clock and names the tick
 * that it wants, so it goes on where it was after a reload, or with a server that was replaced.
 */
import { Manifest } from '../assets/manifest.js';
import type { Protocol } from '../assets/protocol.js';
import { openReplayOf } from '../browser/recordings.js';
import { checkNumber } from '../checks.js';
import { badArgument, show } from '../errors.js';
import { Reel, type Source } from '../recording/reel.js';
import { Replay } from '../recording/replay.js';
import { SPECTATOR_ID } from '../recording/taps.js';
import type { Inspected } from './inspected.js';
import { Lease } from './lease.js';
import { type Area, checkArea } from './map.js';
import { sourceBy } from './recordings.js';
import { placesIn } from './replay-map.js';
import type { Shelf } from './shelf.js';

/** Each holds a whole world. One more closes the one that was asked for longest ago. */
const MOST_OPEN = 4;
/** Further than this, a seek from a key frame is less work than playing. */
const MOST_PLAYED_SECONDS = 2;

interface Opened {
  readonly name: string;
  readonly opening: unknown;
  readonly bytes: number;
  readonly replay: Promise<Replay>;
  readonly lease: Lease;
}

export interface AtArgs {
  /** Tells one page from another. */
  viewer: string;
  name: string;
  /** Another number opens the file anew. */
  opening?: number;
  tick?: number;
  area?: Area;
}

/** If none fits, the likeliest, whose differences are then named. */
function protocolFor({ protocols }: Inspected, source: Source): Protocol {
  const { header } = new Reel(source);
  const { hash } = new Manifest(new Map(header.definitions));
  const all = [...protocols.values()];
  const found = all.find(({ manifest }) => manifest.hash === hash) ?? all.find(({ name }) => name === header.protocol);
  return (found ?? all[0]) as unknown as Protocol;
}

async function openSilently(host: Inspected, source: Source): Promise<Replay> {
  let protocol: Protocol;
  try {
    protocol = protocolFor(host, source);
  } catch (error) {
    source.close?.();
    throw error;
  }
  const replay = await openReplayOf(protocol, source, (reel) => new Replay(protocol, reel, { runsHooks: false }));
  replay.pause();
  replay.onError(() => {});
  for (const def of replay.world.core.protocol.calls.items)
    if (def.to !== 'server') replay.handle(def as never, () => {});
  return replay;
}

export function replayRequests(host: Inspected, shelf: Shelf) {
  const open = new Map<string, Opened>();
  host.onClose(() => open.forEach(({ lease }) => lease.end()));
  shelf.onDiscard = (gone) => open.forEach(({ name, lease }) => name === gone && lease.end());

  function openFor(world: string, { name, opening }: AtArgs): Opened {
    const last = open.get(world);
    if (last && last.name === name && last.opening === opening) {
      open.delete(world);
      open.set(world, last);
      last.lease.renew();
      return last;
    }
    last?.lease.end();
    const source = sourceBy(host, shelf, name);
    if (open.size >= MOST_OPEN) open.values().next().value!.lease.end();
    const replay = openSilently(host, source);
    const lease = new Lease(() => {
      open.delete(world);
      host.worlds.delete(world);
      replay.then((one) => one.close()).catch(() => {});
    });
    const opened = { name, opening, bytes: source.size, replay, lease };
    open.set(world, opened);
    replay.then(
      (one) => open.get(world) === opened && host.worlds.set(world, () => one.world),
      () => lease.end(),
    );
    return opened;
  }

  return {
    /** Puts the viewer's replay at a tick. The requests for a world then find it under `world`. */
    'replays.at': async (args: AtArgs) => {
      if (typeof args.viewer !== 'string' || args.viewer.length > 64)
        throw badArgument(`viewer is text of up to 64 characters, but got ${show(args.viewer)}.`);
      const wanted = Math.round(checkNumber(args.tick ?? 0, 0, Number.MAX_SAFE_INTEGER, 'tick'));
      const area = args.area === undefined ? undefined : checkArea(args.area);
      const world = `replay:${args.viewer}`;
      const opened = openFor(world, args);
      const replay = await opened.replay;
      const { firstTick, lastTick, cutOff, metadata, identity } = replay;
      const { core } = replay.world;
      const { tickRate } = core.protocol;
      const ahead = Math.max(firstTick, Math.min(lastTick, wanted)) - replay.tick;
      if (ahead < 0 || ahead > MOST_PLAYED_SECONDS * tickRate) replay.seek(wanted);
      else replay.step(ahead);
      if (replay.closeReason) {
        opened.lease.end();
        throw replay.closeReason;
      }
      return {
        world,
        bytes: opened.bytes,
        tick: replay.tick,
        firstTick,
        lastTick,
        tickRate,
        cutOff,
        metadata: metadata === null ? undefined : JSON.stringify(metadata),
        connection: identity === SPECTATOR_ID ? undefined : identity,
        places: placesIn(core, area),
      };
    },
  };
}
