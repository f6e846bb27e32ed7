/**
 * What is asked of a ghost's authority. An entity's errands are repeated on its container's subject until they are
 * acknowledged, and the number of the last one that was done travels with it. So each is done once and in order,
 * wherever the entity goes meanwhile.
 */
import { ticksIn } from '../motion/inputs.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import type { Errand, Request } from './blocks.js';
import type { Channels } from './channels.js';
import type { Holdings } from './holdings.js';
import type { Parcel } from './ledger.js';
import type { Post } from './post.js';
import type { Roster } from './roster.js';

const RESEND_TICKS = 3;
/** Longer than a takeover, so that an errand outlives a crash. */
const GIVE_UP_MS = 10_000;
const MOST_WAITING = 65_536;

interface Waiting extends Errand {
  tick: number;
  readonly failed: ((reason: string) => void) | undefined;
}

type Sender<T> = (ghost: EntityImpl, body: T, failed?: (reason: string) => void) => void;

export class Errands {
  private readonly waiting = new Map<EntityImpl, { errands: Waiting[]; sentTick: number }>();
  private count = 0;
  private serial = 0;
  private received: (readonly [key: number, errands: readonly Errand[], from: number])[] = [];
  private readonly done = new WeakMap<EntityImpl, Map<number, number>>();
  private readonly handlers = new Map<string, (entity: EntityImpl, body: never, from: number) => void>();
  private readonly acknowledge: (to: number, body: readonly [key: number, serial: number]) => void;

  constructor(
    private readonly core: Core,
    private readonly post: Post,
    private readonly roster: Roster,
    private readonly holdings: Holdings,
    channels: Channels,
  ) {
    this.acknowledge = channels.define('done', ([key, serial]) => this.forget(core.index.get(key), serial));
  }

  get isIdle(): boolean {
    return this.count === 0;
  }

  /** The ghosts that errands wait for. */
  get targets(): Iterable<EntityImpl> {
    return this.waiting.keys();
  }

  /** Declares a kind of errand. @returns The function that asks for one. */
  define<T>(kind: string, handler: (entity: EntityImpl, body: T, from: number) => void): Sender<T> {
    this.handlers.set(kind, handler);
    return (ghost, body, failed) => {
      if (this.count >= MOST_WAITING) return failed?.(`${MOST_WAITING} calls already wait for other servers`);
      const queue = this.waiting.get(ghost) ?? { errands: [], sentTick: 0 };
      queue.errands.push({ serial: ++this.serial, kind, body, tick: this.core.tick, failed });
      queue.sentTick = -Infinity;
      this.waiting.set(ghost, queue);
      this.count++;
    };
  }

  /** Whether something that is asked of this entity must queue: earlier errands may be waiting though it has come here. */
  isAway(entity: EntityImpl): boolean {
    return entity.isProxy || this.waiting.has(entity);
  }

  private forget(entity: EntityImpl | undefined, serial: number, reason?: string): void {
    const queue = entity && this.waiting.get(entity);
    while (queue?.errands.length && queue.errands[0].serial <= serial) {
      const { failed } = queue.errands.shift()!;
      this.count--;
      if (reason !== undefined) failed?.(reason);
    }
    if (queue?.errands.length === 0) this.waiting.delete(entity!);
  }

  /** The clock has been set forward. */
  skip(ticks: number): void {
    for (const { errands } of this.waiting.values()) for (const errand of errands) errand.tick += ticks;
  }

  heard(key: number, errands: readonly Errand[], from: number): void {
    if (this.received.length < MOST_WAITING) this.received.push([key, errands, from]);
  }

  /** The start of a tick, after handovers. */
  run(): void {
    const { self } = this.roster;
    for (const [entity, { errands }] of [...this.waiting]) {
      if (!entity.alive || entity.isProxy) continue;
      const own = [...errands];
      this.forget(entity, Infinity);
      this.perform(entity, own, self);
    }
    for (const [key, errands, from] of this.received.splice(0)) {
      const entity = this.core.index.get(key);
      if (!entity || entity.isProxy || this.roster.isSilenced(from)) continue;
      this.perform(entity, errands, from);
      this.acknowledge(from, [key, errands.at(-1)!.serial]);
    }
  }

  private perform(entity: EntityImpl, errands: readonly Errand[], from: number): void {
    const done = this.done.get(entity) ?? new Map<number, number>();
    this.done.set(entity, done);
    for (const { serial, kind, body } of errands) {
      if (serial <= (done.get(from) ?? 0)) continue;
      done.set(from, serial);
      this.handlers.get(kind)!(entity, body as never, from);
    }
  }

  flush(): void {
    const { core, post } = this;
    for (const [entity, queue] of this.waiting) {
      const ghost = this.holdings.ghosts.get(entity.key);
      const [oldest] = queue.errands;
      if (!entity.alive)
        this.forget(entity, Infinity, 'its entity ended, or went out of reach, before it was known to have run');
      else if (core.tick - oldest.tick > ticksIn(GIVE_UP_MS, core))
        this.forget(entity, oldest.serial, "its entity's server did not answer");
      else if (ghost && core.tick - queue.sentTick >= RESEND_TICKS) {
        queue.sentTick = core.tick;
        const errands = queue.errands.map(({ serial, kind, body }) => ({ serial, kind, body }));
        post.send(post.subjectOf('rpc', ghost.label), { key: entity.key, errands } satisfies Request);
      }
    }
  }

  doneFor(entity: EntityImpl): Parcel['errands'] {
    const done = [...(this.done.get(entity) ?? [])].filter(([from]) => this.roster.known.has(from));
    return done.map(([from, serial]) => [entity.key, from, serial] as const);
  }

  adopt(entities: readonly EntityImpl[], errands: Parcel['errands']): void {
    for (const entity of entities) {
      const own = errands.filter(([key]) => key === entity.key);
      if (own.length > 0) this.done.set(entity, new Map(own.map(([, from, serial]) => [from, serial])));
    }
  }
}
