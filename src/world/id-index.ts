/** Finds entities by id. Chained through the entities themselves, it takes half the memory of a Map. */
import { bitsFor } from '../bits/codes.js';
import type { EntityImpl } from './entity.js';

/** How many entities it makes room for on a snapshot's word. */
const MOST_AHEAD = 65_536;

export class IdIndex {
  private buckets = new Array<EntityImpl | undefined>(64).fill(undefined);
  private size = 0;

  /** Folds in the high bits, so that ids a power of two apart do not share a bucket. */
  private bucketOf(key: number): number {
    return (key ^ (key >> 7) ^ (key >> 15)) & (this.buckets.length - 1);
  }

  get(key: number): EntityImpl | undefined {
    let entity = this.buckets[this.bucketOf(key)];
    while (entity !== undefined && entity.key !== key) entity = entity.nextById;
    return entity;
  }

  add(entity: EntityImpl): void {
    if (this.size++ === this.buckets.length) this.grow(this.size + Math.min(entity.table.core.coming, MOST_AHEAD));
    this.link(entity);
  }

  delete(entity: EntityImpl): void {
    const bucket = this.bucketOf(entity.key);
    let before = this.buckets[bucket]!;
    if (before === entity) this.buckets[bucket] = entity.nextById;
    else {
      while (before.nextById !== entity) before = before.nextById!;
      before.nextById = entity.nextById;
    }
    entity.nextById = undefined;
    this.size--;
  }

  private link(entity: EntityImpl): void {
    const bucket = this.bucketOf(entity.key);
    entity.nextById = this.buckets[bucket];
    this.buckets[bucket] = entity;
  }

  private grow(least: number): void {
    const old = this.buckets;
    this.buckets = new Array<EntityImpl | undefined>(2 ** bitsFor(least)).fill(undefined);
    for (let entity of old) {
      while (entity !== undefined) {
        const next: EntityImpl | undefined = entity.nextById;
        this.link(entity);
        entity = next;
      }
    }
  }
}
