import { Group, Matrix4, type Mesh, type Object3D } from 'three';
import type { Axle, Wheel } from '../../generated/index.js';
import { rectangle, type Builder } from './builder.js';
import { DARK_WOOD, DYES, FLAME, GOLD, IRON, LINEN, NITRO, WOOD } from './palette.js';
import { animated, meshesOf } from './props.js';

const WHEEL_RADIUS = 0.5;

export interface CartState {
  readonly Wheels: readonly Wheel[];
  readonly Flags: { readonly Boosting: boolean };
}

/** By the asset that a cart's `View` names. Each takes the number of a dye. */
export const CART_BODIES = { wagon: meshesOf<number>(drawWagon), racer: meshesOf<number>(drawRacer) };

const wheelModel = meshesOf<void>((b) => {
  b.wheel(DARK_WOOD, [0, 0, 0], WHEEL_RADIUS, 0.12);
  b.wheel(IRON, [0, 0, 0], 0.1, 0.26, 6);
  for (let spoke = 0; spoke < 3; spoke++) {
    b.within(new Matrix4().makeRotationX((spoke * Math.PI) / 3), () =>
      b.box(0xe0b677, [0, -0.4, 0], [0.16, 0.8, 0.08]),
    );
  }
});

const flameModel = meshesOf<void>((b) => {
  b.within(new Matrix4().makeRotationX(-Math.PI / 2), () => {
    for (const x of [-0.4, 0.4]) b.drum(NITRO, [x, 0, 0], 0.22, 0, 1.4, 6);
  });
});

const bottleModel = meshesOf<void>((b) => {
  b.disc(NITRO, 0, 0, 1.1, 14, 0.5);
  b.drum(NITRO, [0, 0.5, 0], 0.38, 0.38, 1.1);
  b.drum(LINEN, [0, 0.9, 0], 0.4, 0.4, 0.3);
  b.drum(NITRO, [0, 1.6, 0], 0.38, 0.12, 0.3);
  b.box(GOLD, [0, 1.9, 0], [0.5, 0.14, 0.16]);
});

/** Its wheels stand where its axles say, and steer and roll as `state` does. Riders are drawn by `Players`. */
export function cartModel(body: Mesh, axles: readonly Axle[], state: () => CartState): Object3D {
  const wheels = axles.flatMap(({ Offset, Width }) =>
    [-Width / 2, Width / 2].map((x) => wheelModel().translateX(x).translateY(WHEEL_RADIUS).translateZ(Offset)),
  );
  const flame = flameModel().translateY(0.7).translateZ(-1.4);
  return animated(body.add(...wheels, flame), (dt) => {
    const { Wheels, Flags } = state();
    wheels.forEach(({ rotation }, i) => {
      rotation.set(rotation.x + (Wheels[i].Speed * dt) / WHEEL_RADIUS, Wheels[i].Steer, 0, 'YXZ');
    });
    flame.visible = Flags.Boosting;
    flame.scale.z = 0.7 + Math.random() * 0.6;
  });
}

export function nitroModel(isThere: () => boolean): Object3D {
  const bottle = bottleModel();
  return animated(new Group().add(bottle), (dt) => (bottle.rotateY(dt * 1.8).visible = isThere()));
}

function drawWagon(b: Builder, look: number): void {
  const dye = DYES[look];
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

function drawRacer(b: Builder, look: number): void {
  const dye = DYES[look];
  b.shadow(...rectangle([0, 0, 0.1], 2, 3.3));
  b.box(dye, [0, 0.45, -0.05], [1.3, 0.25, 2.7], IRON);
  b.within(new Matrix4().makeRotationX(Math.PI / 2), () => b.drum(dye, [0, 1.25, -0.68], 0.5, 0.1, 0.75, 6));
  for (const side of [-1, 1]) {
    b.box(dye, [side * 0.62, 0.7, -0.05], [0.08, 0.2, 2.7], LINEN);
    b.box(IRON, [side * 0.5, 0.7, -1.35], [0.07, 0.7, 0.1]);
  }
  b.box(dye, [0, 1.4, -1.5], [1.7, 0.07, 0.45], LINEN);
}
