/** Where the nodes of a replay are. A client's world has no containers, so they are all looked at. */
import type { Core } from '../world/core.js';
import { readGround } from '../world/transforms.js';
import type { Area } from './map.js';
import { mention } from './world.js';

const MOST_DOTS = 4000;
const MOST_OWNED = 200;

const ground = new Float64Array(2);

/** Without an area, it is of everything. Of too many dots it keeps one in `stride`. */
export function placesIn({ tables }: Core, area: Area | undefined) {
  const all: [id: number, x: number, y: number, kind: number, isHeld: number][] = [];
  const kinds: string[] = [];
  const owned: { owner: number; id: number; name: string; x: number; y: number }[] = [];
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { entry, entities, independent } of tables) {
    let kind = -1;
    for (const entity of entry ? entities : []) {
      if (!entity?.alive || !entity.isRoot || (entity.extra?.parent && !independent)) continue;
      if (!readGround(entity, ground)) continue;
      const [x, y] = [ground[0], ground[1]];
      [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
      if (area && !(x >= area[0] && y >= area[1] && x <= area[2] && y <= area[3])) continue;
      const { name } = entry!.prefab ?? entry!;
      if (kind < 0) kind = kinds.includes(name) ? kinds.indexOf(name) : kinds.push(name) - 1;
      all.push([entity.key, x, y, kind, 1]);
      const owner = entity.extra?.owner?.id;
      if (owner !== undefined && owned.length < MOST_OWNED) owned.push({ ...mention(entity), owner, x, y });
    }
  }
  // By id, so that the same ones are drawn at every tick.
  let [dots, stride] = [all, 1];
  while (dots.length > MOST_DOTS) {
    stride *= 2;
    dots = dots.filter(([id]) => (Math.imul(id, 0x9e3779b1) >>> 0) * stride < 2 ** 32);
  }
  const extent: Area | undefined = left <= right ? [left, top, right, bottom] : undefined;
  return { dots, kinds, stride, owned, extent };
}
