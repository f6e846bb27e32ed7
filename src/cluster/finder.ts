/** Decides which containers this server wants from others, and finds entities whose container it does not know. */
import { ticksIn } from '../motion/inputs.js';
import { WORLD } from '../server/feed.js';
import { cellKey, Reach } from '../server/grid.js';
import type { Workings } from '../server/workings.js';
import type { EntityImpl } from '../world/entity.js';
import { readGround } from '../world/transforms.js';
import type { Channels } from './channels.js';
import type { Errands } from './errands.js';
import type { Holdings } from './holdings.js';
import type { Lease, Leases } from './leases.js';
import type { Peers } from './peers.js';
import type { Roster } from './roster.js';
import type { Subscriber } from './subscriber.js';
import type { Whereabouts } from './whereabouts.js';

const REVIEW_TICKS = 4;
const ASK_TICKS = 12;
/** How long an entity is looked for, counting only the time in which every server answers. */
const SEARCH_MS = 3000;

export interface FinderParts {
  readonly server: Workings;
  readonly roster: Roster;
  readonly leases: Leases;
  readonly channels: Channels;
  readonly holdings: Holdings;
  readonly subscriber: Subscriber;
  readonly whereabouts: Whereabouts;
  readonly errands: Errands;
  readonly peers: Peers;
}

type Found = (entity: EntityImpl | undefined) => void;

interface Search {
  label: string | undefined;
  askedTick: number;
  ticksLeft: number;
  readonly found: Found[];
}

export class Finder {
  private readonly searches = new Map<number, Search>();
  private readonly holders = new Map<string, number>();
  private readonly ground = new Float64Array(2);
  private readonly ask: (to: number, keys: number[]) => void;
  private version = -1;
  private isSettled = true;

  constructor(private readonly parts: FinderParts) {
    const { channels, server, whereabouts } = parts;
    const answer = channels.define<readonly [number, string]>('there', ([key, label]) => {
      const search = this.searches.get(key);
      if (search) search.label = label;
    });
    this.ask = channels.define('where', (keys, from) => {
      for (const key of keys) {
        const entity = server.core.index.get(key);
        if (entity && !entity.isProxy) answer(from, [key, whereabouts.labelOf(entity)]);
      }
    });
  }

  /** Runs `found` once this server holds an entity, as a ghost or otherwise, or without it if no server has it. */
  find(key: number, label: string | undefined, found?: Found): void {
    const { core } = this.parts.server;
    const entity = core.index.get(key);
    if (entity && found) return found(entity);
    const search = this.searches.get(key) ?? {
      label,
      askedTick: label ? core.tick : -Infinity,
      ticksLeft: 0,
      found: [],
    };
    search.ticksLeft = Math.max(search.ticksLeft, ticksIn(found ? SEARCH_MS : 1000, core));
    if (found) search.found.push(found);
    this.searches.set(key, search);
  }

  /** Call each tick, after ghosts are applied. */
  review(): void {
    const { server, leases, errands } = this.parts;
    const { core, sessions } = server;
    const isDue = core.tick % REVIEW_TICKS === 0 || leases.version !== this.version;
    this.version = leases.version;
    if (isDue) this.isSettled = this.parts.roster.isSettled;
    for (const connection of sessions.joined) {
      const { view } = connection;
      for (const { entity } of view.follows) this.cherish(entity);
      for (const root of core.owned.get(connection) ?? []) this.keep(root);
      if (!isDue && connection.frames > 0) continue;
      for (const root of view.marks.keys()) this.cherish(root);
      for (const label of view.subscriptions.keys()) this.want(leases.all.get(label));
      for (const { entity, radius } of view.follows) this.wantAround(entity, radius);
    }
    for (const entity of errands.targets) this.keep(entity);
    this.search();
    if (!isDue) return;
    this.want(leases.all.get(WORLD));
    for (const { column, row } of leases.own.values()) {
      for (let i = 0; i < 9 && column === column; i++)
        this.want(leases.cells.get(cellKey(column + (i % 3) - 1, row + Math.floor(i / 3) - 1)));
    }
    if (this.holders.size > 2 * this.parts.subscriber.size + 64) this.holders.clear();
  }

  /** A cell more than a view holds, so that what comes into it is already here. @returns Whether all of it is. */
  wantAround(entity: EntityImpl, radius: number): boolean {
    const { ground } = this;
    const { scale } = this.parts.server.replicator.containers;
    if (scale === 0 || !entity.alive || !readGround(entity, ground)) return true;
    const [reach, cells]: [Reach, Lease[]] = [new Reach(radius * scale + 1), []];
    reach.moveTo(ground[0] * scale, ground[1] * scale);
    reach.collect(this.parts.leases.cells, cells);
    return cells.reduce((hasAll, cell) => this.want(cell) && hasAll, true);
  }

  /** @returns Whether this server has all that there is in a container. */
  want(lease: Lease | undefined): boolean {
    const { subscriber, roster } = this.parts;
    if (!lease || lease.holder === roster.self) return true;
    const { label, holder } = lease;
    subscriber.want(label);
    if ((this.holders.get(label) ?? holder) !== holder) subscriber.askAnew(label);
    this.holders.set(label, holder);
    return subscriber.has(label);
  }

  /** Follows a ghost wherever it goes. If news of it stops, its server has died or a block was lost. */
  private keep(entity: EntityImpl): void {
    const { holdings, subscriber, server } = this.parts;
    const ghost = entity.alive && entity.isProxy ? holdings.ghosts.get(entity.key) : undefined;
    if (!ghost) return;
    subscriber.want(ghost.label);
    if (server.core.tick - subscriber.newsTickOf(ghost) > 2 * ASK_TICKS) this.find(entity.key, undefined);
  }

  /** A view's request ends with its entity, so that is not let go while it may still turn up. */
  private cherish(entity: EntityImpl): void {
    const { holdings, subscriber, server } = this.parts;
    this.keep(entity);
    for (let one: EntityImpl | undefined = entity; one?.alive && one.isProxy; one = one.extra?.parent) {
      const ghost = holdings.ghosts.get(one.key)!;
      const isFresh = server.core.tick - subscriber.newsTickOf(ghost) <= 2 * ASK_TICKS;
      if (isFresh || !this.isSettled) ghost.graceTicks = ticksIn(SEARCH_MS, server.core);
    }
  }

  private search(): void {
    const { server, subscriber, peers } = this.parts;
    const { tick, index } = server.core;
    const asked: number[] = [];
    for (const [key, search] of this.searches) {
      const entity = search.found.length > 0 ? index.get(key) : undefined;
      if (entity || (this.isSettled && --search.ticksLeft < 0)) {
        this.searches.delete(key);
        for (const found of search.found) server.core.reporter.run('a view', found, entity);
      }
      if (search.label !== undefined) subscriber.want(search.label);
      if (entity || tick - search.askedTick < ASK_TICKS) continue;
      search.askedTick = tick;
      asked.push(key);
    }
    if (asked.length > 0) peers.tellAll(this.ask, asked);
  }
}
