import { BLOCKS, BLOCK_SIZE, blockCentre } from './grid.js';
import { planHouse, wallsOf } from './house.js';
import { ITEM_KINDS } from './kinds.js';
import { Random } from './random.js';
import { toWorld, type Pose } from './space.js';
import type { Block, FixtureKind, House, ItemSpot, Town } from './town.js';

const EDGE = BLOCK_SIZE / 2;
const PLOT_OFFSET = 6.2;
const RADII: Record<FixtureKind, number> = { tree: 0.35, lamp: 0.15, stall: 1.6, fountain: 3 };
const CORNERS = [
  [-1, -1],
  [1, -1],
  [-1, 1],
  [1, 1],
] as const;

interface Draft {
  readonly random: Random;
  readonly houses: House[];
  readonly carts: Pose[];
  readonly items: ItemSpot[];
}

/** Lays the town out. Server and page each call this with the same seed, so the scenery is never sent. */
export function createTown(seed = 7): Town {
  const draft: Draft = { random: new Random(seed), houses: [], carts: [], items: [] };
  const blocks: Block[] = [];
  for (let row = 0; row < BLOCKS; row++) {
    for (let column = 0; column < BLOCKS; column++) blocks.push(planBlock(column, row, draft));
  }
  const starts = [-1.2, 1.2, -3.6, 3.6].map((x): Pose => ({ x, z: 6, yaw: 0 }));
  return { blocks, houses: draft.houses, carts: draft.carts, items: draft.items, starts };
}

function planBlock(column: number, row: number, draft: Draft): Block {
  const middle = (BLOCKS - 1) / 2;
  const across = Math.abs(column - middle);
  const along = Math.abs(row - middle);
  const isSquare = across % 3 === 0 && across === along;
  const isPark = Math.max(across, along) > 1 && draft.random.next() < 0.15;
  const block: Block = {
    kind: isSquare ? 'square' : isPark ? 'park' : 'houses',
    x: blockCentre(column),
    z: blockCentre(row),
    houses: [],
    fixtures: [],
    walls: [],
  };
  for (const [x, z] of CORNERS) addFixture(block, 'lamp', x * (EDGE - 0.3), z * (EDGE - 0.3), draft);
  if (block.kind === 'square') planSquare(block, draft);
  else if (block.kind === 'park') planPark(block, draft);
  // Houses face the nearer of the town's two axes, so the central square is ringed by doors.
  else planHouses(block, across > along, draft);
  return block;
}

function addFixture(block: Block, kind: FixtureKind, x: number, z: number, draft: Draft, yaw = 0): void {
  block.fixtures.push({
    kind,
    x: block.x + x,
    z: block.z + z,
    yaw,
    radius: RADII[kind],
    look: draft.random.int(65536),
  });
}

function planSquare(block: Block, draft: Draft): void {
  addFixture(block, 'fountain', 0, -1, draft);
  for (const side of [-1, 1]) {
    addFixture(block, 'stall', side * 5.5, -9, draft, -side * 0.25);
    addFixture(block, 'stall', side * 10, -3.5, draft, -side * 1);
    addFixture(block, 'tree', side * 10.5, -8.5, draft);
    draft.carts.push({ x: block.x + side * 7.5, z: block.z + 4, yaw: side * 2.4 });
  }
  ITEM_KINDS.forEach((kind, index) => {
    const angle = (index - (ITEM_KINDS.length - 1) / 2) * 0.5;
    draft.items.push({ kind, ...toWorld({ x: block.x, z: block.z - 1, yaw: angle }, 0, 5) });
  });
}

function planPark(block: Block, draft: Draft): void {
  const { random } = draft;
  for (const x of [-7.5, 0, 7.5]) {
    for (const z of [-7.5, 0, 7.5]) addFixture(block, 'tree', x + random.range(-2, 2), z + random.range(-2, 2), draft);
  }
  for (const [x, z] of CORNERS) draft.items.push({ kind: 'apple', x: block.x + x * 3.75, z: block.z + z * 3.75 });
}

function planHouses(block: Block, faceAlongX: boolean, draft: Draft): void {
  const { random } = draft;
  for (const [x, z] of CORNERS) {
    const yaw = faceAlongX ? (x * Math.PI) / 2 : z > 0 ? 0 : Math.PI;
    const plot = { x: block.x + x * PLOT_OFFSET, z: block.z + z * PLOT_OFFSET, yaw };
    const house = planHouse(draft.houses.length, plot, random);
    draft.houses.push(house);
    block.houses.push(house);
    block.walls.push(...wallsOf(house));
    if (random.next() < 0.4) draft.items.push({ kind: random.pick(ITEM_KINDS), x: house.x, z: house.z });
    if (random.next() < 0.7) addFixture(block, 'tree', x === z ? x * 10 : 0, x === z ? 0 : z * 10, draft);
  }
  addFixture(block, 'tree', 0, 0, draft);
  if (random.next() < 0.25) draft.carts.push({ x: block.x + 3, z: block.z + EDGE + 1.3, yaw: Math.PI / 2 });
}
