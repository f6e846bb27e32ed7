/**
 * What a room's setup has spawned and loaded. After a reload the setup runs again, and its nth instance of a prefab or
 * map is taken for the same thing as before: it gets the old ids and then the old state, so its handle stays good.
 */
import { MapLayout } from '../../assets/layout.js';
import type { PrefabDef } from '../../assets/prefab.js';
import type { Core } from '../../world/core.js';

interface Range {
  readonly base: number;
  readonly count: number;
}

export class Ledger {
  /** The first id of each instance that the setup has made again, by the one that it had. */
  readonly pins = new Map<number, number>();
  /** The ids of what no earlier setup made. */
  readonly added = new Set<number>();
  /** By prefab or map. What only an earlier setup made stays listed, since it stays in the world. */
  private readonly ranges = new Map<string, Range[]>();
  private readonly counts = new Map<string, number>();

  /** Notes what is made from now until `close`. */
  constructor(
    private readonly core: Core,
    earlier?: Ledger,
  ) {
    for (const [name, ranges] of earlier?.ranges ?? []) this.ranges.set(name, [...ranges]);
    // The earlier world runs on meanwhile, so the two must not hand out the same new ids.
    const cores = earlier ? [core, earlier.core] : [core];
    core.chooseKeys = (count, source) => {
      const take = (): number => {
        const base = Math.max(...cores.map(({ nextKey }) => nextKey));
        for (const one of cores) one.nextKey = base + count;
        return base;
      };
      return source ? this.note(source, count, take) : take();
    };
  }

  close(): void {
    this.core.chooseKeys = undefined;
  }

  private note(source: PrefabDef | MapLayout, count: number, take: () => number): number {
    const { core, ranges, counts } = this;
    const isMap = source instanceof MapLayout;
    const name = isMap ? `map ${source.map.name}` : `prefab ${source.name}`;
    const nth = counts.get(name) ?? 0;
    const known = ranges.get(name) ?? [];
    const old = known.at(nth);
    const base = old?.count === count && this.isFree(old, isMap) ? old.base : take();
    core.nextKey = Math.max(core.nextKey, base + count);
    known[nth] = { base, count };
    ranges.set(name, known);
    counts.set(name, nth + 1);
    if (old) this.pins.set(old.base, base);
    else for (let id = base; id < base + count; id++) this.added.add(id);
    return base;
  }

  /** A new singleton, or a save that the setup restored, may have taken the ids. Loads must be in the order of theirs. */
  private isFree({ base, count }: Range, isMap: boolean): boolean {
    const { core } = this;
    if (isMap && base < (core.loads.at(-1)?.base ?? 0)) return false;
    for (let id = base; id < base + count; id++) if (core.index.get(id) || core.loadOf(id)) return false;
    return true;
  }

  /** Has the maps that the earlier world loaded after its setup keep their ids too, since clients cannot unload one. */
  pinLaterLoads(earlier: Ledger): void {
    for (const { layout, base } of earlier.core.loads) {
      const count = layout.placements.length;
      const now = this.core.protocol.maps.find(({ map }) => map.name === layout.map.name);
      if (this.pins.has(base) || now?.placements.length !== count) continue;
      if (this.isFree({ base, count }, true)) this.pins.set(base, base);
    }
  }
}
