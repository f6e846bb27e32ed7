/**
 * The servers of a world. Each renews its own key by compare-and-set, and may act only for a while after it sent the
 * last renewal that succeeded. Another that sees the key unchanged for longer marks it dead, by compare-and-set too, so
 * one of the two writes fails. A server's number is its epoch: one that was marked dead comes back under a new one.
 */
import { decode, encode } from '../storage/save/encoding.js';
import { type Bus, CONFLICT, type Stored } from './bus.js';

export interface Beat {
  readonly name: string;
  readonly state: 'joining' | 'live' | 'draining' | 'dead';
  /** How many entities it has authority over. */
  readonly load: number;
  /** Its last stored checkpoint accounts for every handover before this tick. */
  readonly savedTick: number;
}

interface Known {
  readonly beat: Beat;
  readonly revision: number;
  readonly sinceMs: number;
}

const BEATS_PER_LEASE = 6;
/** The share of a lease for which its holder acts. The rest is for clocks that run at different rates. */
const USED_SHARE = 0.8;

export class Roster {
  /** This server's number; 0 until it has one. */
  self = 0;
  /** Others have marked this server dead. */
  isExpelled = false;
  /** When a server last went. */
  shrankMs = 0;
  readonly known = new Map<number, Known>();
  /** Servers that this one has been told are dead, or has seen go. It listens to them no more. */
  private readonly silenced = new Set<number>();
  private readonly byName = new Map<string, number[]>();
  private revision = 0;
  private validFromMs = Infinity;
  private validUntilMs = -Infinity;
  private nextBeatMs = -Infinity;
  private isWriting = false;
  private readonly fencing = new Set<number>();
  private nowMs = 0;

  constructor(
    private readonly bus: Bus,
    private readonly prefix: string,
    private readonly leaseMs: number,
  ) {}

  isValid(nowMs: number): boolean {
    return !this.isExpelled && nowMs < this.validUntilMs;
  }

  /** @param nowMs No earlier than the write. */
  heard(member: number, stored: Stored | undefined, nowMs: number): void {
    const beat = stored && (decode(stored.bytes) as Beat);
    const name = (beat ?? this.known.get(member)?.beat)?.name;
    if (name !== undefined && this.known.has(member) !== (beat !== undefined)) {
      const others = this.named(name)?.filter((other) => other !== member) ?? [];
      if (beat || others.length > 0) this.byName.set(name, beat ? [...others, member].sort((a, b) => a - b) : others);
      else this.byName.delete(name);
    }
    if (beat) this.known.set(member, { beat, revision: stored.revision, sinceMs: nowMs });
    else if (this.known.delete(member)) this.shrankMs = nowMs;
    if (beat && beat.state !== 'dead') return;
    this.silence(member);
  }

  /** The servers of a name, oldest first: one that was restarted is here twice for a while. */
  named(name: string): readonly number[] | undefined {
    return this.byName.get(name);
  }

  silence(member: number): void {
    this.silenced.add(member);
    if (member === this.self) this.isExpelled = true;
  }

  isSilenced(member: number): boolean {
    return this.silenced.has(member);
  }

  /** The numbers of the servers in any of these states, oldest first. */
  inState(...states: Beat['state'][]): number[] {
    const stateOf = (member: number): Beat['state'] =>
      this.silenced.has(member) ? 'dead' : this.known.get(member)!.beat.state;
    return [...this.known.keys()].filter((member) => states.includes(stateOf(member))).sort((a, b) => a - b);
  }

  /** Whether a server has been heard of lately. */
  isHeard(member: number): boolean {
    return !this.silenced.has(member) && this.nowMs - (this.known.get(member)?.sinceMs ?? -Infinity) < this.leaseMs / 3;
  }

  /** Whether every entity is on a server that answers. */
  get isSettled(): boolean {
    for (const [member, { beat }] of this.known) if (beat.state !== 'joining' && !this.isHeard(member)) return false;
    return true;
  }

  isTaking(member: number): boolean {
    return this.isHeard(member) && this.known.get(member)!.beat.state === 'live';
  }

  /** Every server has a checkpoint from this tick or later. */
  get durableTick(): number {
    let tick = Infinity;
    for (const { beat } of this.known.values()) if (beat.state !== 'joining') tick = Math.min(tick, beat.savedTick);
    return tick;
  }

  /** Has the next `advance` renew, since there is news. */
  hurry(): void {
    this.nextBeatMs = -Infinity;
  }

  advance(nowMs: number, beat: () => Beat): void {
    this.nowMs = nowMs;
    if (!this.isValid(nowMs)) this.validFromMs = Infinity;
    else this.validFromMs = Math.min(this.validFromMs, nowMs);
    if (this.self === 0 || this.isExpelled) return;
    if (!this.isWriting && nowMs >= this.nextBeatMs) this.renew(nowMs, beat());
    for (const [member, known] of this.known) {
      // Time in which this server could not reach the store either says nothing about the other.
      const isSilent = nowMs - Math.max(known.sinceMs, this.validFromMs) > this.leaseMs;
      if (isSilent && member !== this.self && known.beat.state !== 'dead') this.fence(member, known);
    }
  }

  private keyOf(member: number): string {
    return `${this.prefix}.${member}`;
  }

  private renew(nowMs: number, beat: Beat): void {
    const key = this.keyOf(this.self);
    this.isWriting = true;
    this.nextBeatMs = nowMs + this.leaseMs / BEATS_PER_LEASE;
    this.bus.put(key, encode(beat), this.revision, (written) => {
      if (typeof written === 'number') {
        this.revision = written;
        this.validUntilMs = nowMs + USED_SHARE * this.leaseMs;
      }
      if (written !== CONFLICT) return void (this.isWriting = false);
      // An earlier renewal whose answer was lost may be what is in the way.
      this.bus.get(key, (stored) => {
        this.isWriting = false;
        if (stored instanceof Error) return;
        if (!stored || (decode(stored.bytes) as Beat).state === 'dead') return this.silence(this.self);
        this.revision = stored.revision;
        this.hurry();
      });
    });
  }

  private fence(member: number, { beat, revision }: Known): void {
    if (this.fencing.has(member)) return;
    this.fencing.add(member);
    this.bus.put(this.keyOf(member), encode({ ...beat, state: 'dead' }), revision, () => this.fencing.delete(member));
  }
}
