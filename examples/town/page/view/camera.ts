import { Frustum, MathUtils, Matrix4, PerspectiveCamera, Vector3 } from 'three';
import { clamp, toWorld, type Point } from '../../shared/space.js';

const OVERHEAD = { pitch: 1.05, range: 11 };
/** A move longer than this is a jump to another place, which the camera does not glide after. */
const CUT = 20;

/** Follows the player from above. Dragging turns it and the wheel zooms. */
export class FollowCamera {
  readonly lens = new PerspectiveCamera(50, 1, 1, 160);
  readonly frustum = new Frustum();
  readonly target = new Vector3();
  private readonly focus = new Vector3();
  private readonly matrix = new Matrix4();
  private yaw = 0;
  private pitch = 0.46;
  private range = 15;
  private overhead = 0;

  constructor(surface: HTMLElement) {
    surface.addEventListener('pointerdown', (event) => surface.setPointerCapture(event.pointerId));
    surface.addEventListener('pointermove', (event) => {
      if (!surface.hasPointerCapture(event.pointerId)) return;
      this.yaw -= event.movementX * 0.006;
      this.pitch = clamp(this.pitch + event.movementY * 0.004, 0.2, 1.3);
    });
    const zoom = (event: WheelEvent): void => {
      this.range = clamp(this.range * Math.exp(event.deltaY * 0.001), 7, 32);
    };
    surface.addEventListener('wheel', zoom, { passive: true });
  }

  /** Converts a direction on the screen to the town's axes. Until the camera is turned, forward is -z and right +x. */
  direction(right: number, forward: number): Point {
    return toWorld({ x: 0, z: 0, yaw: this.yaw }, right, -forward);
  }

  update(dt: number, isBehindWall: boolean): void {
    this.focus.lerp(this.target, this.focus.distanceTo(this.target) > CUT ? 1 : 1 - Math.exp(-8 * dt));
    // Indoors or just behind a house, it looks down steeply to see over the wall.
    this.overhead = MathUtils.damp(this.overhead, isBehindWall ? 1 : 0, 5, dt);
    const pitch = MathUtils.lerp(this.pitch, OVERHEAD.pitch, this.overhead);
    const range = MathUtils.lerp(this.range, OVERHEAD.range, this.overhead);
    const { lens, focus } = this;
    lens.position.setFromSphericalCoords(range, Math.PI / 2 - pitch, this.yaw).add(focus);
    lens.position.y += 2;
    lens.lookAt(focus.x, focus.y + 2, focus.z);
    lens.updateMatrixWorld();
    this.frustum.setFromProjectionMatrix(this.matrix.multiplyMatrices(lens.projectionMatrix, lens.matrixWorldInverse));
  }
}
