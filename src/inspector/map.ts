/** Where things are: a room's containers, the views on them and the servers that have them. */
import { checkNumber } from '../checks.js';
import type { Member } from '../cluster/member.js';
import { badArgument, show } from '../errors.js';
import type { Container, ServerFeed } from '../server/feed.js';
import type { ViewImpl } from '../server/view.js';
import type { Workings } from '../server/workings.js';
import type { EntityImpl } from '../world/entity.js';
import { readGround } from '../world/transforms.js';
import type { Inspected } from './inspected.js';
import { mention } from './world.js';

/** Left, top, right and bottom, in the world's units. */
export type Area = readonly [number, number, number, number];

/** Past these, cells are merged into larger tiles, and entities are only counted. */
const MOST_TILES_ACROSS = 96;
const MOST_DOTS = 10_000;
const MOST_NAMED = 200;

export interface Tile {
  x: number;
  y: number;
  entities: number;
  /** How many views hold its most held feed, and whether the chosen view holds any. */
  holders: number;
  isHeld: boolean;
  server?: string;
}

const ground = new Float64Array(2);
const rounded = (value: number): number => Math.round(value * 100) / 100;

type Contents = ReturnType<typeof contentsOf>;

function contentsOf({ feeds }: Container, workings: Workings, view: ViewImpl | undefined) {
  let [entities, holders, isHeld] = [0, 0, false];
  for (const feed of feeds) {
    entities += feed.members.length;
    eachResting(feed, workings, () => entities++);
    holders = Math.max(holders, feed.holders.length);
    isHeld ||= view?.holds(feed) === true;
  }
  return { entities, holders, isHeld };
}

/** A run of ids also spans what the map has placed between its nodes. */
function eachResting(feed: ServerFeed, { core, replicator }: Workings, visit: (entity: EntityImpl) => void): void {
  feed.resting?.forEach((from, to) => {
    for (let key = from; key < to; key++) {
      const entity = core.index.get(key);
      if (entity && replicator.layouts.feedOf(entity) === feed) visit(entity);
    }
  });
}

/**
 * One for each node that has a place and no parent. If there are too many, cells stand for them, and it is undefined.
 * Without cells, it has one of every `stride`.
 */
function dotsOf(containers: readonly Container[], workings: Workings, area: Area, view: ViewImpl | undefined) {
  const mayThin = !workings.core.protocol.cell;
  let [seen, stride] = [0, 1];
  let dots: [id: number, x: number, y: number, kind: number, isHeld: number][] = [];
  const kinds = new Map<string, number>();
  for (const feed of containers.flatMap(({ feeds }) => feeds)) {
    const isHeld = Number(view?.holds(feed) ?? true);
    const add = (entity: EntityImpl): void => {
      const isTop = entity.isRoot && (entity.table.independent || !entity.extra?.parent);
      if (dots.length > MOST_DOTS || !entity.alive || !isTop || !readGround(entity, ground)) return;
      const [x, y] = [ground[0], ground[1]];
      if (!(x >= area[0] && y >= area[1] && x <= area[2] && y <= area[3])) return;
      if (seen++ % stride !== 0) return;
      const { name } = entity.entry.prefab ?? entity.entry;
      if (!kinds.has(name)) kinds.set(name, kinds.size);
      dots.push([entity.key, rounded(x), rounded(y), kinds.get(name)!, isHeld]);
      if (mayThin && dots.length > MOST_DOTS) [dots, stride] = [dots.filter((_, i) => i % 2 === 0), 2 * stride];
    };
    feed.members.forEach(add);
    eachResting(feed, workings, add);
    if (dots.length > MOST_DOTS) return undefined;
  }
  return { dots, stride, kinds: [...kinds.keys()] };
}

function extentOf(places: Iterable<readonly [x: number, y: number]>, size: number): Area | undefined {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of places)
    [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), Math.max(bottom, y)];
  return left <= right ? [left, top, right + size, bottom + size] : undefined;
}

/** Every cell that this server has something in, or that any server has a lease on. */
function cellsOf({ replicator: { containers } }: Workings, member: Member | undefined): Container[] {
  const cells = [...containers.cells.values()];
  for (const [key, { label, column, row }] of member?.['parts'].leases.cells ?? [])
    if (!containers.cells.has(key)) cells.push({ name: undefined, label, column, row, feeds: [] });
  return cells;
}

function tilesOf(
  cells: readonly Container[],
  merged: number,
  contents: (cell: Container) => Contents,
  member?: Member,
) {
  const tiles = new Map<string, Tile>();
  for (const cell of cells) {
    const [x, y] = [Math.floor(cell.column / merged), Math.floor(cell.row / merged)];
    const { entities, holders, isHeld } = contents(cell);
    const key = `${x},${y}`;
    const tile = tiles.get(key) ?? { x, y, entities: 0, holders: 0, isHeld: false };
    tile.entities += entities;
    tile.holders = Math.max(tile.holders, holders);
    tile.isHeld ||= isHeld;
    tile.server ??= member?.serverOf(cell.label);
    tiles.set(key, tile);
  }
  return [...tiles.values()];
}

/** The chosen view's come first, and then those of other views. */
function heldFirst(containers: readonly Container[], view: ViewImpl | undefined): Container[] {
  const rankOf = ({ feeds }: Container): number =>
    feeds.some((feed) => view?.holds(feed)) ? 0 : feeds.some(({ holders }) => holders.length > 0) ? 1 : 2;
  return [0, 1, 2].flatMap((rank) => containers.filter((one) => rankOf(one) === rank));
}

function serversOf(member: Member) {
  const { roster, leases } = member['parts'];
  const all = [...leases.all.values()];
  return [...roster.known]
    .map(([number, { beat }]) => ({
      name: beat.name,
      state: beat.state,
      entities: beat.load,
      containers: all.filter(({ holder }) => holder === number).length,
      isThis: number === roster.self,
    }))
    .sort((a, b) => a.name.localeCompare(b.name, 'en'));
}

function viewsOf({ sessions }: Workings) {
  return sessions.joined.map(({ id, view }) => ({
    connection: id,
    follows: view.follows.flatMap(({ entity, radius }) =>
      entity.alive && readGround(entity, ground)
        ? // JSON has no Infinity.
          { ...mention(entity), x: ground[0], y: ground[1], radius: radius === Infinity ? null : radius }
        : [],
    ),
  }));
}

export function checkArea(area: unknown): Area {
  if (!Array.isArray(area) || area.length !== 4) throw badArgument(`area needs four numbers, but is ${show(area)}.`);
  for (const side of area) checkNumber(side, -Number.MAX_VALUE, Number.MAX_VALUE, 'A side of area');
  return area as unknown as Area;
}

export function mapRequests(host: Inspected) {
  return {
    /** Without an area, it is of everything. */
    'map.get': (args: { room: string; connection?: number; area?: Area }) => {
      const { server, member } = host.room(args.room);
      const { workings } = server;
      const cell = workings.core.protocol.cell ?? 0;
      const view = workings.sessions.joined.find(({ id }) => id === args.connection)?.view;
      const area =
        args.area === undefined ? ([-Infinity, -Infinity, Infinity, Infinity] as const) : checkArea(args.area);
      const named = [...workings.replicator.containers.named.values()];
      const cells = cellsOf(workings, member).filter(({ column, row }) => {
        const [x, y] = [column * cell, row * cell];
        return x + cell >= area[0] && y + cell >= area[1] && x <= area[2] && y <= area[3];
      });
      const contents = (container: Container): Contents => contentsOf(container, workings, view);
      const found = dotsOf([...named, ...cells], workings, area, view);
      const extent =
        extentOf(
          cells.map(({ column, row }) => [column * cell, row * cell]),
          cell,
        ) ?? extentOf(found?.dots.map(([, x, y]) => [x, y]) ?? [], 0);
      const across = extent && cell > 0 ? Math.max(extent[2] - extent[0], extent[3] - extent[1]) / cell : 1;
      const merged = 2 ** Math.max(0, Math.ceil(Math.log2(across / MOST_TILES_ACROSS)));
      return {
        extent,
        cell,
        merged,
        tiles: tilesOf(cells, merged, contents, member),
        found,
        views: viewsOf(workings),
        namedCount: named.length,
        named: heldFirst(named, view)
          .slice(0, MOST_NAMED)
          .map((one) => ({
            name: one.label,
            server: member?.serverOf(one.label),
            ...contents(one),
          })),
        cluster: member && { servers: serversOf(member), stats: member.stats },
      };
    },
  };
}
