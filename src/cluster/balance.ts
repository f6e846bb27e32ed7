/** Chooses which containers a server gives away. Each keeps a compact area, since its work grows with its border. */
import { cellKey } from '../server/grid.js';
import { isCell, type Lease, type Leases } from './leases.js';
import type { Roster } from './roster.js';

/** A difference in load that is not worth moving anything for: a share of the mean, and a number of entities. */
const TOLERATED_SHARE = 0.15;
const TOLERATED_LOAD = 16;

type Point = readonly [column: number, row: number];

function middleOf(cells: readonly Lease[]): Point {
  const mean = (of: (cell: Lease) => number): number => cells.reduce((sum, cell) => sum + of(cell), 0) / cells.length;
  return [mean(({ column }) => column), mean(({ row }) => row)];
}

/** The way from a server's area to another's or, if that has none, along its own longer side. */
function directionOf(own: readonly Lease[], theirs: readonly Lease[]): Point {
  const [x, y] = middleOf(own);
  if (theirs.length > 0) return [middleOf(theirs)[0] - x, middleOf(theirs)[1] - y];
  const spread = own.reduce((sum, { column, row }) => sum + (column - x) ** 2 - (row - y) ** 2, 0);
  return spread >= 0 ? [1, 1e-3] : [1e-3, 1];
}

function neighboursOf({ own, cells }: Leases): Set<number> {
  const found = new Set<number>();
  for (const { column, row } of own.values()) {
    for (const [dx, dy] of [
      [1, 0],
      [-1, 0],
      [0, 1],
      [0, -1],
    ])
      found.add(cells.get(cellKey(column + dx, row + dy))?.holder ?? 0);
  }
  return found;
}

/** The server to give load to, and how much. The busiest pairs with the idlest, so that no two pick the same. */
function partnerOf(roster: Roster, leases: Leases, load: number): { member: number; amount: number } | undefined {
  const loadOf = (member: number): number => roster.known.get(member)!.beat.load;
  const members = roster.inState('live').filter((member) => roster.isTaking(member));
  members.sort((a, b) => loadOf(b) - loadOf(a) || a - b);
  const mean = members.reduce((sum, member) => sum + loadOf(member), 0) / members.length;
  const tolerated = TOLERATED_SHARE * mean + TOLERATED_LOAD;
  const rank = members.indexOf(roster.self);
  let member = members.at(-1 - rank)!;
  if (rank < 0 || load - loadOf(member) <= 2 * tolerated) return undefined;
  // A far server that has an area of its own would get an island.
  const neighbours = neighboursOf(leases);
  const nearest = members.findLast((other) => neighbours.has(other) && load - loadOf(other) > tolerated);
  if (loadOf(member) > mean / 2 && nearest !== undefined) member = nearest;
  return { member, amount: (load - loadOf(member)) / 2 };
}

/** @param loads The entities in each of this server's containers. */
export function rebalance(
  roster: Roster,
  leases: Leases,
  loads: ReadonlyMap<string, number>,
  isFree: (label: string) => boolean,
): boolean {
  const partner = partnerOf(
    roster,
    leases,
    [...loads.values()].reduce((sum, load) => sum + load, 0),
  );
  if (!partner) return false;
  const own = [...leases.own.values()].filter(({ label }) => isFree(label));
  const cells = own.filter(isCell);
  const [dx, dy] = directionOf(
    cells,
    [...leases.cells.values()].filter(({ holder }) => holder === partner.member),
  );
  cells.sort((a, b) => (b.column - a.column) * dx + (b.row - a.row) * dy);
  let left = partner.amount;
  for (const { label } of [...cells, ...own.filter((lease) => !isCell(lease))]) {
    const load = loads.get(label) ?? 0;
    if (load < 2 * left && leases.pass(label, partner.member)) left -= load;
  }
  return left < partner.amount;
}

/** The server that is to get a container from one that drains: that with the nearest cell, or else the idlest. */
export function heirOf(
  roster: Roster,
  leases: Leases,
  { column, row }: { column: number; row: number },
): number | undefined {
  let [nearest, least] = [0, Infinity];
  for (const other of leases.cells.values()) {
    const distance = Math.hypot(other.column - column, other.row - row);
    if (distance < least && other.holder !== roster.self && roster.isTaking(other.holder))
      [nearest, least] = [other.holder, distance];
  }
  const others = roster.inState('live').filter((member) => member !== roster.self && roster.isTaking(member));
  return nearest || others.sort((a, b) => roster.known.get(a)!.beat.load - roster.known.get(b)!.beat.load)[0];
}
