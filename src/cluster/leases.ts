/** Which server each container's hierarchies belong on. A lease names a server by its number, and lapses with it. */
import { cellKey } from '../server/grid.js';
import { decode } from '../storage/save/encoding.js';
import { type Stored, tokenOf } from './bus.js';
import type { Roster } from './roster.js';
import type { Task, Tasks } from './tasks.js';

/** A container. `column` and `row` are NaN unless it is a cell. */
export interface Place {
  readonly label: string;
  readonly column: number;
  readonly row: number;
}

export interface Lease extends Place {
  readonly holder: number;
  readonly revision: number;
  readonly sinceMs: number;
}

export function placeOf(label: string): Place {
  const cell = /^cell:(-?\d+),(-?\d+)$/.exec(label);
  return { label, column: Number(cell?.[1]), row: Number(cell?.[2]) };
}

export function isCell({ column }: Place): boolean {
  return !Number.isNaN(column);
}

/** More writes than this wait for their turn. */
const MOST_WRITES = 256;

export class Leases {
  readonly all = new Map<string, Lease>();
  readonly cells = new Map<number | string, Lease>();
  readonly own = new Map<string, Lease>();
  /** Goes up with every change. */
  version = 0;
  private readonly writing = new Set<string>();

  constructor(
    private readonly tasks: Tasks,
    private readonly roster: Roster,
  ) {}

  heard(label: string, stored: Stored | undefined): void {
    const place = placeOf(label);
    const lease = stored && {
      ...place,
      holder: decode(stored.bytes) as number,
      revision: stored.revision,
      sinceMs: this.tasks.nowMs,
    };
    const keep = <K>(map: Map<K, Lease>, key: K, isKept: boolean): unknown =>
      lease && isKept ? map.set(key, lease) : map.delete(key);
    keep(this.all, label, true);
    keep(this.own, label, lease?.holder === this.roster.self);
    if (isCell(place)) keep(this.cells, cellKey(place.column, place.row), true);
    this.version++;
  }

  /** 0 if nobody has it. A dead server keeps its leases until its hierarchies have been taken over. */
  holderOf(label: string): number {
    const holder = this.all.get(label)?.holder ?? 0;
    return this.roster.known.has(holder) ? holder : 0;
  }

  /** Asks for a lease that is free or this server's own to go to `holder`, or to nobody. The outcome is heard later. */
  pass(label: string, holder: number | undefined): boolean {
    if (this.writing.has(label) || this.writing.size >= MOST_WRITES) return false;
    this.writing.add(label);
    this.tasks.start(this.write(label, holder, this.all.get(label)?.revision ?? 0));
    return true;
  }

  private *write(label: string, holder: number | undefined, revision: number): Task {
    const { tasks } = this;
    const key = `live.lease.${tokenOf(label)}`;
    yield* holder === undefined ? tasks.remove(key, revision) : tasks.put(key, holder, revision);
    const endMs = tasks.nowMs + 1000;
    yield () => (this.all.get(label)?.revision ?? 0) !== revision || tasks.nowMs > endMs;
    this.writing.delete(label);
  }
}
