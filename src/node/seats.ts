/** The reserved seats of one room. Each holds a place at the door until it is taken or expires. */
import { randomBytes } from 'node:crypto';
import { checkKeys, checkNumber } from '../checks.js';
import { ReplicationError } from '../errors.js';
import type { Json } from '../schema/field-types.js';
import type { Door } from '../server/door.js';
import { acceptJson, type SeatOptions } from '../server/rooms.js';

interface Seat {
  readonly data: Json;
  readonly untilMs: number;
}

export const SEAT_MS = 60_000;
const MOST_SEATS = 65_536;
const SECRET_BYTES = 18;

/** A seat names its room, so that it is all that a client needs. */
export function roomOfSeat(seat: string): string {
  return seat.split('.', 1)[0];
}

/** A seat in a shared world also names the host that keeps it. */
export function hostOfSeat(seat: string): string {
  return seat.split('.', 3)[2] ?? '';
}

/** @returns A copy with the defaults filled in. */
export function acceptSeat(options: SeatOptions): Required<SeatOptions> {
  checkKeys(options, ['data', 'expiresMs'], 'rooms.reserve', 'BAD_ARGUMENT');
  const expiresMs = checkNumber(options.expiresMs ?? SEAT_MS, 1, Number.MAX_SAFE_INTEGER, 'rooms.reserve: expiresMs');
  return { expiresMs, data: acceptJson(options.data ?? null, 'rooms.reserve: data') };
}

export class Seats {
  private readonly bySecret = new Map<string, Seat>();
  private soonestMs = Infinity;

  constructor(
    private readonly door: Door,
    private readonly host?: string,
  ) {}

  reserve(options: SeatOptions, players: number, nowMs: number): string {
    const { data, expiresMs } = acceptSeat(options);
    const { door, bySecret } = this;
    this.expire(nowMs);
    if (door.isFull(players) || bySecret.size >= MOST_SEATS) {
      const cause = `The room ${door.id} has no seat left: it has ${players} players and ${door.held} reserved`;
      throw new ReplicationError('LIMIT_EXCEEDED', `${cause}. Create another room.`);
    }
    const secret = `${door.id}.${randomBytes(SECRET_BYTES).toString('base64url')}${this.host ? `.${this.host}` : ''}`;
    bySecret.set(secret, { data, untilMs: nowMs + expiresMs });
    door.held++;
    this.soonestMs = Math.min(this.soonestMs, nowMs + expiresMs);
    return secret;
  }

  /** Takes on the seats of a room that this one replaces. */
  inherit({ bySecret, soonestMs }: Seats): void {
    for (const [secret, seat] of bySecret) this.bySecret.set(secret, seat);
    this.door.held += bySecret.size;
    this.soonestMs = Math.min(this.soonestMs, soonestMs);
  }

  /** Frees the seat for the one who has its secret. */
  take(secret: string, nowMs: number): Seat | undefined {
    this.expire(nowMs);
    const seat = this.bySecret.get(secret);
    if (this.bySecret.delete(secret)) this.door.held--;
    return seat;
  }

  expire(nowMs: number): void {
    if (nowMs < this.soonestMs) return;
    this.soonestMs = Infinity;
    for (const [secret, { untilMs }] of this.bySecret) {
      if (untilMs > nowMs) this.soonestMs = Math.min(this.soonestMs, untilMs);
      else if (this.bySecret.delete(secret)) this.door.held--;
    }
  }
}
