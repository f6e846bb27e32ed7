/** The group that stands for an entity in a scene: it has the entity's transform, and holds its model and children. */
import { Group } from 'three';
import { bind, type Binding, type BindingImpl } from '../bindings/binding.js';
import type { AnyComponent } from '../schema/component.js';
import { Transform2D, Transform2DVertical, Transform3D } from '../schema/builtins.js';
import type { Entity } from '../schema/handles.js';

export type Plane = 'xz' | 'xy';

function transformOf(entity: Entity): AnyComponent | undefined {
  if (entity.has(Transform3D)) return Transform3D;
  return (entity as Entity).has(Transform2D) ? Transform2D : undefined;
}

export class Anchor {
  readonly group = new Group();
  private binding: Binding | undefined = undefined;
  private transform: AnyComponent | undefined = undefined;
  private hasHeight = false;
  private wasAlive = true;
  /** A node keeps its transform, and a 3D one needs nothing else. */
  private isSettled = false;

  constructor(
    readonly entity: Entity,
    private readonly plane: Plane,
  ) {
    this.group.name = entity.name;
  }

  /** The entity that it is placed relative to: the nearest above with its kind of transform, or any if it has none. */
  get frame(): Entity | null {
    const { transform } = this;
    let above = this.entity.parent;
    while (transform && above && !above.has(transform)) above = above.parent;
    return above;
  }

  /** Follows what can change in an entity that stays: whether it is shown, and which transforms it has. */
  refresh(): void {
    const { entity, group } = this;
    // Only on a change, so that a game can hide the group too.
    if (entity.alive !== this.wasAlive) group.visible = this.wasAlive = entity.alive;
    if (!entity.alive || this.isSettled) return;
    const transform = transformOf(entity);
    const hasHeight = transform === Transform2D && entity.has(Transform2DVertical);
    if (transform === this.transform && hasHeight === this.hasHeight) return;
    [this.transform, this.hasHeight] = [transform, hasHeight];
    this.isSettled = transform === Transform3D && entity.id !== 0;
    this.binding?.unbind();
    group.position.set(0, 0, 0);
    group.quaternion.identity();
    const binding = (this.binding = transform && bind(entity, group));
    if (!binding) return;
    if (transform === Transform3D) this.bindSolid(binding);
    else this.bindFlat(binding);
    // The other bindings may have had their turn in this update.
    (binding as unknown as BindingImpl).run(false);
  }

  private bindSolid(binding: Binding): void {
    const { position, quaternion } = this.group;
    binding.register(Transform3D, 'position', { get: () => position, set: ({ x, y, z }) => position.set(x, y, z) });
    binding.register(Transform3D, 'rotation', {
      get: () => quaternion,
      set: ({ x, y, z, w }) => quaternion.set(x, y, z, w).normalize(),
    });
  }

  private bindFlat(binding: Binding): void {
    const { position, rotation } = this.group;
    // An angle turns x towards the second axis: for z that is backwards about y.
    const [across, up, sign] = this.plane === 'xz' ? (['z', 'y', -1] as const) : (['y', 'z', 1] as const);
    // With y first, a turn that a game gives as a quaternion reads back whole, not only up to a quarter.
    if (up === 'y') rotation.order = 'YXZ';
    binding.register(Transform2D, 'position', {
      get: () => ({ x: position.x, y: position[across] }),
      set({ x, y }) {
        position.x = x;
        position[across] = y;
      },
    });
    binding.register(Transform2D, 'rotation', {
      get: () => sign * rotation[up] + 0,
      set: (angle) => (rotation[up] = sign * angle + 0),
    });
    if (!this.hasHeight) return;
    binding.register(Transform2DVertical, 'position', {
      get: () => position[up],
      set: (height) => (position[up] = height),
    });
  }

  close(): void {
    this.binding?.unbind();
    this.group.removeFromParent();
  }
}
