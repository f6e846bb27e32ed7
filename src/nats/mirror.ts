/** This host's copy of the cluster's hosts and rooms. A room counts for as long as its host is heard of. */
import { createHash } from 'node:crypto';
import { now } from '../browser/drive.js';
import { type Stored, tokenOf } from '../cluster/bus.js';
import { ReplicationError } from '../errors.js';
import { within } from '../node/time.js';
import type { Stop } from '../schema/handles.js';
import type { NatsBus } from './bus.js';
import { get, type HostNotice, HOSTS, NOTICES, remove, type RoomNotice, ROOMS, valueOf } from './notices.js';

const FIRST_READ_MS = 30_000;
/** After this many leases of silence, a host's notices are removed. If it lives, it sees that and writes them again. */
const LEASES_TO_FORGET = 10;
/** Ids that the store is asked for at once. Strangers can present any number. */
const MOST_LOOK_UPS = 256;
const MOST_REMOVALS = 256;

interface Heard<T> {
  readonly notice: T;
  readonly revision: number;
  readonly sinceMs: number;
}

export class Mirror {
  /** By id, this host's own included. */
  readonly rooms = new Map<string, Heard<RoomNotice>>();
  private readonly hosts = new Map<string, Heard<HostNotice>>();
  private readonly byKey = new Map<string, Map<string, RoomNotice>>();
  private readonly stopWatching: Stop;
  private readonly firstRead: Promise<void>;
  private readonly timer: NodeJS.Timeout;
  private lookUps = 0;
  /** Since when this host has heard itself without a break. Before that, silence says nothing about the others. */
  private hearingMs = now();

  constructor(
    private readonly bus: NatsBus,
    private readonly self: string,
    private readonly leaseMs: number,
  ) {
    let current!: () => void;
    this.firstRead = new Promise((resolve) => (current = resolve));
    this.stopWatching = bus.watch(NOTICES, (key, stored) => this.hear(key, stored), current);
    this.timer = setInterval(() => this.tidy(), leaseMs);
  }

  async current(): Promise<void> {
    if (await within(FIRST_READ_MS, this.firstRead)) return;
    const cause = `The broker's bucket could not be read within ${FIRST_READ_MS} ms`;
    throw new ReplicationError('SERVICE_FAILURE', `${cause}. Check that its user may create consumers.`);
  }

  private hear(key: string, stored: Stored | undefined): void {
    const id = key.slice(key.lastIndexOf('.') + 1);
    const notice = valueOf<HostNotice & RoomNotice>(stored?.bytes);
    const heard = notice && { notice, revision: stored!.revision, sinceMs: now() };
    if (key.startsWith(HOSTS)) {
      if (id === this.self && !this.isFresh(this.hosts.get(id))) this.hearingMs = now();
      return void (heard ? this.hosts.set(id, heard) : this.hosts.delete(id));
    }
    const alikeKey = (notice ?? this.rooms.get(id)?.notice)?.key ?? '';
    const alike = this.byKey.get(alikeKey) ?? new Map<string, RoomNotice>();
    if (heard) {
      this.rooms.set(id, heard);
      this.byKey.set(alikeKey, alike.set(id, notice));
    } else if (this.rooms.delete(id) && alike.delete(id) && alike.size === 0) this.byKey.delete(alikeKey);
  }

  private isFresh(heard: Heard<unknown> | undefined): boolean {
    return heard !== undefined && now() - heard.sinceMs < this.leaseMs;
  }

  /** Another host that is heard of. */
  hostOf(id: string): HostNotice | undefined {
    const heard = this.hosts.get(id);
    return id !== this.self && this.isFresh(heard) ? heard!.notice : undefined;
  }

  /** The host of a room. One that was made a moment ago is in the store before it is here. */
  async locate(id: string): Promise<string | undefined> {
    const known = this.rooms.get(id)?.notice;
    if (known || this.lookUps >= MOST_LOOK_UPS || id.length > 64) return known?.host;
    this.lookUps++;
    const stored = await get<RoomNotice>(this.bus, `${ROOMS}.${tokenOf(id)}`);
    this.lookUps--;
    return stored instanceof Error ? undefined : stored?.host;
  }

  *entries(): Iterable<RoomNotice> {
    for (const { notice } of this.rooms.values()) if (this.hostOf(notice.host)?.isTaking) yield notice;
  }

  /** The other host that has the oldest open room with this key. */
  match(key: string): string | undefined {
    let oldest: RoomNotice | undefined;
    for (const room of this.byKey.get(key)?.values() ?? []) {
      if (room.isOpen && room.bornMs < (oldest?.bornMs ?? Infinity) && this.hostOf(room.host)?.isTaking) oldest = room;
    }
    return oldest?.host;
  }

  /**
   * The host that is to make the next room with this key. Hosts that know the same rooms name the same one, so clients
   * that come to different hosts at once meet. Each new room changes the draw, so rooms spread evenly.
   */
  founder(key: string, kind: string): string | undefined {
    let newest: RoomNotice | undefined;
    for (const room of this.byKey.get(key)?.values() ?? []) {
      if (!newest || (room.bornMs - newest.bornMs || (room.id > newest.id ? 1 : -1)) > 0) newest = room;
    }
    let [best, bestLot]: [string | undefined, string] = [undefined, ''];
    for (const [id, heard] of this.hosts) {
      if (!this.isFresh(heard) || !heard.notice.makes.includes(kind)) continue;
      const lot = createHash('sha256').update(`${id} ${newest?.id} ${key}`).digest('hex');
      if (lot > bestLot) [best, bestLot] = [id, lot];
    }
    return best;
  }

  private tidy(): void {
    const isSilent = ({ sinceMs }: Heard<unknown>): boolean =>
      now() - Math.max(sinceMs, this.hearingMs) > LEASES_TO_FORGET * this.leaseMs;
    if (!this.isFresh(this.hosts.get(this.self))) return;
    let removals = 0;
    for (const [id, heard] of this.hosts) if (isSilent(heard)) void remove(this.bus, `${HOSTS}.${id}`, heard.revision);
    for (const [id, heard] of this.rooms) {
      if (this.hosts.has(heard.notice.host) || !isSilent(heard)) continue;
      void remove(this.bus, `${ROOMS}.${id}`, heard.revision);
      if (++removals === MOST_REMOVALS) return;
    }
  }

  close(): void {
    clearInterval(this.timer);
    this.stopWatching();
  }
}
