/** A patch of the colour in which something is drawn. */

export function Swatch({ color }: { color: string }) {
  return <i class="swatch" style={{ background: color }} />;
}
