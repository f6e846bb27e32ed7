/** Reserves seats in the rooms of other hosts, and answers their requests for seats in this one's. */
import type { Bus } from '../cluster/bus.js';
import { type ErrorCode, messageOf, ReplicationError } from '../errors.js';
import type { Home } from '../node/fleet.js';
import { within } from '../node/time.js';
import type { Stop } from '../schema/handles.js';
import type { SeatOptions } from '../server/rooms.js';
import { bytesOf, DESKS, valueOf } from './notices.js';

const ANSWER_MS = 5000;
const MOST_WAITING = 16_384;

interface Request {
  readonly serial: number;
  readonly from: string;
  readonly id: string;
  readonly options: SeatOptions;
}

interface Answer {
  readonly serial: number;
  readonly seat?: string;
  readonly refusal?: readonly [code: ErrorCode, message: string];
}

export class Clerk {
  readonly close: Stop;
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private serial = 0;

  constructor(
    private readonly bus: Bus,
    private readonly self: string,
    private readonly home: Home,
  ) {
    this.close = bus.subscribe(`${DESKS}.${self}`, (bytes) => {
      const letter = valueOf<Request | Answer>(bytes);
      if (typeof letter !== 'object') return;
      if ('from' in letter) bus.publish(`${DESKS}.${letter.from}`, bytesOf(this.answer(letter)));
      else this.waiting.get(letter.serial)?.(letter);
    });
  }

  private answer({ serial, id, options }: Request): Answer {
    try {
      return { serial, seat: this.home.reserve(id, options) };
    } catch (error) {
      return { serial, refusal: [error instanceof ReplicationError ? error.code : 'SYSTEM_FAILURE', messageOf(error)] };
    }
  }

  /** A seat whose answer is lost expires like any other. */
  async reserve(host: string, id: string, options: SeatOptions): Promise<string> {
    if (this.waiting.size >= MOST_WAITING)
      throw new ReplicationError(
        'LIMIT_EXCEEDED',
        `${MOST_WAITING} seats are being reserved. Await some of them first.`,
      );
    const serial = ++this.serial;
    const answered = new Promise<Answer>((resolve) => this.waiting.set(serial, resolve));
    this.bus.publish(`${DESKS}.${host}`, bytesOf({ serial, from: this.self, id, options } satisfies Request));
    const isInTime = await within(ANSWER_MS, answered);
    this.waiting.delete(serial);
    if (!isInTime) {
      const cause = `The server that has the room ${id} did not answer within ${ANSWER_MS} ms`;
      throw new ReplicationError('SERVICE_FAILURE', `${cause}. Try again, or choose another room.`);
    }
    const { seat, refusal } = await answered;
    if (refusal) throw new ReplicationError(...refusal);
    return seat!;
  }
}
