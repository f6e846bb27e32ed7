/**
 * One server of a world that spans many. It does no I/O and reads no clock: a host gives it a bus and the time.
 *
 * All servers run a tick at the same time of day and publish what changed. Half a tick later each applies what the
 * others have published, and sends its clients their frames.
 */
import { ReplicationError } from '../errors.js';
import { ticksIn } from '../motion/inputs.js';
import type { Stop } from '../schema/handles.js';
import { WORLD } from '../server/feed.js';
import type { Server } from '../server/server.js';
import { type Bus, type Stored, textOf, tokenOf } from './bus.js';
import { Entry } from './entry.js';
import { settingsOf, type WorldOptions } from './options.js';
import { Parts } from './parts.js';
import { treeOf } from './records.js';
import type { Beat } from './roster.js';
import { Steward } from './steward.js';
import { LIMBO_MS } from './subscriber.js';
import type { Task } from './tasks.js';

/** After a longer stall the missed ticks are given up, or catching up would stall it again. */
const MOST_LATE_MS = 500;
const IDLE_MS = 10;

/** One server's figures for a shared world. */
export interface ClusterStats {
  /** Servers at work, this one included. */
  readonly servers: number;
  /** Containers that this server has leases on. */
  readonly containers: number;
  /** Entities that it has authority over. */
  readonly entities: number;
  /** Its copies of other servers' entities. */
  readonly ghosts: number;
  /** Hierarchies that it has sent to another server. */
  readonly handovers: number;
  /** Hierarchies that it has taken back. */
  readonly abortedHandovers: number;
  /** Blocks that were missed, and made up for by a snapshot. */
  readonly gaps: number;
  /** Dead servers that this one has taken over from. */
  readonly takeovers: number;
  /** Of its messages to other servers, without checkpoints and leases. */
  readonly bytesSent: number;
  /** Of their messages to it. */
  readonly bytesReceived: number;
}

/** `starting` runs ticks but takes no players yet. One that is `expelled` has been taken over from, and must be made anew. */
export type MemberState = 'joining' | 'starting' | 'ready' | 'draining' | 'left' | 'expelled';

export class Member {
  state: MemberState = 'joining';
  /** Set while it cannot renew its lease, and so runs no ticks. */
  isSuspended = false;
  private readonly parts: Parts;
  private readonly entry: Entry;
  private readonly steward: Steward;
  private readonly stopWatching: Stop;
  private readonly heard: (readonly [key: string, stored: Stored | undefined])[] = [];
  private isCurrent = false;
  private hasDied = false;
  private isFrozen = false;
  private wallMs = 0;
  private epochMs = 0;
  private isHalfWay = false;

  /** @param world Its name, which all its servers share. The server's setup must have finished. */
  constructor(
    private readonly server: Server,
    bus: Bus,
    world: string,
    options: WorldOptions,
  ) {
    const parts = (this.parts = new Parts(server.workings, bus, tokenOf(world), settingsOf(options)));
    this.entry = new Entry(parts);
    this.steward = new Steward(parts);
    const prefix = `${parts.prefix}.live`;
    const hear = (key: string, stored: Stored | undefined): unknown =>
      this.heard.push([key.slice(prefix.length + 1), stored]);
    this.stopWatching = bus.watch(prefix, hear, () => (this.isCurrent = true));
    parts.core.relay = parts.relay(this.entry.moreKeys);
    parts.server.replicator.rules.checkShared();
    parts.tasks.start(this.join());
  }

  get stats(): ClusterStats {
    const { roster, leases, holdings, handovers, subscriber, recovery, post } = this.parts;
    return {
      servers: roster.inState('live', 'draining').length,
      containers: leases.own.size,
      entities: this.steward.load,
      ghosts: holdings.ghosts.size,
      ...handovers.counts,
      gaps: subscriber.gaps,
      takeovers: recovery.takeovers,
      bytesSent: post.bytesSent,
      bytesReceived: post.bytesReceived,
    };
  }

  /** The name of the server that has a container's lease. */
  serverOf(container: string): string | undefined {
    const { roster, leases } = this.parts;
    return roster.known.get(leases.holderOf(container))?.beat.name;
  }

  /** Hands everything over, has its players reconnect to other servers, and ends as `left`. */
  drain(): void {
    if (this.state === 'joining') return this.end('left');
    if (this.state !== 'starting' && this.state !== 'ready') return;
    this.state = 'draining';
    this.parts.tasks.start(this.leave());
  }

  /**
   * Does what is due. If it throws, the server must be stopped.
   * @param nowMs A clock that never goes back. @param wallMs The time of day, on which all servers must agree.
   * @returns How long the next call can wait.
   */
  advance(nowMs: number, wallMs: number): number {
    const { roster, leases, tasks, core } = this.parts;
    if (this.state === 'left' || this.state === 'expelled') return Infinity;
    this.wallMs = wallMs;
    for (const [key, stored] of this.heard.splice(0)) {
      const [kind, token] = key.split('.');
      if (kind === 'server') roster.heard(Number(token), stored, nowMs);
      else leases.heard(textOf(token), stored);
    }
    roster.advance(nowMs, this.beat);
    if (roster.isExpelled) this.end(this.hasDied ? 'left' : 'expelled');
    else if (this.state === 'joining' || this.isFrozen) tasks.run(nowMs);
    else if (!roster.isValid(nowMs)) this.suspend();
    else {
      this.isSuspended = false;
      const tickMs = 1000 / core.protocol.tickRate;
      const dueMs = (): number => this.epochMs + (core.tick + (this.isHalfWay ? 0.5 : 1)) * tickMs - wallMs;
      if (dueMs() <= 0 && this.isHalfWay) this.finishTick(nowMs);
      else if (dueMs() <= 0) this.runTick(nowMs);
      return Math.max(0, Math.min(dueMs(), this.parts.settings.leaseMs / 10));
    }
    return IDLE_MS;
  }

  private readonly beat = (): Beat => {
    const { state, parts, steward } = this;
    const stage = this.hasDied ? 'dead' : state === 'joining' || state === 'draining' ? state : 'live';
    return { name: parts.settings.name, state: stage, load: steward.load, savedTick: parts.recovery.savedTick };
  };

  private suspend(): void {
    if (this.isSuspended) return;
    this.isSuspended = true;
    const cause = 'This server could not renew its lease with the broker, so it runs no ticks until it can';
    this.parts.core.reporter.report(new ReplicationError('SERVICE_FAILURE', `${cause}. Check that the broker runs.`));
  }

  private end(state: 'left' | 'expelled'): void {
    this.state = state;
    this.stopWatching();
    this.parts.post.close();
  }

  private get dueTick(): number {
    return Math.floor(((this.wallMs - this.epochMs) * this.parts.core.protocol.tickRate) / 1000);
  }

  /** Sets the clock forward. To everything that waits, no time has passed. */
  private skipTo(tick: number): void {
    const { server, core, subscriber, errands, publisher, controls } = this.parts;
    const ticks = tick - core.tick;
    if (ticks <= 0) return;
    server.skip(ticks);
    for (const part of [subscriber, errands, publisher, controls]) part.skip(ticks);
  }

  private runTick(nowMs: number): void {
    const { server, core, tasks, channels, handovers, peers, controls, errands, summons } = this.parts;
    const { holdings, whereabouts, publisher } = this.parts;
    if (this.dueTick - core.tick > ticksIn(MOST_LATE_MS, core) + 1) this.skipTo(this.dueTick - 1);
    // A block that came late may have calls of a hierarchy that is about to arrive, and to make more here.
    this.parts.subscriber.apply();
    channels.deliver(core.tick + 1);
    tasks.run(nowMs);
    if (this.state === 'left' || this.isFrozen) return;
    handovers.review();
    peers.review();
    controls.deliver();
    server.run(nowMs, () => {
      errands.run();
      summons.run();
    });
    this.isHalfWay = true;
    whereabouts.review(holdings.tops(), nowMs, this.steward.claimant);
    this.steward.review(nowMs);
    publisher.publish(whereabouts.staying, (entity) => whereabouts.labelOf(entity));
    for (const [top, { to, label }] of whereabouts.leaving) if (top.alive) handovers.send(top, to, label);
    channels.flush();
  }

  private finishTick(nowMs: number): void {
    const { server, subscriber, finder, controls, errands, moves, calls } = this.parts;
    this.isHalfWay = false;
    subscriber.apply();
    finder.review();
    subscriber.ask();
    controls.publish();
    errands.flush();
    calls.sweep();
    server.send(nowMs);
    moves.review();
  }

  private *join(): Task {
    const { parts, entry } = this;
    const { roster, post, channels, tasks, core, recovery, settings, leases, finder } = parts;
    yield () => this.isCurrent;
    ({ epochMs: this.epochMs } = yield* entry.readCharter(this.wallMs));
    roster.self = post.sender = yield* entry.takeNumber();
    channels.open();
    yield () => roster.isValid(tasks.nowMs) && roster.known.has(roster.self);
    if (!(yield* entry.found())) this.discardSetup();
    const joinedMs = tasks.nowMs;
    this.skipTo(this.dueTick);
    recovery.savedTick = core.tick;
    this.state = 'starting';
    roster.hurry();
    tasks.start(recovery.saveEvery(settings.checkpointMs));
    tasks.start(recovery.watchOver());
    // A player who came before the dead are taken over from would find an empty world.
    const isHeard = (member: number): boolean =>
      member === roster.self || (roster.known.get(member)!.sinceMs > joinedMs && !roster.isSilenced(member));
    yield () =>
      [...roster.known.keys()].every(isHeard) && (leases.holderOf(WORLD) === 0 || finder.want(leases.all.get(WORLD)));
    if (this.state === 'starting') this.state = 'ready';
  }

  /** Singletons and the like stay as ghosts, so that the handles which the setup took are good. */
  private discardSetup(): void {
    const { holdings, whereabouts, core, settings } = this.parts;
    for (const top of holdings.tops()) {
      if (whereabouts.labelOf(top) !== WORLD) holdings.drop(top);
      else holdings.giveUp(treeOf(top), 0, WORLD, core.tick + ticksIn(LIMBO_MS + 2 * settings.leaseMs, core));
    }
  }

  private *leave(): Task {
    const { roster, handovers, whereabouts, leases, channels, errands, server, tasks, recovery, checkpoints } =
      this.parts;
    const isLast = (): boolean => roster.inState('live').every((member) => member === roster.self);
    const { sessions, room } = server;
    this.steward.isDraining = true;
    handovers.isTaking = false;
    roster.hurry();
    this.server.draining.emit(room.reconnectMs);
    if (!isLast()) sessions.dropAll(new ReplicationError('SHUTDOWN', 'The server is shutting down.'));
    const { seen, sent } = handovers.ledger;
    // Its ledger may be all that keeps an entity from being restored twice, until every checkpoint is newer.
    const isEmpty = (): boolean =>
      whereabouts.staying.size + leases.own.size + seen.size + sent.size + sessions.joined.length === 0;
    yield () => isLast() || (isEmpty() && channels.isIdle && errands.isIdle);
    if (isEmpty()) {
      yield* recovery.stop();
      yield* checkpoints.erase(roster.self);
      this.hasDied = true;
      yield* tasks.remove(`live.server.${roster.self}`);
      return this.end('left');
    }
    // The last one leaves the world in a checkpoint, and marks itself dead so that the next need not wait for its lease.
    sessions.stop(new ReplicationError('SHUTDOWN', 'The server stopped.'));
    this.isFrozen = true;
    yield* recovery.save();
    yield* recovery.stop();
    this.hasDied = true;
    roster.hurry();
  }
}
