import type { ItemKind } from '../../shared/kinds.js';
import type { Point } from '../../shared/space.js';
import type { Builder } from './builder.js';
import { DARK_WOOD, FLAME, GOLD, IRON, LINEN } from './palette.js';
import { Props, type Models } from './props.js';

function glowing(draw: (b: Builder) => void): (b: Builder) => void {
  return (b) => {
    b.disc(0xffe066, 0, 0, 0.5, 12, 0.65);
    draw(b);
  };
}

// Larger than life, to be seen in a crowd.
const MODELS: Models<ItemKind> = {
  apple: glowing((b) => {
    b.ball(0xe5392b, [0, 0.55, 0], 0.3);
    b.box(DARK_WOOD, [0, 0.78, 0], [0.04, 0.16, 0.04]);
    b.box(0x5fae4e, [0.1, 0.86, 0], [0.18, 0.04, 0.1]);
  }),
  coin: glowing((b) => {
    b.wheel(0xe8a417, [0, 0.6, 0], 0.3, 0.08);
    b.wheel(GOLD, [0, 0.6, 0], 0.22, 0.12);
  }),
  lantern: glowing((b) => {
    b.drum(IRON, [0, 0.3, 0], 0.22, 0.22, 0.07, 6);
    b.drum(FLAME, [0, 0.37, 0], 0.17, 0.21, 0.36, 6);
    b.drum(IRON, [0, 0.73, 0], 0.27, 0.05, 0.17, 6);
    b.wheel(IRON, [0, 0.95, 0], 0.08, 0.03, 6);
  }),
  key: glowing((b) => {
    b.wheel(0xe8a417, [0, 0.88, 0], 0.19, 0.08, 8);
    b.wheel(DARK_WOOD, [0, 0.88, 0], 0.08, 0.1, 6);
    b.box(0xe8a417, [0, 0.25, 0], [0.08, 0.5, 0.08]);
    for (const y of [0.27, 0.42]) b.box(0xe8a417, [0, y, 0.12], [0.07, 0.08, 0.18]);
  }),
  bread: glowing((b) => {
    for (const x of [-0.18, 0, 0.18]) {
      b.ball(0xcf8a3c, [x, 0.5, 0], 0.24, 0.8);
      b.box(LINEN, [x, 0.65, 0], [0.05, 0.03, 0.2]);
    }
  }),
  gem: glowing((b) => {
    b.drum(0x2aa9e0, [0, 0.28, 0], 0.01, 0.3, 0.36, 6);
    b.drum(0x7fe0ff, [0, 0.64, 0], 0.3, 0.17, 0.16, 6);
  }),
};

/** Items lying in the world. They turn on the spot to catch the eye. */
export class Items extends Props<ItemKind> {
  private spin = 0;

  constructor() {
    super(MODELS);
  }

  override update(dt: number, player: Point): void {
    super.update(dt, player);
    this.spin += dt * 1.8;
    for (const mesh of this.meshes.values()) mesh.rotation.y = this.spin + mesh.position.x;
  }
}
