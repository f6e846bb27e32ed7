/** A map node rests while it is as the map has it. It then has no slot, and a snapshot names it by a run of ids. */
import type { Layouts } from '../wire/layout.js';
import type { EntityImpl } from '../world/entity.js';
import { CHANGED, MOVED } from '../world/flags.js';
import { eachMember } from '../world/tree.js';

/** In place of a slot. */
export const RESTING = -1;

/** The ids from a map node's root up to the next such root. */
export function runOf({ key, table }: EntityImpl): [from: number, to: number] {
  const { base, layout } = table.core.loadOf(key)!;
  return [key, base + layout.nextNode[key - base]];
}

function hasMapValues(entity: EntityImpl, layouts: Layouts): boolean {
  const { table, row } = entity;
  const layout = layouts.of(table);
  if (layout.savers.length > 0) return false;
  if ((table.flags[row] & (MOVED | CHANGED)) === 0) return true;
  const { baseline, plain } = layout;
  baseline.sample(row);
  const sameLanes = layout.baseLanesOf(entity).every((count, lane) => count === baseline.next[lane]);
  return sameLanes && plain.every((column) => column.equals(row, layout.baseOf(entity, column)));
}

/** For a node that is new or was resting. */
export function isAsMapped(root: EntityImpl, layouts: Layouts): boolean {
  const { extra, key } = root;
  const placement = extra?.placement;
  if (!placement?.loadtime || extra!.owner) return false;
  const { parent, offset } = placement;
  if (extra!.parent?.key !== (parent && key - offset + parent.offset)) return false;
  let same = true;
  eachMember(root, (member) => void (same &&= hasMapValues(member, layouts)));
  return same;
}
