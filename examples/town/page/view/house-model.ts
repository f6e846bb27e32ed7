import { DOOR_WIDTH, WALL_THICKNESS, wallsOf } from '../../shared/house.js';
import { Random } from '../../shared/random.js';
import type { House } from '../../shared/town.js';
import type { Builder } from './builder.js';
import { SHADOW_SLANT } from './materials.js';
import { DARK_WOOD, DYES, FLOWERS, GOLD, IRON, STONE } from './palette.js';

const STOREY = 2.8;
const DOOR_HEIGHT = 2.3;
const PLASTERS = [0xfff1d6, 0xfbe0b0, 0xf9d5c5, 0xe3edda, 0xfffaf0, 0xdbe8f2];
const TILES = [0xc9553a, 0xd9773f, 0xa8453c, 0x587a9e, 0x4f8f85, 0xd3a04c];

interface Style {
  readonly plaster: number;
  readonly tiles: number;
  readonly trim: number;
  readonly flowers: number;
  readonly eaves: number;
  readonly gableInFront: boolean;
}

function styleOf(house: House): Style {
  const random = new Random(house.look);
  return {
    plaster: random.pick(PLASTERS),
    tiles: random.pick(TILES),
    trim: random.pick(DYES),
    flowers: random.pick(FLOWERS),
    eaves: STOREY + (random.next() < 0.45 ? 2.3 : 0.2),
    gableInFront: random.next() < 0.55,
  };
}

/** The shadow, path and floorboards. */
export function drawFloor(b: Builder, house: House): void {
  b.at(house, () => b.patch(0xd9c8a6, 0, 3.9, DOOR_WIDTH + 0.3, 3.3));
  const sideways = Math.abs(Math.sin(house.yaw)) > 0.5;
  const x = (sideways ? house.depth : house.width) / 2;
  const z = (sideways ? house.width : house.depth) / 2;
  const height = styleOf(house).eaves + 1;
  const dx = SHADOW_SLANT.x * height;
  const dz = SHADOW_SLANT.z * height;
  b.at({ ...house, yaw: 0 }, () =>
    b.shadow([-x, 0, -z], [x, 0, z], [x + dx, 0, z + dz], [x + dx, 0, dz - z], [dx - x, 0, dz - z]),
  );
  b.at(house, () => {
    const board = house.width / 12;
    for (let i = 0; i < 12; i++) b.patch(i % 2 ? 0xc79a63 : 0xbc8e58, (i - 5.5) * board, 0, board, house.depth);
  });
}

/** The ground storey, which stays when the roof is lifted. */
export function drawWalls(b: Builder, house: House): void {
  const style = styleOf(house);
  for (const wall of wallsOf(house)) {
    const base = wall.doorOf === undefined ? 0 : DOOR_HEIGHT;
    b.box(style.plaster, [wall.x, base, wall.z], [wall.halfX * 2, STOREY - base, wall.halfZ * 2], DARK_WOOD);
  }
  eachFacade(b, house, (length, z, isFront) => {
    const gap = isFront ? DOOR_WIDTH : 0;
    for (const side of [-1, 1]) {
      b.panel(STONE, [(side * (length + gap)) / 4, 0, z + 0.02], (length - gap) / 2, 0.55);
      b.panel(DARK_WOOD, [side * (length / 2 - 0.11), 0, z + 0.04], 0.3, STOREY);
      if (isFront) b.panel(DARK_WOOD, [side * (DOOR_WIDTH / 2 + 0.1), 0, z + 0.04], 0.2, STOREY);
      const x = side * length * (isFront ? 0.29 : 0.22);
      drawWindow(b, x, 1.1, z, style);
      if (isFront) b.box(DARK_WOOD, [x, 0.8, z + 0.15], [1.2, 0.26, 0.3], style.flowers);
    }
    b.panel(DARK_WOOD, [0, STOREY - 0.25, z + 0.04], length, 0.25);
  });
}

/** Everything above the ground storey. */
export function drawRoof(b: Builder, house: House): void {
  const style = styleOf(house);
  const upper = style.eaves - STOREY;
  eachFacade(b, house, (length, z) => {
    b.panel(style.plaster, [0, STOREY, z], length, upper);
    b.panel(DARK_WOOD, [0, style.eaves - 0.2, z + 0.04], length, 0.2);
    if (upper < 1) return;
    for (const post of [-1, 0, 1]) b.panel(DARK_WOOD, [post * (length / 2 - 0.09), STOREY, z + 0.04], 0.26, upper);
    for (const side of [-1, 1]) drawWindow(b, side * length * 0.25, STOREY + 0.5, z, style);
  });
  const span = (style.gableInFront ? house.width : house.depth) / 2;
  const run = (style.gableInFront ? house.depth : house.width) / 2;
  const yaw = house.yaw + (style.gableInFront ? 0 : Math.PI / 2);
  for (const half of [0, Math.PI]) b.at({ ...house, yaw: yaw + half }, () => drawHalfRoof(b, span, run, style));
  b.at({ ...house, yaw }, () => {
    b.box(0xa8907e, [span * 0.4, style.eaves + 1, -run * 0.4], [0.75, span * 0.75 - 0.4, 0.75], IRON);
    b.box(darken(style.tiles, 0.75), [0, style.eaves + span * 0.75 - 0.1, 0], [0.35, 0.2, run * 2 + 1]);
  });
}

/** The leaf, hinged on the y axis and reaching along +x. */
export function drawDoor(b: Builder, house: House): void {
  const { trim } = styleOf(house);
  b.box(trim, [DOOR_WIDTH / 2, 0, 0], [DOOR_WIDTH, DOOR_HEIGHT, WALL_THICKNESS / 3]);
  for (const y of [0.4, 1.75]) b.box(darken(trim, 0.65), [DOOR_WIDTH / 2, y, 0], [DOOR_WIDTH - 0.1, 0.14, 0.16]);
  b.box(GOLD, [DOOR_WIDTH - 0.25, 1.05, 0], [0.14, 0.14, 0.28]);
}

/** One slope and one gable. */
function drawHalfRoof(b: Builder, span: number, run: number, style: Style): void {
  const heightAt = (x: number): number => style.eaves + (span - x) * 0.75;
  const edge = span + 0.5;
  const end = run + 0.45;
  const courses = 6;
  for (let i = 0; i < courses; i++) {
    const high = (edge * i) / courses;
    const low = (edge * (i + 1)) / courses;
    const [top, bottom] = [heightAt(high), heightAt(low)];
    const colour = darken(style.tiles, i % 2 ? 0.91 : 1);
    b.face(colour, [high, top, end], [low, bottom, end], [low, bottom, -end], [high, top, -end]);
  }
  const ridge = heightAt(0);
  const foot = heightAt(edge);
  b.face(style.plaster, [-span, style.eaves, run], [span, style.eaves, run], [0, ridge, run]);
  b.face(DARK_WOOD, [0, ridge, end], [0, ridge - 0.35, end], [edge, foot - 0.35, end], [edge, foot, end]);
  b.face(DARK_WOOD, [0, ridge, end], [-edge, foot, end], [-edge, foot - 0.35, end], [0, ridge - 0.35, end]);
  b.panel(DARK_WOOD, [0, style.eaves, run + 0.04], 0.22, ridge - style.eaves - 0.15);
  drawWindow(b, 0, style.eaves + 0.5, run + 0.02, style);
}

function drawWindow(b: Builder, x: number, y: number, z: number, style: Style): void {
  b.panel(style.trim, [x, y, z + 0.03], 1.6, 1.05);
  b.panel(DARK_WOOD, [x, y - 0.04, z + 0.05], 0.95, 1.13);
  for (const pane of [-0.21, 0.21]) b.panel(0xb4e0f5, [x + pane, y + 0.06, z + 0.07], 0.35, 0.93);
}

/** Calls `draw` for each outer wall, turned so that the wall faces +z at distance `z`. */
function eachFacade(b: Builder, house: House, draw: (length: number, z: number, isFront: boolean) => void): void {
  for (let side = 0; side < 4; side++) {
    const [length, across] = side % 2 ? [house.depth, house.width] : [house.width, house.depth];
    b.at({ ...house, yaw: house.yaw + (side * Math.PI) / 2 }, () => draw(length, across / 2, side === 0));
  }
}

function darken(colour: number, factor: number): number {
  return (((colour >> 16) * factor) << 16) | ((((colour >> 8) & 255) * factor) << 8) | ((colour & 255) * factor);
}
