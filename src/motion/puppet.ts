/**
 * A node that this client runs ahead of the server. Its columns show the predicted state, except while frames are
 * applied: those are changes to the confirmed state, which is put back for them.
 */
import type { SimulationDef } from '../assets/simulation.js';
import { BitSink } from '../bits/sink.js';
import { repointed } from '../schema/values/links.js';
import { sameBytes } from '../schema/values/scalars.js';
import type { Raw } from '../schema/values/type.js';
import type { Column } from '../world/column.js';
import type { EntityImpl } from '../world/entity.js';
import { ALIVE, DYING, GONE } from '../world/flags.js';
import type { Picture } from './picture.js';
import type { Pictures } from './pictures.js';
import { type FieldSite, put, Sites } from './sites.js';

/** Engines differ in the last digits of `Math.sin` and its like. */
const TOLERANCE = 1e-9;

class State {
  tick = -1;
  /** False after a despawn that is only predicted. */
  alive = true;
  readonly numbers: Float64Array;
  readonly values: Raw[] = [];

  constructor(sites: Sites) {
    this.numbers = new Float64Array(sites.count);
  }
}

/** Numbers inside a list, a struct or an optional reach a client rounded, so they can only be compared that way. */
function sameOnWire({ type, table }: Column, a: Raw, b: Raw): boolean {
  if (a === b || type.same(a, b)) return true;
  if (type.depth === 0) return false;
  const [left, right] = [a, b].map((raw) => {
    const out = new BitSink();
    let isLocal = false;
    type.refs(raw, (id) => (isLocal ||= id < 0));
    if (!isLocal) type.write(out, raw, table.core);
    return out.toBytes();
  });
  return sameBytes(left, right);
}

export class Puppet {
  readonly sites: Sites;
  readonly simulations: readonly SimulationDef[];
  readonly pictures: readonly Picture[];
  readonly confirmed: State;
  readonly head: State;
  /** It is simulated only in the ticks after this one. */
  bornTick = -1;
  private readonly history: State[] = [];
  /** The newest copy of each value. States share it until it changes. */
  private readonly copies: Raw[] = [];
  /** The guarded fields that the last frame showed, and those about which frames say nothing. */
  private readonly shown = new Set<FieldSite>();
  private readonly hidden = new Set<FieldSite>();

  /** @param depth How many ticks it remembers. */
  constructor(
    readonly root: EntityImpl,
    pictures: Pictures,
    private readonly depth: number,
  ) {
    const sites = (this.sites = new Sites(root));
    this.simulations = root.table.core.protocol.simulationsOf.get(root.entry) ?? [];
    this.pictures = sites.members.flatMap((member) =>
      member.table.stores.flatMap((store) => pictures.obtain(member, store) ?? []),
    );
    this.confirmed = new State(sites);
    this.head = new State(sites);
  }

  get isGone(): boolean {
    return this.root.life === GONE;
  }

  save(state: State): void {
    const { copies } = this;
    const { numbers, values } = this.sites;
    state.alive = this.root.alive;
    for (const { entity, column, at } of numbers) {
      const { data, width } = column;
      for (let axis = 0; axis < width; axis++) state.numbers[at + axis] = data[entity.row * width + axis];
    }
    for (let i = 0; i < values.length; i++) {
      const { entity, column } = values[i];
      if (i === copies.length || !column.equals(entity.row, copies[i])) {
        copies[i] = column.clone(entity.row);
        column.settle(entity.row);
      }
      state.values[i] = copies[i];
    }
  }

  restore(state: State): void {
    const { numbers, values } = this.sites;
    this.setAlive(state.alive);
    for (const { entity, column, at } of numbers) {
      const { data, width } = column;
      for (let axis = 0; axis < width; axis++) data[entity.row * width + axis] = state.numbers[at + axis];
    }
    for (let i = 0; i < values.length; i++) put(values[i], state.values[i]);
  }

  /** A despawn that is only predicted takes the node out of queries and signals nothing, so that it can be undone. */
  setAlive(alive: boolean): void {
    if (alive === this.root.alive) return;
    for (const member of this.sites.members) {
      member.life = alive ? ALIVE : DYING;
      member.table.version++;
      member.table.core.gains++;
      member.table.core.losses++;
    }
  }

  /** Keeps what the columns have as the state at the end of a tick. */
  record(tick: number): void {
    const state = (this.history[tick % this.depth] ??= new State(this.sites));
    state.tick = tick;
    this.save(state);
    for (const picture of this.pictures) picture.sample(tick);
  }

  predictedAt(tick: number): State | undefined {
    const state = this.history[tick % this.depth];
    return state?.tick === tick ? state : undefined;
  }

  /** Call once after frames. A field that has just been hidden is compared one last time, so that its value goes. */
  reviewGuards(): void {
    for (const site of this.sites.guarded) {
      if (site.entity.sees(site.column.store.component, site.column.field!.name)) {
        this.shown.add(site);
        this.hidden.delete(site);
      } else if (!this.shown.delete(site)) this.hidden.add(site);
    }
  }

  /** Before a replay from the confirmed state: keeps what was predicted where that state has nothing better. */
  resume(tick: number): void {
    const { confirmed, hidden, sites } = this;
    const state = this.predictedAt(tick);
    if (!state) return;
    for (const site of sites.numbers) {
      if (!hidden.has(site)) continue;
      const { data, width } = site.column;
      data.set(state.numbers.subarray(site.at, site.at + width), site.entity.row * width);
    }
    sites.values.forEach((site, i) => {
      const value = state.values[i];
      if (value === confirmed.values[i]) return;
      if (hidden.has(site) || sameOnWire(site.column, value, confirmed.values[i])) put(site, value);
    });
  }

  /** Puts the server's ids in place of those that predicted spawns had, in the columns and in every state. */
  repoint(ids: ReadonlyMap<number, number>): void {
    this.sites.values.forEach((site, i) => {
      const { type, table } = site.column;
      if (type.rules.length === 0) return;
      const done = new Map<Raw, Raw>();
      const next = (raw: Raw): Raw => {
        if (!done.has(raw)) done.set(raw, repointed(type, raw, ids, table.core));
        return done.get(raw);
      };
      for (const values of [this.copies, this.confirmed.values, this.head.values])
        if (i < values.length) values[i] = next(values[i]);
      this.history.forEach(({ values }) => (values[i] = next(values[i])));
      put(site, next(site.column.raw(site.entity.row)));
    });
  }

  /** The first field in which a state is not the confirmed one. */
  firstError({ numbers, values }: State): FieldSite | undefined {
    const { confirmed, hidden, sites } = this;
    for (const site of sites.numbers) {
      for (let i = site.at; i < site.at + site.column.width; i++) {
        const right = confirmed.numbers[i];
        const tolerance = site.column.element.kind === 'float' ? TOLERANCE * Math.max(1, Math.abs(right)) : 0;
        if (Math.abs(numbers[i] - right) > tolerance && !hidden.has(site)) return site;
      }
    }
    return sites.values.find(
      (site, i) => !sameOnWire(site.column, values[i], confirmed.values[i]) && !hidden.has(site),
    );
  }

  /** The confirmed value of one field, as it is stored; undefined if it is none of this node's. */
  confirmedOf(entity: EntityImpl, column: Column): Raw {
    const { confirmed, sites } = this;
    const isIt = (site: FieldSite): boolean => site.entity === entity && site.column === column;
    const site = sites.numbers.find(isIt);
    if (!site) return confirmed.values[sites.values.findIndex(isIt)];
    const values = Array.from(confirmed.numbers.subarray(site.at, site.at + site.column.width));
    return site.column.axes ? { values } : values[0];
  }
}
