/**
 * What makes a crash safe. Every entity counts its hops between servers. Each server remembers the hops with which
 * entities came to it, and what it has sent away, until every server's checkpoint is newer than that. So of all the
 * copies that checkpoints and ledgers hold, the one with the most hops is the entity, unless a living server has seen it.
 */
import type { Pose } from '../math/vectors.js';
import type { EntityRecord } from './records.js';

export interface Profile {
  readonly id: number;
  /** The server that has its socket. */
  readonly home: number;
  /** Its `auth`, `join` and `seat`, as JSON. */
  readonly json: string;
}

/** A tree of entities with all that goes with it. */
export interface Parcel {
  readonly label: string;
  readonly records: readonly EntityRecord[];
  /** In the order of the records. */
  readonly hops: readonly number[];
  /** Where its child nodes are in the world, for one that is restored without its parent. */
  readonly poses: readonly (readonly [key: number, pose: Pose])[];
  readonly owners: readonly (Profile & { readonly inputTick: number })[];
  /** The last errand that was done for an entity, from each server. */
  readonly errands: readonly (readonly [key: number, from: number, serial: number])[];
}

export interface Sent {
  readonly to: number;
  readonly parcel: Parcel;
  readonly sentTick: number;
  /** When it was known to have been taken; Infinity until then. */
  takenTick: number;
}

/** What a server says, alive or by its checkpoint, when others have died. */
export interface Testimony {
  readonly seen: readonly (readonly [key: number, hop: number])[];
  readonly sent: readonly Sent[];
}

export class Ledger {
  readonly seen = new Map<number, { readonly hop: number; readonly tick: number }>();
  readonly sent = new Map<number, Sent>();

  note({ records, hops }: Parcel, tick: number): void {
    records.forEach(({ key }, i) => this.seen.set(key, { hop: hops[i], tick }));
  }

  forgetBefore(tick: number): void {
    for (const [key, entry] of this.seen) if (entry.tick < tick) this.seen.delete(key);
    for (const [serial, { takenTick }] of this.sent) if (takenTick < tick) this.sent.delete(serial);
  }

  testify(isWanted: (sent: Sent) => boolean): Testimony {
    const seen = [...this.seen].map(([key, { hop }]) => [key, hop] as const);
    return { seen, sent: [...this.sent.values()].filter(isWanted).map((sent) => ({ ...sent })) };
  }

  /** The tick of the oldest offer that has no answer. Whoever took that must go on remembering it. */
  get openTick(): number {
    let tick = Infinity;
    for (const { sentTick, takenTick } of this.sent.values())
      if (takenTick === Infinity) tick = Math.min(tick, sentTick);
    return tick;
  }
}

export function withHops(parcel: Parcel, more: number): Parcel {
  return { ...parcel, hops: parcel.hops.map((hop) => hop + more) };
}

/**
 * Picks what is to be restored after a crash.
 * @param held What the dead had at their checkpoints.
 * @param savedTicks The tick of each dead server's checkpoint.
 */
export function survivors(
  held: readonly Parcel[],
  dead: readonly Testimony[],
  living: readonly Testimony[],
  savedTicks: ReadonlyMap<number, number>,
): Parcel[] {
  const highest = (testimonies: readonly Testimony[]): Map<number, number> => {
    const hops = new Map<number, number>();
    for (const { seen } of testimonies) for (const [key, hop] of seen) hops.set(key, Math.max(hop, hops.get(key) ?? 0));
    return hops;
  };
  const [seenAlive, seenDead] = [highest(living), highest(dead)];
  // What was taken is its taker's to account for, unless that has died with an older checkpoint.
  const isOpen = ({ to, takenTick }: Sent): boolean =>
    takenTick === Infinity || takenTick > (savedTicks.get(to) ?? Infinity);
  const open = [...dead, ...living].flatMap(({ sent }) => sent.filter(isOpen));
  const parcels = [...held, ...open.map(({ parcel }) => parcel)];
  const best = new Map<number, { hop: number; parcel: Parcel }>();
  parcels.forEach((parcel, index) => {
    parcel.records.forEach(({ key }, i) => {
      const hop = parcel.hops[i];
      // A dead server that saw this hop and does not hold the entity has passed it on, or despawned it.
      const isOutdated =
        (seenAlive.get(key) ?? -1) >= hop || (seenDead.get(key) ?? -1) >= hop + Number(index < held.length);
      if (!isOutdated && hop > (best.get(key)?.hop ?? -1)) best.set(key, { hop, parcel });
    });
  });
  return parcels.flatMap((parcel) => {
    const isKept = (_: unknown, i: number): boolean => best.get(parcel.records[i].key)?.parcel === parcel;
    const records = parcel.records.filter(isKept);
    return records.length > 0 ? { ...parcel, records, hops: parcel.hops.filter(isKept) } : [];
  });
}
