import { Matrix4, Vector3, type Mesh } from 'three';
import { rectangle, type Builder } from './builder.js';
import { DARK_WOOD, DYES, FLAME, GOLD, IRON, WOOD } from './palette.js';
import { animated, meshesOf } from './props.js';

const WHEEL_RADIUS = 0.5;

export const cartBody = meshesOf<number>((b, look) => drawBody(b, DYES[look % DYES.length]));
const axle = meshesOf<void>(drawAxle);

/** Its wheels roll as it is moved. Riders are drawn by `Players`. */
export function cartModel(look: number): Mesh {
  const axles = [-0.85, 0.85].map((along) => axle().translateY(WHEEL_RADIUS).translateZ(along));
  const body = cartBody(look).add(...axles);
  const [at, before] = [new Vector3(), new Vector3()];
  return animated(body, () => {
    const turn = body.getWorldPosition(at).distanceTo(before) / WHEEL_RADIUS;
    for (const one of axles) one.rotation.x += turn;
    before.copy(at);
  });
}

function drawBody(b: Builder, dye: number): void {
  b.shadow(...rectangle([0, 0, 0], 2.2, 3.1));
  b.box(DARK_WOOD, [0, 0.55, 0], [1.6, 0.15, 2.8], WOOD);
  for (const side of [-1, 1]) {
    b.box(dye, [side * 0.78, 0.7, 0], [0.1, 0.45, 2.8], WOOD);
    b.box(dye, [0, 0.7, side * 1.36], [1.46, side > 0 ? 0.65 : 0.45, 0.1], WOOD);
    for (const z of [-1.38, 0, 1.38]) b.box(DARK_WOOD, [side * 0.79, 0.55, z], [0.17, 0.72, 0.17]);
    b.drum(FLAME, [side * 0.79, 1.27, 1.38], 0.11, 0.15, 0.26, 4);
    b.drum(IRON, [side * 0.79, 1.53, 1.38], 0.2, 0, 0.15, 4);
  }
  b.box(IRON, [0, 1.3, 1.36], [0.07, 0.3, 0.07]);
  b.box(GOLD, [0, 1.6, 1.36], [0.7, 0.07, 0.07]);
}

function drawAxle(b: Builder): void {
  for (const x of [-0.96, 0.96]) {
    b.wheel(DARK_WOOD, [x, 0, 0], WHEEL_RADIUS, 0.12);
    b.wheel(IRON, [x, 0, 0], 0.1, 0.26, 6);
    for (let spoke = 0; spoke < 3; spoke++) {
      b.within(new Matrix4().makeRotationX((spoke * Math.PI) / 3), () =>
        b.box(0xe0b677, [x, -0.4, 0], [0.16, 0.8, 0.08]),
      );
    }
  }
}
