import { Matrix4, type Mesh } from 'three';
import type { ItemKind, ThrownKind } from '../../shared/kinds.js';
import { DARK_WOOD, FLAME, GOLD, IRON, LINEN } from './palette.js';
import { animated, meshesOf, type Models } from './props.js';

// Larger than life, to be seen in a crowd.
const MODELS: Models<ThrownKind> = {
  tomato(b) {
    b.ball(0xe5392b, [0, 0.55, 0], 0.26, 0.85);
    b.drum(0x4c9c55, [0, 0.72, 0], 0.14, 0, 0.12, 5);
  },
  apple(b) {
    b.ball(0xe5392b, [0, 0.55, 0], 0.3);
    b.box(DARK_WOOD, [0, 0.78, 0], [0.04, 0.16, 0.04]);
    b.box(0x5fae4e, [0.1, 0.86, 0], [0.18, 0.04, 0.1]);
  },
  coin(b) {
    b.wheel(0xe8a417, [0, 0.6, 0], 0.3, 0.08);
    b.wheel(GOLD, [0, 0.6, 0], 0.22, 0.12);
  },
  lantern(b) {
    b.drum(IRON, [0, 0.3, 0], 0.22, 0.22, 0.07, 6);
    b.drum(FLAME, [0, 0.37, 0], 0.17, 0.21, 0.36, 6);
    b.drum(IRON, [0, 0.73, 0], 0.27, 0.05, 0.17, 6);
    b.wheel(IRON, [0, 0.95, 0], 0.08, 0.03, 6);
  },
  key(b) {
    b.wheel(0xe8a417, [0, 0.88, 0], 0.19, 0.08, 8);
    b.wheel(DARK_WOOD, [0, 0.88, 0], 0.08, 0.1, 6);
    b.box(0xe8a417, [0, 0.25, 0], [0.08, 0.5, 0.08]);
    for (const y of [0.27, 0.42]) b.box(0xe8a417, [0, y, 0.12], [0.07, 0.08, 0.18]);
  },
  bread(b) {
    for (const x of [-0.18, 0, 0.18]) {
      b.ball(0xcf8a3c, [x, 0.5, 0], 0.24, 0.8);
      b.box(LINEN, [x, 0.65, 0], [0.05, 0.03, 0.2]);
    }
  },
  gem(b) {
    b.drum(0x2aa9e0, [0, 0.28, 0], 0.01, 0.3, 0.36, 6);
    b.drum(0x7fe0ff, [0, 0.64, 0], 0.3, 0.17, 0.16, 6);
  },
};

const lying = meshesOf<ItemKind>((b, kind) => {
  b.disc(0xffe066, 0, 0, 0.5, 12, 0.65);
  MODELS[kind](b);
});

const flying = meshesOf<ThrownKind>((b, kind) =>
  b.within(new Matrix4().setPosition(0, -0.55, 0), () => MODELS[kind](b)),
);

/** It turns on the spot to catch the eye. */
export function itemModel(kind: ItemKind): Mesh {
  const mesh = lying(kind).rotateY(Math.random() * 2 * Math.PI);
  return animated(mesh, (dt) => mesh.rotateY(dt * 1.8));
}

export function thrownModel(kind: ThrownKind): Mesh {
  const mesh = flying(kind);
  return animated(mesh, (dt) => mesh.rotateX(dt * 12));
}
