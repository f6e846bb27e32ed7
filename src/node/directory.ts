/** Where rooms are found. Reads are synchronous, so that finding a room and taking a seat in it are one step. */
import type { RoomInfo } from '../server/rooms.js';

export interface Entry {
  readonly id: string;
  readonly kind: string;
  /** Equal for two rooms exactly when their kind and options are. */
  readonly key: string;
  /** The time of day at which it was made. */
  readonly bornMs: number;
  /** Whether matching may send one more client to it. */
  readonly isOpen: boolean;
  readonly isListed: boolean;
  readonly info: RoomInfo;
}

/** The rooms of one process. */
export class Directory<E extends Entry> {
  private readonly entries = new Map<string, E>();
  private readonly byKey = new Map<string, Set<E>>();

  add(entry: E): void {
    this.entries.set(entry.id, entry);
    this.byKey.set(entry.key, (this.byKey.get(entry.key) ?? new Set<E>()).add(entry));
  }

  remove(entry: E): void {
    this.entries.delete(entry.id);
    const alike = this.byKey.get(entry.key);
    if (alike?.delete(entry) && alike.size === 0) this.byKey.delete(entry.key);
  }

  byId(id: string): E | undefined {
    return this.entries.get(id);
  }

  /** The oldest open room with this key, so that rooms fill one by one. */
  match(key: string): E | undefined {
    for (const entry of this.byKey.get(key) ?? []) if (entry.isOpen) return entry;
    return undefined;
  }

  /** Oldest first. */
  all(): Iterable<E> {
    return this.entries.values();
  }
}
