import { BufferGeometry, Float32BufferAttribute, IcosahedronGeometry, Matrix4, Mesh, Triangle, Vector3 } from 'three';
import type { Pose } from '../../shared/space.js';
import { LAYER, groundPaint, painted, rgb } from './materials.js';

export type Vec3 = readonly [x: number, y: number, z: number];

const BALL = new IcosahedronGeometry(1, 0).getAttribute('position');
const SHADOW = 0x25203f;

/** Gathers flat-shaded, coloured shapes into one geometry. Solids are placed by the middle of their base. */
export class Builder {
  private readonly positions: number[] = [];
  private readonly normals: number[] = [];
  private readonly paints: number[] = [];
  private readonly indices: number[] = [];
  private frame = new Matrix4();

  get vertexCount(): number {
    return this.positions.length / 3;
  }

  /** Runs `draw` with shapes moved by `transform`. */
  within(transform: Matrix4, draw: () => void): void {
    const outer = this.frame;
    this.frame = outer.clone().multiply(transform);
    draw();
    this.frame = outer;
  }

  at(pose: Pose, draw: () => void): void {
    this.within(new Matrix4().makeRotationY(pose.yaw).setPosition(pose.x, 0, pose.z), draw);
  }

  /** A convex polygon, anticlockwise as seen from outside. */
  face(colour: number, ...corners: Vec3[]): void {
    const points = this.transform(corners);
    this.push(points, Triangle.getNormal(points[0], points[1], points[2], new Vector3()), colour, 1);
  }

  /** A convex polygon painted on the ground. */
  decal(colour: number, alpha: number, ...corners: Vec3[]): void {
    this.push(this.transform(corners), new Vector3(), colour, alpha);
  }

  patch(colour: number, x: number, z: number, width: number, depth: number): void {
    this.decal(colour, 1, ...rectangle([x, 0, z], width, depth));
  }

  disc(colour: number, x: number, z: number, radius: number, sides: number, alpha = 1): void {
    this.decal(colour, alpha, ...ring([x, 0, z], radius, sides));
  }

  shadow(...corners: Vec3[]): void {
    this.decal(SHADOW, 0.22, ...corners);
  }

  blob(x: number, z: number, radius: number, sides = 10): void {
    this.shadow(...ring([x, 0, z], radius, sides));
  }

  /** An upright rectangle facing +z, which costs a fifth of a box. */
  panel(colour: number, [x, y, z]: Vec3, width: number, height: number): void {
    const half = width / 2;
    this.face(colour, [x - half, y, z], [x + half, y, z], [x + half, y + height, z], [x - half, y + height, z]);
  }

  box(colour: number, [x, y, z]: Vec3, [width, height, depth]: Vec3, top: number = colour): void {
    const upper = rectangle([x, y + height, z], width, depth);
    this.sides(colour, rectangle([x, y, z], width, depth), upper);
    this.face(top, ...upper);
  }

  /** A cylinder, or a cone when `topRadius` is 0. */
  drum(colour: number, [x, y, z]: Vec3, radius: number, topRadius: number, height: number, sides = 8): void {
    const lower = ring([x, y, z], radius, sides);
    if (topRadius === 0) {
      lower.forEach((corner, i) => this.face(colour, corner, lower[(i + 1) % sides], [x, y + height, z]));
      return;
    }
    const upper = ring([x, y + height, z], topRadius, sides);
    this.sides(colour, lower, upper);
    this.face(colour, ...upper);
  }

  /** A coin shape standing on its edge about `centre`, with its faces along x. */
  wheel(colour: number, centre: Vec3, radius: number, thickness: number, sides = 10): void {
    this.within(new Matrix4().makeRotationZ(Math.PI / 2).setPosition(...centre), () => {
      this.drum(colour, [0, -thickness / 2, 0], radius, radius, thickness, sides);
      this.face(colour, ...ring([0, -thickness / 2, 0], radius, sides).reverse());
    });
  }

  ball(colour: number, [x, y, z]: Vec3, radius: number, stretch = 1): void {
    const corner = (i: number): Vec3 => [
      x + BALL.getX(i) * radius,
      y + BALL.getY(i) * radius * stretch,
      z + BALL.getZ(i) * radius,
    ];
    for (let i = 0; i < BALL.count; i += 3) this.face(colour, corner(i), corner(i + 1), corner(i + 2));
  }

  geometry(): BufferGeometry {
    return new BufferGeometry()
      .setAttribute('position', new Float32BufferAttribute(this.positions, 3))
      .setAttribute('normal', new Float32BufferAttribute(this.normals, 3))
      .setAttribute('paint', new Float32BufferAttribute(this.paints, 4))
      .setIndex(this.indices);
  }

  mesh(renderOrder = 0): Mesh {
    const mesh = new Mesh(this.geometry(), painted);
    mesh.renderOrder = renderOrder;
    return mesh;
  }

  /** For a builder that holds only decals. */
  groundMesh(): Mesh {
    const mesh = new Mesh(this.geometry(), groundPaint);
    mesh.renderOrder = LAYER.land;
    return mesh;
  }

  private sides(colour: number, lower: Vec3[], upper: Vec3[]): void {
    for (let i = 0; i < lower.length; i++) {
      const next = (i + 1) % lower.length;
      this.face(colour, lower[i], lower[next], upper[next], upper[i]);
    }
  }

  private transform(corners: Vec3[]): Vector3[] {
    return corners.map((corner) => new Vector3(...corner).applyMatrix4(this.frame));
  }

  private push(points: Vector3[], normal: Vector3, colour: number, alpha: number): void {
    const first = this.vertexCount;
    for (const point of points) {
      this.positions.push(point.x, point.y, point.z);
      this.normals.push(normal.x, normal.y, normal.z);
      this.paints.push(...rgb(colour), alpha);
    }
    for (let i = 2; i < points.length; i++) this.indices.push(first, first + i - 1, first + i);
  }
}

export function rectangle([x, y, z]: Vec3, width: number, depth: number): Vec3[] {
  return [
    [x - width / 2, y, z + depth / 2],
    [x + width / 2, y, z + depth / 2],
    [x + width / 2, y, z - depth / 2],
    [x - width / 2, y, z - depth / 2],
  ];
}

export function ring([x, y, z]: Vec3, radius: number, sides: number): Vec3[] {
  return Array.from({ length: sides }, (_, i): Vec3 => {
    const angle = ((i + 0.5) / sides) * 2 * Math.PI;
    return [x + Math.sin(angle) * radius, y, z + Math.cos(angle) * radius];
  });
}
