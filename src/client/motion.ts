/** A client's side of motion: it fits prediction, owner's writes and drawing around the frames that are applied. */
import type { BitSource } from '../bits/source.js';
import { malformed } from '../errors.js';
import type { Limits } from '../limits.js';
import type { Link } from '../link/link.js';
import { readBindings, readControls } from '../motion/control-part.js';
import { DrawClock } from '../motion/draw-clock.js';
import { InputLog } from '../motion/input-log.js';
import { OwnWrites } from '../motion/own-writes.js';
import type { Timeline } from '../motion/picture.js';
import { Pictures } from '../motion/pictures.js';
import { Predictor } from '../motion/predictor.js';
import type { MotionStats, Rollback } from '../motion/reports.js';
import { SharedNode } from '../motion/shared-node.js';
import { copyOf, isOwnerColumn } from '../motion/sites.js';
import type { Display, Stop } from '../schema/handles.js';
import type { Column } from '../world/column.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import type { Site } from '../world/extra.js';
import { Listeners } from '../world/listeners.js';
import type { MotionHost } from '../world/motion-host.js';
import type { World } from '../world/world.js';
import { Displays } from './displays.js';
import { InputSender } from './input-sender.js';
import type { Mirror } from './mirror.js';

/** For how long an interpolated node goes on as it went, when its next frame is late. */
const BEYOND_MS = 100;
/** The same for one that a budget slows. */
const PACED_BEYOND_MS = 1000;
/** A game loop whose time is nearer than this to the host's is on the same clock. */
const SAME_CLOCK_MS = 100;

class Moments implements Timeline {
  nowMs = 0;
  stamp = 0;
  predictedTick = 0;
  readonly beyondTicks: number;
  readonly pacedBeyondTicks: number;

  constructor(
    public clock: Pick<DrawClock, 'tickAt' | 'pastTick'>,
    private readonly writes: OwnWrites,
    tickMs: number,
  ) {
    this.beyondTicks = BEYOND_MS / tickMs;
    this.pacedBeyondTicks = PACED_BEYOND_MS / tickMs;
  }

  get drawnTick(): number {
    return this.clock.tickAt(this.nowMs);
  }

  get pastTick(): number {
    return this.clock.pastTick;
  }

  isOwn(column: Column, row: number): boolean {
    return this.writes.find(column, row) !== undefined;
  }
}

export class Motion implements MotionHost {
  readonly onRollback: Listeners<[Rollback]>;
  readonly onUpdate: Listeners<[]>;
  private readonly core: Core;
  private readonly tickMs: number;
  private readonly clock: DrawClock;
  readonly moments: Moments;
  readonly pictures: Pictures;
  private readonly log: InputLog;
  readonly writes: OwnWrites;
  private readonly predictor: Predictor;
  private readonly displays: Displays;
  private readonly sender: InputSender;
  /** What turns the host's times into the game loop's. */
  private skewMs = 0;
  /** Whether frames or a change of display wait to be reconciled. */
  private isStale = false;
  private rollbacks = 0;

  constructor(
    world: World,
    limits: Limits,
    link: Link,
    private readonly mirror: Mirror,
  ) {
    const core = (this.core = world.core);
    this.tickMs = 1000 / core.protocol.tickRate;
    this.onRollback = new Listeners('onRollback', core.reporter);
    this.onUpdate = new Listeners('onUpdate', core.reporter);
    this.clock = new DrawClock(this.tickMs);
    this.writes = new OwnWrites(core);
    this.moments = new Moments(this.clock, this.writes, this.tickMs);
    this.pictures = new Pictures(mirror.layouts, this.moments);
    this.log = new InputLog(core, limits);
    this.predictor = new Predictor(world, limits, this.log, this.pictures);
    this.displays = new Displays(core, limits);
    this.sender = new InputSender(core, limits, link, this.log, this.writes);
    core.motion = this;
    mirror.onState = () => this.confirm();
  }

  get drawnTick(): number {
    return (this.core.peer ?? this.moments).drawnTick;
  }

  get drawnMs(): number {
    return this.drawnTick * this.tickMs;
  }

  get predictedTick(): number {
    return Math.max(this.predictor.tick, this.core.tick);
  }

  get stats(): MotionStats {
    const { clock, rollbacks, log, writes } = this;
    return { delayMs: clock.delayMs, rollbacks, droppedInputs: log.dropped + writes.dropped };
  }

  input(simulation: unknown, sample: () => unknown): Stop {
    return this.log.listen(simulation, sample);
  }

  /** The start of an update. @param hostMs The same moment on the clock that packets are timed by, if that is known. */
  begin(nowMs: number, hostMs = nowMs): void {
    this.skewMs = Math.abs(nowMs - hostMs) < SAME_CLOCK_MS ? 0 : nowMs - hostMs;
    this.moments.nowMs = Math.max(this.moments.nowMs, nowMs);
    this.moments.stamp++;
  }

  beforeFrame(): void {
    if (!this.core.protocol.takesInput) return;
    this.isStale = true;
    this.predictor.isUnsure = false;
    this.predictor.rewind();
    this.writes.sweep();
    this.writes.rewind();
  }

  readBindings(input: BitSource): void {
    const { core, predictor, mirror } = this;
    if (core.protocol.simulations.length === 0) return;
    readBindings(input, core, (birth, key) => {
      const guess = predictor.guesses.take(birth);
      if (guess) mirror.adopt(guess.made, key);
    });
  }

  readControls(input: BitSource): void {
    const { core, writes } = this;
    const { receipt, jumps, overrides, isStale } = readControls(input, core);
    this.predictor.isUnsure = isStale;
    if (receipt) this.sender.heard(receipt);
    for (const entity of jumps) {
      this.pictures.cut(entity);
      core.signals.teleport.emit(entity);
    }
    for (const { entity, column } of overrides) writes.override(column, entity.row);
    const { shared } = this.predictor;
    while (input.flag()) {
      const root = core.index.get(input.getWide());
      if (!root || !core.protocol.simulationsOf.has(root.entry)) throw malformed('it shares what has no simulation');
      if (!input.flag()) shared.delete(root);
      else {
        if (input.flag() || !shared.has(root)) shared.set(root, new SharedNode(root));
        shared.get(root)!.read(input);
      }
    }
  }

  /** A frame has been read. It was there to be applied from `arrivedMs` on. */
  heard(arrivedMs: number): void {
    const { nowMs } = this.moments;
    const atMs = arrivedMs === -Infinity ? nowMs : Math.min(nowMs, arrivedMs + this.skewMs);
    this.clock.heard(this.core.tick, atMs);
    this.sender.heardFrame(atMs);
  }

  /** A frame's state is in the columns, and no callback has run yet. */
  private confirm(): void {
    this.pictures.sampleFrame();
    if (!this.core.protocol.takesInput) return;
    const { journal } = this.mirror;
    this.predictor.confirm();
    this.writes.confirm(({ entity, column }, isYielding) => {
      journal.silence(entity, column);
      if (isYielding) journal.note(entity, column);
    });
  }

  /** Frames may have been lost with a connection. */
  restart(): void {
    this.sender.restart();
    // The server starts afresh too, and so will never take back what it shared before.
    this.predictor.shared.clear();
  }

  /** The end of an update. */
  update(): void {
    const { core } = this;
    if (core.protocol.takesInput) this.predict();
    core.signals.draw.emit();
    this.onUpdate.emit();
  }

  private predict(): void {
    const { predictor, sender, moments, log, displays } = this;
    const rollback = this.isStale ? predictor.reconcile((root) => displays.of(root) !== 'interpolated') : undefined;
    this.isStale = false;
    this.writes.sweep();
    if (rollback) {
      this.rollbacks++;
      this.onRollback.emit(rollback);
    }
    const sampled = sender.sample(moments.nowMs, this.drawnTick);
    if (sampled === 'early') {
      for (const { pictures } of predictor.puppets)
        for (const picture of pictures) picture.branch(moments.predictedTick);
    }
    predictor.advance();
    moments.predictedTick = predictor.tick < log.tick ? predictor.tick : sender.clock.position;
    moments.stamp++;
    if (sampled === 'none') return;
    this.core.signals.send.emit();
    sender.send(displays.watches(predictor.shared));
  }

  drawn(entity: EntityImpl, { store }: Site): object | undefined {
    return entity.isProxy && store.isItem ? this.pictures.viewOf(entity, store) : undefined;
  }

  confirmed(entity: EntityImpl, { store, row }: Site): object | undefined {
    const puppet = this.predictor.puppetOf(entity);
    const raws = store.columns.map(
      (column) => this.writes.find(column, row)?.confirmed ?? puppet?.confirmedOf(entity, column),
    );
    if (raws.every((raw) => raw === undefined)) return undefined;
    const entries = store.columns.map((column, i) => [
      column.field!.name,
      raws[i] === undefined ? column.copy(row) : copyOf(column, raws[i]),
    ]);
    return Object.freeze(Object.fromEntries(entries) as object);
  }

  displayOf(root: EntityImpl): Display {
    return this.displays.of(root);
  }

  setDisplay(root: EntityImpl, display: unknown): void {
    this.displays.set(root, display);
    this.isStale = true;
  }

  teleported(entity: EntityImpl): void {
    if (this.core.running) for (const { trail } of this.pictures.of(entity)) trail.cut();
    else this.writes.teleport(entity);
  }

  ownsField(column: Column, row: number): boolean {
    return this.writes.owns(column, row);
  }

  mayWrite(column: Column, row: number): boolean {
    const entity = column.table.entities[row]!;
    // Whether a component is there is not rolled back, and neither is what an owner assigns.
    if (!column.field) return false;
    if (entity.key < 0 || !isOwnerColumn(column)) return this.predictor.puppetOf(entity) !== undefined;
    return !this.core.running && this.writes.touch(column, row);
  }
}
