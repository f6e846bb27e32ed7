/** A client that is fed from a recording. Like any client it does no I/O of its own and reads no clock. */
import type { Protocol } from '../assets/protocol.js';
import { checkNumber } from '../checks.js';
import { Client, type ClientStatus } from '../client/client.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import type { Limits } from '../limits.js';
import type { Json } from '../schema/field-types.js';
import type { Stop } from '../schema/handles.js';
import { Listeners } from '../world/listeners.js';
import { Cursor } from './cursor.js';
import { badRecording } from './format.js';
import type { Reel } from './reel.js';
import { NOWHERE, prepareSeek } from './seek.js';

/** @internal */
export interface ReplayHost {
  readonly limits?: Partial<Limits>;
  readonly clock?: () => number;
  readonly runsHooks?: boolean;
}

const MOST_SPEED = 1000;
/** Callbacks that answer each seek with another would never return. */
const MOST_ASKED = 100;
/** Thirty thirtieths of a second must not reach into the next tick. */
const ROUNDING = 1e-6;

/** A client that plays a recording. `openReplay` makes one. */
export class Replay extends Client {
  /** The first tick that it can be at. Its ticks are the recorded server's. */
  readonly firstTick: number;
  /** The last tick that it can be at. */
  readonly lastTick: number;
  /** Whether the file lacks its end, as after a crash or while it is still being written. */
  readonly cutOff: boolean;
  /** What `record` was given. */
  readonly metadata: Json;
  readonly #protocol: Protocol;
  readonly #reel: Reel;
  readonly #host: ReplayHost;
  readonly #onEnd: Listeners<[]>;
  #cursor: Cursor;
  /** The moment that is drawn, in ticks. The world is at the next whole one. */
  #position = 0;
  #speed = 1;
  #paused = false;
  #lastMs: number | undefined = undefined;
  /** How much it has played, in all. Unlike the position, it never goes back. */
  #playedMs = 0;
  #isBusy = false;
  /** What callbacks have asked for, which must wait until the frame that they run in is done. */
  #asked: (() => void)[] = [];
  #askedCount = 0;
  /** Set in `onUpdate` and in what that asks for, which does not run it again: it may well seek every time. */
  #isInUpdate = false;

  /** @internal */
  constructor(protocol: Protocol, reel: Reel, host: ReplayHost = {}) {
    super(protocol, NOWHERE, { limits: host.limits, host: { mode: 'replay' } });
    const { core } = this.world;
    const { applier } = this;
    [this.#protocol, this.#reel, this.#host] = [protocol, reel, host];
    core.runsHooks = host.runsHooks ?? true;
    this.#onEnd = new Listeners('onEnd', core.reporter);
    this.#cursor = new Cursor(reel, 0);
    const position = (): number => this.#position;
    applier.motion.moments.clock = {
      tickAt: position,
      get pastTick() {
        return position();
      },
    };
    this.#cursor.playTo(reel.lastTick, applier, () => applier.isJoining);
    if (applier.isJoining) throw reel.empty();
    this.firstTick = this.#position = core.tick;
    this.lastTick = reel.lastTick;
    this.cutOff = reel.isCutOff;
    this.metadata = reel.header.metadata ?? null;
    this.onClose(() => reel.source.close?.());
  }

  /** `'connected'` until it is closed. */
  override get status(): ClientStatus {
    return this.closeReason ? 'closed' : 'connected';
  }

  /** Always 1. */
  override get progress(): number {
    return 1;
  }

  /** Where it is. `world.tick` is earlier only where a recorded player got no frames. */
  get tick(): number {
    return Math.ceil(this.#position - ROUNDING);
  }

  /** Whether time stands still for it. */
  get paused(): boolean {
    return this.#paused;
  }

  /** 1 is real time. */
  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    this.#speed = checkNumber(speed, 0, MOST_SPEED, 'replay.speed');
  }

  /** Goes on from where it is, or from the start if that is the end. */
  play(): void {
    this.#ask(() => {
      if (this.#position >= this.lastTick) this.#seek(this.firstTick);
      if (this.#paused) this.#lastMs = undefined;
      this.#paused = false;
    });
  }

  /** Stops its time until `play`. It can still be stepped and sought in. */
  pause(): void {
    this.#paused = true;
    // A `play` that is still waiting was called first.
    if (this.#asked.length > 0) this.#ask(() => (this.#paused = true));
  }

  /** Plays this many ticks at once, with all their signals and calls. */
  step(ticks = 1): void {
    if (!Number.isInteger(ticks) || ticks < 0)
      throw badArgument(`replay.step needs a whole number of ticks, but got ${show(ticks)}. To go back, use seek.`);
    this.#ask(() => this.#playTo(this.tick + ticks));
  }

  /** Jumps to a tick, or to the nearest that it has. Only what differs is signalled, and no call runs. */
  seek(tick: number): void {
    if (typeof tick !== 'number' || Number.isNaN(tick))
      throw badArgument(`replay.seek needs a tick from ${this.firstTick} to ${this.lastTick}, but got ${show(tick)}.`);
    this.#ask(() => this.#seek(Math.max(this.firstTick, Math.min(this.lastTick, Math.round(tick)))));
  }

  /** Runs when it has played to its last tick, where it pauses. */
  onEnd(listener: () => unknown): Stop {
    return this.#onEnd.add(listener);
  }

  /** Plays the time since the last update. `openReplay` calls it, unless it is `manual`. */
  override update(nowMs: number = this.#host.clock?.() ?? this.#lastMs ?? 0): void {
    if (!Number.isFinite(nowMs)) throw badArgument(`replay.update takes the time in ms, but got ${show(nowMs)}.`);
    if (this.#isBusy) return;
    const passedMs = this.#paused ? 0 : Math.max(0, nowMs - (this.#lastMs ?? nowMs));
    this.#lastMs = nowMs;
    this.#ask(() => {
      this.#playTo(this.#position + (passedMs * this.#speed * this.#protocol.tickRate) / 1000, true);
      this.applier.caller.expire(nowMs);
    });
  }

  #ask(work: () => void): void {
    if (this.#isBusy) return this.#defer(work);
    if (this.closeReason) return;
    this.#isBusy = true;
    try {
      work();
      while (this.#asked.length > 0 && !this.closeReason) this.#asked.shift()!();
    } finally {
      [this.#asked, this.#askedCount, this.#isBusy, this.#isInUpdate] = [[], 0, false, false];
    }
  }

  #defer(work: () => void): void {
    if (++this.#askedCount > MOST_ASKED) {
      const cause = `A replay's callbacks called seek, step or play more than ${MOST_ASKED} times in a row`;
      throw new ReplicationError('LIMIT_EXCEEDED', `${cause}. Do not seek in answer to what each seek signals.`);
    }
    const { reporter } = this.world.core;
    const isInUpdate = this.#isInUpdate;
    this.#asked.push(() => {
      this.#isInUpdate = isInUpdate;
      try {
        work();
      } catch (error) {
        // Its caller has returned, and nothing would catch this in a timer.
        reporter.report(error as ReplicationError);
      }
    });
  }

  /** @param mayPause Whether a callback that pauses, or asks for anything else, stops it at that callback's tick. */
  #playTo(wanted: number, mayPause = false): void {
    const { applier } = this;
    const { core } = this.world;
    const [from, wasPaused] = [this.#position, this.#paused];
    const to = wanted >= this.lastTick - ROUNDING ? this.lastTick : wanted;
    const isStopped = (): boolean => mayPause && (this.#paused !== wasPaused || this.#asked.length > 0);
    this.#playedMs += (1000 * (to - from)) / this.#protocol.tickRate;
    this.#position = to;
    this.#show(() => {
      applier.runWaiting();
      this.#cursor.playTo(this.tick, applier, () => !this.closeReason && !isStopped());
      if (isStopped()) this.#position = Math.max(from, Math.min(to, core.tick));
    });
    const isMoving = from < this.lastTick || (mayPause && !wasPaused);
    if (!isMoving || this.#position < this.lastTick || this.closeReason) return;
    this.#paused = true;
    if (this.cutOff) {
      const cause = `${this.#reel.source.name} is cut off after tick ${this.lastTick}`;
      core.reporter.report(badRecording(`${cause}: it was not stopped, or was not copied whole.`));
    }
    this.#onEnd.emit();
  }

  #seek(tick: number): void {
    const landing = prepareSeek(this.#protocol, this.#host.limits, this.#reel, tick);
    [this.#cursor, this.#position] = [landing.cursor, tick];
    // It lets go of the exact values that the frames had for prediction.
    this.applier.motion.restart();
    this.#show(() => landing.apply(this.applier));
  }

  /** Changes the world, and has it drawn. Nothing is predicted, and what an owner assigns does not last. */
  #show(change: () => void): void {
    const { motion } = this.applier;
    const { core } = this.world;
    const undoWrites = (): void => {
      motion.writes.sweep();
      motion.writes.giveUp(-1);
    };
    try {
      undoWrites();
      motion.begin(this.#playedMs);
      change();
      undoWrites();
    } catch (error) {
      // A frame that was left half read is not shown.
      return this.end(error as ReplicationError);
    }
    motion.begin(this.#playedMs);
    core.signals.draw.emit();
    if (this.closeReason || this.#isInUpdate) return;
    this.#isInUpdate = true;
    motion.onUpdate.emit();
    this.#isInUpdate = false;
  }
}
