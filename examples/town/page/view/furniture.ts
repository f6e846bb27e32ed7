import type { FurnitureKind } from '../../shared/kinds.js';
import { rectangle, type Builder } from './builder.js';
import { DARK_WOOD, DYES, FLAME, GOLD, IRON, LINEN, STONE, WOOD } from './palette.js';
import { meshesOf, type Models } from './props.js';

function legs(b: Builder, width: number, depth: number, height: number): void {
  for (const corner of rectangle([0, 0, 0], width, depth)) b.box(DARK_WOOD, corner, [0.09, height, 0.09]);
}

const MODELS: Models<FurnitureKind> = {
  bed(b) {
    b.box(DARK_WOOD, [0, 0, 0], [1.3, 0.35, 2.1]);
    b.box(DARK_WOOD, [0, 0, -1.05], [1.34, 0.95, 0.1]);
    b.box(LINEN, [0, 0.35, 0], [1.2, 0.15, 2]);
    b.box(DYES[1], [0, 0.3, 0.3], [1.26, 0.26, 1.44]);
    b.box(0xffffff, [0, 0.5, -0.72], [0.8, 0.13, 0.38]);
  },
  table(b) {
    legs(b, 0.95, 1.1, 0.75);
    b.box(WOOD, [0, 0.75, 0], [1.2, 0.08, 1.35], 0x96602f);
    for (const z of [-0.38, 0.38]) b.drum(LINEN, [0, 0.83, z], 0.14, 0.2, 0.05);
    b.drum(DYES[5], [0.3, 0.83, 0], 0.12, 0.07, 0.28, 6);
  },
  chair(b) {
    legs(b, 0.42, 0.42, 0.42);
    b.box(WOOD, [0, 0.42, 0], [0.54, 0.08, 0.54], DYES[0]);
    b.box(DARK_WOOD, [0, 0.5, -0.24], [0.54, 0.55, 0.07]);
  },
  shelf(b) {
    b.box(DARK_WOOD, [0, 0, 0], [1.5, 1.9, 0.4], WOOD);
    for (let row = 0; row < 3; row++) {
      for (let book = 0; book < 6; book++) {
        const dye = DYES[(book * 3 + row * 5) % DYES.length];
        b.panel(dye, [(book - 2.5) * 0.22, 0.15 + row * 0.58, 0.22], 0.18, 0.35 + ((book + row) % 3) * 0.06);
      }
    }
  },
  chest(b) {
    b.box(DARK_WOOD, [0, 0, 0], [1.1, 0.65, 0.65], 0x96602f);
    for (const x of [-0.35, 0.35]) b.box(GOLD, [x, 0, 0], [0.1, 0.68, 0.7]);
  },
  barrel(b) {
    b.drum(WOOD, [0, 0, 0], 0.36, 0.45, 0.45);
    b.drum(IRON, [0, 0.45, 0], 0.46, 0.46, 0.08);
    b.drum(0x96602f, [0, 0.53, 0], 0.45, 0.36, 0.45);
  },
  hearth(b) {
    b.box(STONE, [0, 0, -0.05], [1.7, 1.25, 0.65]);
    b.box(DARK_WOOD, [0, 1.25, 0], [1.9, 0.12, 0.8]);
    b.box(STONE, [0, 1.37, -0.15], [1, 1.35, 0.45], IRON);
    b.panel(0x2b2020, [0, 0, 0.29], 1.1, 0.95);
    b.drum(0xff7a26, [-0.12, 0, 0.42], 0.26, 0, 0.75, 5);
    b.drum(FLAME, [0.16, 0, 0.48], 0.2, 0, 0.5, 5);
  },
  rug(b) {
    [0xa8453c, 0xeecb8a, 0xc9553a].forEach((colour, i) => {
      b.face(colour, ...rectangle([0, 0.01 + i * 0.01, 0], 2.6 - i * 0.35, 2 - i * 0.35));
    });
  },
};

export const furnitureModel = meshesOf<FurnitureKind>((b, kind) => MODELS[kind](b));
