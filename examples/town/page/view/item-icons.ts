import type { ItemKind } from '../../shared/kinds.js';

const SVG = 'http://www.w3.org/2000/svg';

// Drawn and not emoji, which many systems have no font for.
const ICONS: Record<ItemKind, readonly (readonly [fill: string, path: string])[]> = {
  apple: [
    ['#e5392b', 'M12 8C4 3 0 13 7 21q2 2 5 0q3 2 5 0C24 13 20 3 12 8z'],
    ['#5fae4e', 'M12 7q0-6 6-5q0 5-6 5z'],
  ],
  coin: [
    ['#e8a417', 'M2 12a10 10 0 1 0 20 0a10 10 0 1 0-20 0z'],
    ['#ffdd66', 'M6 12a6 6 0 1 0 12 0a6 6 0 1 0-12 0z'],
  ],
  lantern: [
    ['#ffd957', 'M6 8h12l-2 12H8z'],
    ['#3d4048', 'M4 8l7-4V1h2v3l7 4zM6 20h12v3H6z'],
  ],
  key: [
    ['#e8a417', 'M1 12a5 5 0 0 1 10-1.5h12V18h-3v-4.5h-2V17h-3v-3.5h-4A5 5 0 0 1 1 12z'],
    ['#fff6e0', 'M4 12a2 2 0 1 0 4 0a2 2 0 1 0-4 0z'],
  ],
  bread: [
    ['#cf8a3c', 'M2 18C-1 3 25 3 22 18z'],
    ['#fff6e0', 'M8 9h2l-1 5H7zM15 9h2l-1 5h-2z'],
  ],
  gem: [
    ['#2aa9e0', 'M2 10h20L12 22z'],
    ['#7fe0ff', 'M2 10l5-6h10l5 6z'],
  ],
};

export function itemIcon(kind: ItemKind): SVGElement {
  const icon = document.createElementNS(SVG, 'svg');
  icon.setAttribute('viewBox', '0 0 24 24');
  icon.setAttribute('role', 'img');
  icon.setAttribute('aria-label', kind);
  for (const [fill, outline] of ICONS[kind]) {
    const path = icon.appendChild(document.createElementNS(SVG, 'path'));
    path.setAttribute('fill', fill);
    path.setAttribute('d', outline);
  }
  return icon;
}
