export const WOOD = 0xb07a45;
export const DARK_WOOD = 0x6b4429;
export const STONE = 0xb9b4aa;
export const IRON = 0x3d4048;
export const GOLD = 0xffcd3c;
export const LINEN = 0xfff6e2;
export const FLAME = 0xffe58a;
export const NITRO = 0x8f5bff;
export const GRASS = 0x8fc262;

/** Cloth, shutters and doors. */
export const DYES = [0xd9503f, 0x3f83c9, 0x4da167, 0xeeb23f, 0x9362b8, 0x35a7a3, 0xe57f3a, 0xe07a9b] as const;
export const FLOWERS = [0xffffff, 0xffdd55, 0xf27ba0, 0xe8543f] as const;

const SERVER_COLOURS = new Map([
  ['red', 0xf0384a],
  ['blue', 0x2f7bff],
  ['gold', 0xffc400],
]);

/** A server that was added by hand is violet. */
export const colourOfServer = (name: string): number => SERVER_COLOURS.get(name) ?? 0xa04df0;
