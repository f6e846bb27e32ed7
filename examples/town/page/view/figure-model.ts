import { Float32BufferAttribute, type BufferGeometry } from 'three';
import { Random } from '../../shared/random.js';
import { Builder, ring } from './builder.js';
import { VERTEX_PRELUDE, rgb } from './materials.js';
import { DARK_WOOD, DYES, GOLD, LINEN } from './palette.js';

export type FigureKind = 'villager' | 'player';

/** Which of a figure's own colours a part takes. The shader holds the same numbers. */
const TINT = { none: 0, coat: 1, skin: 2, hair: 3, hat: 4, ring: 5 } as const;
const WHITE = 0xffffff;
const SKINS = [0xffd9b8, 0xf2bf94, 0xd39a68, 0x9c6740, 0x744a2e];
const HAIRS = [0x3a2a20, 0x6e4322, 0xd9a441, 0xb5522b, 0xdedad2, 0x25222a];
const HOMESPUN = [0xc46a55, 0x6a8fb5, 0x7ba368, 0xdcb563, 0x9b7fad, 0x5fa39b, 0xa67c55, 0xefe3c8, 0xd491a0];

/** Size, whether a hat is worn, then the coat's, skin's and hair's colours. */
export function appearance(kind: FigureKind, look: number): number[] {
  const random = new Random(look);
  const isPlayer = kind === 'player';
  return [
    isPlayer ? 1.15 : random.next() < 0.12 ? 0.68 : random.range(0.88, 1.02),
    isPlayer || random.next() < 0.3 ? 1 : 0,
    ...rgb(isPlayer ? DYES[Math.abs(look | 0) % DYES.length] : random.pick(HOMESPUN)),
    ...rgb(random.pick(SKINS)),
    ...rgb(random.pick(HAIRS)),
  ];
}

export function figureGeometry(kind: FigureKind): BufferGeometry {
  const b = new Builder();
  const rig: number[] = [];
  const part = (tint: number, draw: () => void, swing = 0, pivot = 0): void => {
    draw();
    while (rig.length < b.vertexCount * 3) rig.push(tint, swing, pivot);
  };
  part(TINT.none, () => b.blob(0.1, -0.05, 0.42, 6));
  for (const side of [-1, 1]) {
    part(TINT.none, () => b.drum(0x54402f, [side * 0.13, 0, 0], 0.13, 0.12, 0.45, 3), side, 0.5);
    part(TINT.coat, () => b.drum(0xdddddd, [side * 0.35, 0.55, 0], 0.09, 0.11, 0.5, 3), -side * 0.8, 1.05);
  }
  part(TINT.coat, () => b.drum(WHITE, [0, 0.38, 0], 0.36, 0.25, 0.72, 6));
  part(TINT.skin, () => b.box(WHITE, [0, 1.1, 0.02], [0.44, 0.38, 0.4]));
  part(TINT.hair, () => {
    b.box(WHITE, [0, 1.42, 0], [0.49, 0.16, 0.48]);
    b.at({ x: 0, z: 0, yaw: Math.PI }, () => b.panel(WHITE, [0, 1.14, 0.23], 0.49, 0.3));
  });
  part(TINT.none, () => [-0.1, 0.1].forEach((x) => b.panel(0x2b2020, [x, 1.25, 0.23], 0.06, 0.09)));
  if (kind === 'villager') {
    part(TINT.hat, () => b.drum(0xecca7a, [0, 1.54, 0], 0.5, 0, 0.3, 6));
  } else {
    part(TINT.coat, () => {
      b.drum(WHITE, [0, 1.53, 0], 0.5, 0.46, 0.06, 10);
      b.drum(WHITE, [0, 1.58, 0], 0.3, 0, 0.6);
    });
    part(TINT.none, () => {
      b.drum(GOLD, [0, 1.59, 0], 0.32, 0.27, 0.1);
      b.drum(LINEN, [0, 1.02, 0], 0.33, 0.28, 0.1, 6);
      b.box(DARK_WOOD, [0, 0.55, -0.36], [0.42, 0.45, 0.22]);
    });
    part(TINT.ring, () => {
      const inner = ring([0, 0, 0], 0.62, 16);
      const outer = ring([0, 0, 0], 0.74, 16);
      outer.forEach((corner, i) => b.decal(WHITE, 0.9, corner, outer[(i + 1) % 16], inner[(i + 1) % 16], inner[i]));
    });
  }
  return b.geometry().setAttribute('rig', new Float32BufferAttribute(rig, 3));
}

export const FIGURE_SHADER = /* glsl */ `
  ${VERTEX_PRELUDE}
  attribute vec3 rig;    // tint, swing, height of the joint
  attribute vec3 place;
  attribute vec4 motion; // sine and cosine of the yaw, stride in [-1, 1], growth
  attribute vec2 build;  // size, hat
  attribute vec3 coat, skin, hair;

  vec3 turn(vec3 v) {
    return vec3(v.x * motion.y + v.z * motion.x, v.y, v.z * motion.y - v.x * motion.x);
  }

  void main() {
    vec3 p = position;
    p.z += (rig.z - p.y) * rig.y * motion.z * 0.7;
    if (p.y > 0.0) p.y += abs(motion.z) * 0.07;
    if (rig.x == 4.0) p *= build.y;
    if (rig.x == 5.0 && place.y > 0.0) p *= 0.0; // A rider's ring would stick out of the cart.
    vec3 tint = rig.x == 1.0 ? coat : rig.x == 2.0 ? skin : rig.x == 3.0 ? hair : vec3(1.0);
    emit(place + turn(p * build.x * motion.w), turn(normal), vec4(paint.rgb * tint, paint.a));
  }`;
