/** Keeps the store's notices of this host and its rooms true, and writes again those that have gone missing. */
import { now } from '../browser/drive.js';
import type { Entry } from '../node/directory.js';
import type { Home } from '../node/fleet.js';
import { within } from '../node/time.js';
import type { RoomInfo } from '../server/rooms.js';
import type { NatsBus } from './bus.js';
import type { Mirror } from './mirror.js';
import { type HostNotice, HOSTS, put, remove, type RoomNotice, ROOMS } from './notices.js';

const REVIEW_MS = 100;
const BEATS_PER_LEASE = 4;
/** More changes than this wait for the next review. */
const MOST_WRITES = 512;
const CLOSE_MS = 3000;

interface Told {
  /** Undefined after a write that failed. */
  notice: RoomNotice | undefined;
  toldMs: number;
  writing: Promise<void> | undefined;
}

function isSame(told: RoomNotice, { isOpen, isListed, info }: Entry): boolean {
  const keys = ['players', 'reserved', 'locked', 'metadata'] satisfies (keyof RoomInfo)[];
  return told.isOpen === isOpen && told.isListed === isListed && keys.every((key) => told.info[key] === info[key]);
}

export class Herald {
  private readonly told = new Map<string, Told>();
  private readonly timer: NodeJS.Timeout | undefined;
  private writes = 0;
  private beat = '';
  private beatMs = -Infinity;
  private isBeating = false;

  /** @param address Without one it tells nothing, since nobody could be sent here. */
  constructor(
    private readonly bus: NatsBus,
    private readonly self: string,
    private readonly home: Home,
    private readonly address: string | undefined,
    private readonly leaseMs: number,
    private readonly mirror: Mirror,
  ) {
    this.timer = address === undefined ? undefined : setInterval(() => this.review(), REVIEW_MS);
  }

  async announce(entry: Entry): Promise<void> {
    await (this.told.get(entry.id)?.writing ?? this.write(entry.id, entry));
  }

  /** Tells the others at once that this host has started or is draining. */
  async renew(): Promise<void> {
    const { address, home } = this;
    if (address === undefined) return;
    const notice: HostNotice = { address, makes: home.makes, isTaking: home.isTaking };
    const beat = JSON.stringify(notice);
    if (beat === this.beat && (this.isBeating || now() < this.beatMs + this.leaseMs / BEATS_PER_LEASE)) return;
    [this.beat, this.beatMs, this.isBeating] = [beat, now(), true];
    await put(this.bus, `${HOSTS}.${this.self}`, notice);
    this.isBeating = false;
  }

  private review(): void {
    if (!this.bus.isConnected) return;
    void this.renew();
    const ended = new Set(this.told.keys());
    for (const entry of this.home.entries()) {
      ended.delete(entry.id);
      if (this.writes < MOST_WRITES && this.isDue(entry)) void this.write(entry.id, entry);
    }
    for (const id of ended)
      if (this.writes < MOST_WRITES && !this.told.get(id)!.writing) void this.write(id, undefined);
  }

  private isDue(entry: Entry): boolean {
    const told = this.told.get(entry.id);
    if (told?.writing) return false;
    if (!told?.notice || !isSame(told.notice, entry)) return true;
    return !this.mirror.rooms.has(entry.id) && now() > told.toldMs + this.leaseMs;
  }

  private write(id: string, entry: Entry | undefined): Promise<void> {
    const told: Told = { notice: undefined, toldMs: now(), writing: undefined };
    const notice = entry && this.noticeOf(entry);
    const key = `${ROOMS}.${id}`;
    this.told.set(id, told);
    this.writes++;
    return (told.writing = (notice ? put(this.bus, key, notice) : remove(this.bus, key)).then((written) => {
      this.writes--;
      told.writing = undefined;
      if (written instanceof Error) return;
      told.notice = notice;
      if (!notice) this.told.delete(id);
    }));
  }

  private noticeOf({ id, kind, key, bornMs, isOpen, isListed, info }: Entry): RoomNotice {
    return { host: this.self, id, kind, key, bornMs, isOpen, isListed, info };
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    if (this.address === undefined) return;
    const keys = [`${HOSTS}.${this.self}`, ...[...this.told.keys()].map((id) => `${ROOMS}.${id}`)];
    await within(CLOSE_MS, Promise.all(keys.map((key) => remove(this.bus, key))));
  }
}
