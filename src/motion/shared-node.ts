/**
 * What a client that runs a node's simulation gets about it, privately: the exact values of the fields that the wire
 * rounds and, if another owns it, that owner's inputs. Each end keeps a copy, and only changes travel.
 *
 *   shared = {0 | 1 input} for each simulation, then for each rounded field: 0 (withheld) | 1 {0 | 1 number}
 */
import type { SimulationDef } from '../assets/simulation.js';
import type { BitSink } from '../bits/sink.js';
import type { BitSource } from '../bits/source.js';
import type { Raw } from '../schema/values/type.js';
import type { EntityImpl } from '../world/entity.js';
import { type NumberSite, Sites } from './sites.js';

export class SharedNode {
  readonly sites: Sites;
  readonly simulations: readonly SimulationDef[];
  /** In the order of `simulations`. */
  readonly inputs: Raw[];
  /** NaN where the client has none. */
  private readonly exact: Float64Array;

  constructor(readonly root: EntityImpl) {
    this.sites = new Sites(root);
    this.simulations = root.table.core.protocol.simulationsOf.get(root.entry) ?? [];
    this.inputs = this.simulations.map(({ input }) => input.initial);
    this.exact = new Float64Array(this.sites.count).fill(NaN);
  }

  /** @returns Whether there was anything new. */
  write(out: BitSink, inputOf: (simulation: SimulationDef) => Raw, mayHave: (site: NumberSite) => boolean): boolean {
    const { simulations, inputs, exact, root } = this;
    let isNews = false;
    for (let i = 0; i < simulations.length; i++) {
      const { input: type } = simulations[i];
      const input = inputOf(simulations[i]);
      if (!out.flag(input !== inputs[i] && !type.same(input, inputs[i]))) continue;
      type.write(out, (inputs[i] = input), root.table.core);
      isNews = true;
    }
    for (const site of this.sites.rounded) {
      const { entity, column, at } = site;
      const { data, width } = column;
      if (!out.flag(mayHave(site))) {
        isNews ||= !Number.isNaN(exact[at]);
        exact.fill(NaN, at, at + width);
        continue;
      }
      for (let axis = 0; axis < width; axis++) {
        const value = column.repaired(data[entity.row * width + axis]);
        if (!out.flag(value !== exact[at + axis])) continue;
        if (out.flag(Math.fround(value) === value)) out.putFloat32(value);
        else out.putFloat64(value);
        exact[at + axis] = value;
        isNews = true;
      }
    }
    return isNews;
  }

  read(input: BitSource): void {
    const { exact, inputs, root } = this;
    this.simulations.forEach(({ input: type }, i) => input.flag() && (inputs[i] = type.read(input, root.table.core)));
    for (const { column, at } of this.sites.rounded) {
      const has = input.flag();
      for (let i = at; i < at + column.width; i++) {
        if (!has) exact[i] = NaN;
        else if (input.flag()) exact[i] = column.element.accept(input.flag() ? input.getFloat32() : input.getFloat64());
      }
    }
  }

  /** Puts the exact values in place of the rounded ones. */
  overlay(): void {
    const { exact } = this;
    for (const { entity, column, at } of this.sites.rounded) {
      if (Number.isNaN(exact[at])) continue;
      for (let axis = 0; axis < column.width; axis++) column.data[entity.row * column.width + axis] = exact[at + axis];
    }
  }
}
