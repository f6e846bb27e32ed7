/** Colours that tell series and servers apart, on a light page and a dark one. */
const COLORS = [
  '#3b82f6',
  '#f59e0b',
  '#10b981',
  '#ec4899',
  '#8b5cf6',
  '#06b6d4',
  '#ef6c4d',
  '#84cc16',
  '#b08968',
  '#dc2626',
  '#0f766e',
  '#a21caf',
  '#1e3a8a',
  '#a16207',
];

/** A server that is called red must not be green. */
const NAMED = new Map([
  ['blue', COLORS[0]],
  ['gold', COLORS[1]],
  ['green', COLORS[2]],
  ['red', COLORS[9]],
]);

export const GREY = '#94a3b8';

/** A name keeps the colour that it got first, however its list changes. */
export class Palette {
  private readonly colors = new Map<string, string>();

  of(name: string): string {
    if (!this.colors.has(name)) this.colors.set(name, NAMED.get(name) ?? COLORS[this.colors.size % COLORS.length]);
    return this.colors.get(name)!;
  }
}

/** One of the page's own colours, as a canvas needs it. */
export function themeColor(name: string): string {
  const probe = document.body.appendChild(document.createElement('i'));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}
