import type { FixtureKind } from '../../shared/kinds.js';
import { Random } from '../../shared/random.js';
import type { Fixture } from '../../shared/town.js';
import { ring, type Builder } from './builder.js';
import { SHADOW_SLANT } from './materials.js';
import { DARK_WOOD, DYES, FLAME, IRON, LINEN, STONE, WOOD } from './palette.js';

const LEAVES = [0x5fae4e, 0x76bb4c, 0x4c9c55, 0x68b055, 0xf2a9c0, 0xe8a63f];
const PRODUCE = [0xe0412f, 0xf59a2b, 0x8cc63f, 0xf5d547, 0x8a4fa8];
const WATER = 0x55bbe6;
const SPRAY = 0xd4f3ff;

const MODELS: Record<FixtureKind, (b: Builder, random: Random) => void> = {
  tree(b, random) {
    const size = random.range(1.4, 1.9);
    const leaves = random.pick(LEAVES);
    b.blob(SHADOW_SLANT.x * 2, SHADOW_SLANT.z * 2, size * 1.1);
    b.drum(DARK_WOOD, [0, 0, 0], 0.32, 0.2, 2.6, 5);
    b.at({ x: 0, z: 0, yaw: random.range(0, 6) }, () => {
      b.ball(leaves, [0, 2.2 + size, 0], size);
      b.ball(leaves, [size * 0.7, 2.9, 0.3], size * 0.65);
      b.ball(leaves, [-size * 0.6, 3.1, -0.4], size * 0.6);
    });
  },
  lamp(b) {
    b.blob(0.1, -0.1, 0.35, 6);
    b.drum(IRON, [0, 0, 0], 0.13, 0.06, 2.7, 4);
    b.drum(FLAME, [0, 2.7, 0], 0.18, 0.28, 0.45, 4);
    b.drum(IRON, [0, 3.15, 0], 0.38, 0, 0.28, 4);
  },
  stall(b, random) {
    const dye = random.pick(DYES);
    b.blob(0.5, -0.3, 1.9);
    b.box(WOOD, [0, 0, 0.35], [2.7, 0.85, 1], DARK_WOOD);
    for (const x of [-1.35, 1.35]) for (const z of [-0.8, 0.85]) b.box(DARK_WOOD, [x, 0, z], [0.1, 2.4, 0.1]);
    for (const x of [-0.85, 0, 0.85]) {
      const produce = random.pick(PRODUCE);
      for (const dx of [-0.17, 0.17]) b.ball(produce, [x + dx, 1, 0.6 + dx / 2], 0.21);
    }
    const stripe = 0.44;
    for (let i = 0; i < 7; i++) {
      const colour = i % 2 ? LINEN : dye;
      const left = (i - 3.5) * stripe;
      const right = left + stripe;
      b.face(colour, [left, 2.35, 1.1], [right, 2.35, 1.1], [right, 2.95, 0], [left, 2.95, 0]);
      b.face(colour, [left, 2.95, 0], [right, 2.95, 0], [right, 2.35, -1.1], [left, 2.35, -1.1]);
      b.face(colour, [left, 2.35, 1.1], [left + stripe / 2, 2.05, 1.1], [right, 2.35, 1.1]);
    }
  },
  fountain(b) {
    b.blob(0.35, -0.25, 3.15, 12);
    b.drum(STONE, [0, 0, 0], 3, 2.9, 0.55, 12);
    b.face(WATER, ...ring([0, 0.57, 0], 2.5, 12));
    b.face(0x86d4f2, ...ring([0, 0.59, 0], 1.75, 12));
    b.drum(STONE, [0, 0.55, 0], 0.6, 0.3, 1.1);
    b.drum(STONE, [0, 1.6, 0], 0.35, 1.3, 0.4);
    b.face(WATER, ...ring([0, 2.02, 0], 1.1, 8));
    b.drum(STONE, [0, 2, 0], 0.2, 0.15, 0.6);
    b.drum(STONE, [0, 2.6, 0], 0.15, 0.6, 0.2);
    b.drum(SPRAY, [0, 2.8, 0], 0.3, 0.06, 0.6, 6);
    b.ball(SPRAY, [0, 3.45, 0], 0.2);
    for (const [x, y, z] of ring([0, 0.58, 0], 1.33, 8)) b.drum(SPRAY, [x, y, z], 0.11, 0.04, 1.42, 4);
  },
};

export function drawFixture(b: Builder, fixture: Fixture): void {
  b.at(fixture, () => MODELS[fixture.kind](b, new Random(fixture.look)));
}
