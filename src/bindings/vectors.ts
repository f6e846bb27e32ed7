/** Copies and compares any engine's vectors. Each axis is named, which is several times faster than a loop over them. */

export type Axes = readonly string[];
type Parts = Readonly<Record<'x' | 'y' | 'z' | 'w' | 'r' | 'g' | 'b' | 'a', unknown>>;

export function copyVector(vector: unknown, axes: Axes): object {
  const v = vector as Parts;
  if (axes.length === 2) return { x: v.x, y: v.y };
  if (axes.length === 3) return { x: v.x, y: v.y, z: v.z };
  return axes[0] === 'x' ? { x: v.x, y: v.y, z: v.z, w: v.w } : { r: v.r, g: v.g, b: v.b, a: v.a };
}

export function sameVector(one: unknown, other: unknown, axes: Axes): boolean {
  if (typeof one !== 'object' || typeof other !== 'object' || !one || !other) return false;
  const a = one as Parts;
  const b = other as Parts;
  if (axes[0] !== 'x') return a.r === b.r && a.g === b.g && a.b === b.b && a.a === b.a;
  return a.x === b.x && a.y === b.y && (axes.length < 3 || a.z === b.z) && (axes.length < 4 || a.w === b.w);
}
