/**
 * A mover as one client under a budget knows it. Both ends keep this alike, so a step of any length needs only the
 * error of going on as it went.
 *
 *   stride = {high:small low:u(k) [negative:flag]}   for each lane, with k from the size of its recent errors
 */
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import type { EntityImpl } from '../world/entity.js';
import type { Baseline, Journal } from './baseline.js';

const [COUNT, STEP, ERRORS, SIZE] = [0, 1, 2, 3];
/** One jump must not make the next strides long. */
const MOST_ERROR = 4096;

function lowBitsFor(errors: number): number {
  return 32 - Math.clz32(errors >> 3);
}

export class Trace {
  /** Its neighbours in its feed's queue. */
  previous: Trace | undefined = undefined;
  next: Trace | undefined = undefined;
  /** The ticks that its last stride spanned. */
  span = 1;
  /** For each lane its count, its last step, and four times its mean error. */
  readonly lanes: number[] = [];

  /** Starts from where the baseline has a mover at this tick. */
  constructor(
    readonly entity: EntityImpl,
    readonly baseline: Baseline,
    public tick: number,
  ) {
    const [counts, mover] = [baseline.countsOf(entity.row), baseline.movers.of(entity.row)];
    counts.forEach((count, lane) => this.lanes.push(count, mover?.velocity(lane) ?? 0, 0));
  }

  count(lane: number): number {
    return this.lanes[SIZE * lane + COUNT];
  }

  private expected(at: number, tick: number): number {
    const { lanes } = this;
    return lanes[at + COUNT] + Math.floor((lanes[at + STEP] * (tick - this.tick)) / this.span + 0.5);
  }

  private note(lane: number, count: number, error: number): void {
    const { lanes } = this;
    const at = SIZE * lane;
    lanes[at + STEP] = this.baseline.velocityAfter(count - lanes[at + COUNT], lane);
    lanes[at + COUNT] = count;
    lanes[at + ERRORS] = (lanes[at + ERRORS] >> 1) + 2 * Math.min(Math.abs(error), MOST_ERROR);
  }

  /** Brings the client to where the server's baseline is. */
  write(out: BitSink, tick: number): void {
    const { baseline, lanes } = this;
    const counts = baseline.countsOf(this.entity.row);
    for (let lane = 0; lane < baseline.lanes; lane++) {
      const count = counts[lane];
      const error = count - this.expected(SIZE * lane, tick);
      const [size, low] = [Math.abs(error), lowBitsFor(lanes[SIZE * lane + ERRORS])];
      out.putSmall(Math.floor(size / (1 << low)));
      out.put(size & ((1 << low) - 1), low);
      if (error !== 0) out.flag(error < 0);
      this.note(lane, count, error);
    }
    this.span = tick - this.tick;
    this.tick = tick;
  }

  read(input: BitSource, tick: number): void {
    const { baseline, lanes } = this;
    for (let lane = 0; lane < baseline.lanes; lane++) {
      const low = lowBitsFor(lanes[SIZE * lane + ERRORS]);
      const size = input.getSmall() * (1 << low) + input.get(low);
      const error = size !== 0 && input.flag() ? -size : size;
      this.note(lane, this.expected(SIZE * lane, tick) + error, error);
    }
    this.span = tick - this.tick;
    this.tick = tick;
  }

  /** Puts the mover where this has it. Its velocities become its mean steps, for those who draw it. */
  inject(journal: Journal): void {
    const { baseline, lanes, span } = this;
    const { row } = this.entity;
    const mover = baseline.movers.of(row);
    for (let lane = 0; lane < baseline.lanes; lane++) {
      baseline.next[lane] = this.count(lane);
      mover?.setVelocity(lane, Math.round(lanes[SIZE * lane + STEP] / span));
    }
    baseline.inject(row, journal);
  }
}

/** The traces of one feed's movers, those that have waited longest first. */
export class Traces {
  first: Trace | undefined = undefined;
  private last: Trace | undefined = undefined;
  private readonly byEntity = new Map<EntityImpl, Trace>();

  get size(): number {
    return this.byEntity.size;
  }

  get(entity: EntityImpl): Trace | undefined {
    return this.byEntity.get(entity);
  }

  /** Adds a trace as the last, in place of any that its entity had. */
  add(trace: Trace): Trace {
    this.delete(trace.entity);
    this.byEntity.set(trace.entity, trace);
    return this.link(trace);
  }

  /** Makes one of the traces the last. */
  requeue(trace: Trace): Trace {
    this.unlink(trace);
    return this.link(trace);
  }

  delete(entity: EntityImpl): Trace | undefined {
    const trace = this.byEntity.get(entity);
    if (trace && this.byEntity.delete(entity)) this.unlink(trace);
    return trace;
  }

  private link(trace: Trace): Trace {
    trace.previous = this.last;
    trace.next = undefined;
    if (this.last) this.last.next = trace;
    else this.first = trace;
    return (this.last = trace);
  }

  private unlink({ previous, next }: Trace): void {
    if (previous) previous.next = next;
    else this.first = next;
    if (next) next.previous = previous;
    else this.last = previous;
  }
}
