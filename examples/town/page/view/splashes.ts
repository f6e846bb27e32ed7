import { Group } from 'three';
import type { ThrownKind } from '../../shared/kinds.js';
import type { Point } from '../../shared/space.js';
import { ring } from './builder.js';
import { GOLD } from './palette.js';
import { animated, meshesOf } from './props.js';

const SECONDS = 0.5;

const dropsOf = meshesOf<number>((b, colour) => {
  ring([0, 0, 0], 0.4, 9).forEach(([x, , z], i) => b.ball(colour, [x, (i % 3) * 0.14, z], 0.07));
});

/** The burst where something thrown has hit a player. */
export class Splashes {
  readonly root = new Group();

  add({ x, z }: Point, kind: ThrownKind): void {
    const drops = dropsOf(kind === 'tomato' ? 0xe5392b : GOLD);
    let age = 0;
    const spread = (dt: number): void => {
      age += dt / SECONDS;
      drops.visible = age < 1;
      drops.position.set(x, 1.4 + age * (2 - 3 * age), z);
      drops.scale.setScalar(1 + 2 * age);
    };
    this.root.remove(...this.root.children.filter(({ visible }) => !visible));
    this.root.add(animated(drops, spread));
  }
}
