export const ITEM_KINDS = ['apple', 'coin', 'lantern', 'key', 'bread', 'gem'] as const;
export type ItemKind = (typeof ITEM_KINDS)[number];

/** Everyone has tomatoes without end, and they leave nothing to pick up. */
export const THROWN_KINDS = ['tomato', ...ITEM_KINDS] as const;
export type ThrownKind = (typeof THROWN_KINDS)[number];

export const FURNITURE_KINDS = ['bed', 'table', 'chair', 'shelf', 'chest', 'barrel', 'hearth', 'rug'] as const;
export type FurnitureKind = (typeof FURNITURE_KINDS)[number];

export const BLOCK_KINDS = ['houses', 'park', 'square'] as const;
export type BlockKind = (typeof BLOCK_KINDS)[number];

export const FIXTURE_KINDS = ['tree', 'lamp', 'stall', 'fountain'] as const;
export type FixtureKind = (typeof FIXTURE_KINDS)[number];
export const FIXTURE_RADII: Record<FixtureKind, number> = { tree: 0.35, lamp: 0.15, stall: 1.6, fountain: 3 };

export const PLAYER_RADIUS = 0.4;
/** Wider than a doorway, so carts stay outdoors. */
export const CART_RADIUS = 1.2;

/** Where riders' feet go, in the cart's own axes. The driver's place is first. */
export const CART_SEATS: readonly { readonly x: number; readonly y: number; readonly z: number }[] = [
  { x: 0, y: 0.7, z: 0.85 },
  { x: -0.38, y: 0.7, z: 0 },
  { x: 0.38, y: 0.7, z: -0.35 },
  { x: -0.2, y: 0.7, z: -0.95 },
];
