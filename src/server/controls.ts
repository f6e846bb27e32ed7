/** One connection's inputs and writes, and what its frames say privately about them and about motion. */
import type { SimulationDef } from '../assets/simulation.js';
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import { malformed, ReplicationError } from '../errors.js';
import type { Limits } from '../limits.js';
import { type Binding, type Receipt, writeBindings, writeControls } from '../motion/control-part.js';
import { InputBuffer } from '../motion/input-buffer.js';
import { readInputPacket, type Watch } from '../motion/input-packet.js';
import { ticksIn } from '../motion/inputs.js';
import type { InputStats } from '../motion/reports.js';
import { SharedNode } from '../motion/shared-node.js';
import type { NumberSite } from '../motion/sites.js';
import type { Peer } from '../schema/handles.js';
import { type Raw, Rejection } from '../schema/values/type.js';
import type { Layouts } from '../wire/layout.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import { ABSENT, GUARDED } from '../world/flags.js';
import type { ServerFeed } from './feed.js';
import type { Guards } from './guards.js';
import type { ViewImpl } from './view.js';
import { WriteQueue } from './write-queue.js';

/** A client sends one packet a tick. After a stall they all arrive at once. */
const PACKETS_PER_TICK = 4;
const BURST_MS = 10_000;
/** In a cluster an input must come this much earlier, to be passed on when the tick before its own is sent. */
const RELAY_EIGHTHS = 5;
const NO_INPUTS = { missingInputs: 0, lateInputs: 0, earlyInputs: 0, repeatedInputs: 0, droppedInputs: 0 };

export interface Controller extends Peer {
  readonly view: ViewImpl;
  readonly controls: Controls;
  /** Whether it gets no frames for now. */
  readonly isPaused: boolean;
  readonly isRemote: boolean;
}

export class Controls {
  /** How many ticks before the running one the client was drawing, when it made the call or input that is running. */
  lagTicks = 0;
  /** Undefined if the protocol takes no input. */
  readonly buffer: InputBuffer | undefined;
  readonly writes: WriteQueue;
  /** For its next frame. */
  readonly jumps = new Set<EntityImpl>();
  private bindings: Binding[] = [];
  /** The nodes that it simulates, and those of others among them that it has asked for. */
  readonly shared = new Map<EntityImpl, SharedNode>();
  private readonly watched = new Set<EntityImpl>();
  private oldest: { readonly tick: number; readonly arrivedMs: number } | undefined = undefined;
  private receipt: Receipt | undefined = undefined;
  private newestTick = 0;
  private credit: number;

  constructor(
    private readonly core: Core,
    private readonly limits: Limits,
    private readonly connection: Controller,
  ) {
    this.buffer = core.protocol.takesInput ? new InputBuffer(core, limits) : undefined;
    this.writes = new WriteQueue(core, limits);
    this.credit = PACKETS_PER_TICK * ticksIn(BURST_MS, core);
  }

  get stats(): InputStats {
    const { buffer, writes } = this;
    return { ...(buffer?.counts ?? NO_INPUTS), bufferedInputs: buffer?.size ?? 0, refusedWrites: writes.refused };
  }

  receive(input: BitSource, byteLength: number, nowMs: number): void {
    const { buffer, core } = this;
    if (!buffer) throw malformed('it has inputs, and this protocol takes none');
    if (--this.credit < 0) {
      throw new ReplicationError('FLOODED', `The client sent more than ${PACKETS_PER_TICK} input packets a tick.`);
    }
    try {
      const { tick, inputs, writes, watches } = readInputPacket(input, core, buffer.behind + 2);
      for (const one of inputs) {
        if (!buffer.add(one)) continue;
        if (!(one.tick > (this.oldest?.tick ?? Infinity))) this.oldest = { tick: one.tick, arrivedMs: nowMs };
        if (core.relay && !buffer.lacks(one.tick))
          core.relay.heardInput(this.connection, { ...one, raws: this.screened(one.raws) });
      }
      if (tick - core.tick > buffer.ahead) return;
      this.writes.add(writes, byteLength);
      if (tick > this.newestTick) for (const watch of watches) this.watch(watch);
      this.newestTick = Math.max(this.newestTick, tick);
    } catch (error) {
      if (!(error instanceof Rejection)) throw error;
      buffer.counts.droppedInputs++;
    }
  }

  screened(raws: readonly Raw[]): readonly Raw[] {
    return this.buffer!.screened(raws, (id, rule) => this.connection.view.holdsId(id, rule));
  }

  private watch([key, wanted]: Watch): void {
    const root = this.core.index.get(key);
    const simulations = root && this.core.protocol.simulationsOf.get(root.entry);
    if (!simulations?.every(({ sharesInputs }) => sharesInputs)) return;
    if (!wanted) this.watched.delete(root!);
    else if (this.watched.size < this.limits.simulatedNodes) this.watched.add(root!);
  }

  /** Moves on to the tick that is running. */
  take(nowMs: number): void {
    const { buffer, oldest, core } = this;
    this.credit = Math.min(this.credit + PACKETS_PER_TICK, PACKETS_PER_TICK * ticksIn(BURST_MS, core));
    this.lagTicks = buffer!.take() ?? this.lagTicks;
    this.oldest = this.receipt = undefined;
    if (!oldest) return;
    const eighths = Math.floor((8 * (nowMs - oldest.arrivedMs) * core.protocol.tickRate) / 1000);
    this.receipt = {
      tick: oldest.tick,
      eighths: Math.max(0, Math.min(7, eighths)) - (core.relay ? RELAY_EIGHTHS : 0),
      newest: this.newestTick,
    };
  }

  bind(binding: Binding): void {
    // While it gets no frames, a client predicts no farther than this.
    const { bindings, core, limits } = this;
    if (bindings.length === 0 || binding.tick - bindings[0].tick <= ticksIn(limits.rollbackMs, core))
      bindings.push(binding);
  }

  private holds(layouts: Layouts<ServerFeed>, entity: EntityImpl): boolean {
    return entity.alive && this.connection.view.holds(layouts.feedOf(entity));
  }

  hasBindings(layouts: Layouts<ServerFeed>): boolean {
    return this.bindings.length > 0 && this.keepHeldBindings(layouts);
  }

  private keepHeldBindings(layouts: Layouts<ServerFeed>): boolean {
    this.bindings = this.bindings.filter(({ entity }) => this.holds(layouts, entity));
    return this.bindings.length > 0;
  }

  /** They come before any record, so that the record of a bound node finds the predicted entity. */
  writeBindings(out: BitSink): void {
    if (this.core.protocol.simulations.length > 0) writeBindings(out, this.core, this.bindings.splice(0));
  }

  get mayHaveNews(): boolean {
    return this.buffer !== undefined || this.jumps.size > 0;
  }

  /** Writes its entry in the list of guarded fields, if there is anything to say. Call if it `mayHaveNews`. */
  write(out: BitSink, layouts: Layouts<ServerFeed>, guards: Guards): void {
    const isHeld = (entity: EntityImpl): boolean => this.holds(layouts, entity);
    const { receipt } = this;
    const jumps = [...this.jumps].filter(isHeld);
    const overrides = this.writes.takeOverrides(this.connection).filter(({ entity }) => isHeld(entity));
    this.jumps.clear();
    this.receipt = undefined;
    const start = out.bitLength;
    out.flag(true);
    out.putWide(0);
    const { relay } = this.core;
    const isStale = relay !== undefined && [...this.shared.keys()].some((root) => root.alive && relay.isStale(root));
    writeControls(out, this.core, { receipt, jumps, overrides, isStale });
    const hasNodes = this.writeShared(out, isHeld, guards);
    if (!hasNodes && !receipt && !isStale && jumps.length + overrides.length === 0) out.rewind(start);
  }

  /** A list of `1 id 0` for a node that is no longer shared and `1 id 1 shared` for one with news, ended by 0. */
  private writeShared(out: BitSink, isHeld: (entity: EntityImpl) => boolean, guards: Guards): boolean {
    const { shared, watched, connection, core } = this;
    const start = out.bitLength;
    const begin = ({ key }: EntityImpl, goesOn: boolean): void => {
      out.flag(true);
      out.putWide(key);
      out.flag(goesOn);
    };
    for (const root of watched) if (!isHeld(root)) watched.delete(root);
    for (const root of shared.keys()) {
      if (isHeld(root) && (root.extra?.owner === connection || watched.has(root))) continue;
      shared.delete(root);
      if (isHeld(root)) begin(root, false);
    }
    const mayHave = (site: NumberSite): boolean => this.mayHave(site, guards);
    const share = (root: EntityImpl): void => {
      const [from, isNew] = [out.bitLength, !shared.has(root)];
      if (isNew) shared.set(root, new SharedNode(root));
      const owner = root.extra?.owner === connection ? undefined : (root.extra?.owner as Controller | undefined);
      begin(root, true);
      out.flag(isNew);
      const isNews = shared.get(root)!.write(out, (simulation) => inputOf(owner, simulation), mayHave);
      if (!isNews && !isNew) out.rewind(from);
    };
    for (const root of core.owned.get(connection) ?? []) {
      if (core.protocol.simulationsOf.has(root.entry) && isHeld(root)) share(root);
    }
    for (const root of watched) if (root.extra?.owner !== connection) share(root);
    const hasNodes = out.bitLength > start;
    out.flag(false);
    return hasNodes;
  }

  private mayHave({ entity, column }: NumberSite, guards: Guards): boolean {
    const { table, row, entry } = entity;
    if (column.store.present[row] === ABSENT) return false;
    // The client may not hold the parent that this transform is relative to.
    if (table.independent && column.store === table.transform && entity.extra?.parent) return false;
    return (
      column.flag !== GUARDED ||
      (guards.seenBy(this.connection.view, entity) & (1 << entry.guardOf(column.field!))) !== 0
    );
  }

  /** The frames after this tick were lost, so nothing may build on them. */
  restart(appliedTick: number): void {
    this.shared.clear();
    this.writes.restart(appliedTick);
  }
}

/** This tick's input of a node's owner. */
export function inputOf(owner: Controller | undefined, simulation: SimulationDef): Raw {
  return owner?.controls.buffer!.rawOf(simulation) ?? simulation.input.initial;
}
