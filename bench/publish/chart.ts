/** Draws the ratios to Colyseus as an SVG: a panel for each figure, on one logarithmic scale. */
import { format, RATIO_TITLES, type Ratios } from '../report.js';

/** Middle tones on no background, since an image cannot tell whether its page is light or dark. */
const [TEXT, OURS, BEHIND, LIMIT] = ['#737b85', '#2f7de1', '#e0484d', '#c47a12'];
const [WIDTH, LEFT, TOP, ROW, FOOT] = [900, 64, 76, 28, 26];
const PANEL = (WIDTH - LEFT) / RATIO_TITLES.length;
/** A panel has its figures on the left, and then its bars. */
const [FIGURES, GAP] = [56, 22];
const MARKS = [0.01, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 10_000];

type Attributes = Record<string, string | number>;

function tag(name: string, attributes: Attributes, text = ''): string {
  const round = (value: string | number) => (typeof value === 'number' ? Number(value.toFixed(2)) : value);
  const list = Object.entries(attributes).map(([key, value]) => ` ${key}="${round(value)}"`);
  return `<${name}${list.join('')}>${text.replace(/[<>&]/g, (char) => `&#${char.charCodeAt(0)};`)}</${name}>`;
}

const label = (x: number, y: number, text: string, more: Attributes = {}) =>
  tag('text', { x, y: y + 4.5, ...more }, text);
const ring = (cx: number, cy: number) =>
  tag('circle', { cx, cy, r: 4.5, fill: 'none', stroke: LIMIT, 'stroke-width': 2.2 });
const middleOf = (row: number) => TOP + (row + 0.5) * ROW;

function bar(from: number, to: number, y: number, fill: string): string {
  return tag('rect', { x: Math.min(from, to), y: y - 7, width: Math.max(1, Math.abs(to - from)), height: 14, fill });
}

function drawPanel(rows: readonly Ratios[], panel: number, low: number, high: number): string[] {
  const left = LEFT + panel * PANEL + FIGURES;
  const xOf = (ratio: number) => left + ((PANEL - FIGURES - GAP) * Math.log(ratio / low)) / Math.log(high / low);
  const bottom = TOP + rows.length * ROW;
  const axis = MARKS.filter((mark) => mark >= low && mark <= high).flatMap((mark) => [
    tag('line', { x1: xOf(mark), x2: xOf(mark), y1: TOP, y2: bottom, stroke: TEXT, opacity: mark === 1 ? 1 : 0.25 }),
    label(xOf(mark), bottom + 12, `${mark}`, { 'text-anchor': 'middle', 'font-size': 12 }),
  ]);
  const bars = rows.flatMap(({ pairs }, row) => {
    const [[ours, limit], y] = [pairs[panel], middleOf(row)];
    const fill = ours < 1 ? BEHIND : OURS;
    return [
      label(left - 8, y, format(ours), { 'text-anchor': 'end', 'font-weight': 600, fill }),
      ...(isDrawable(ours) ? [bar(xOf(1), xOf(ours), y, fill)] : []),
      ...(isDrawable(limit) ? [ring(xOf(limit), y)] : []),
    ];
  });
  return [label(left, TOP - 16, RATIO_TITLES[panel], { 'font-weight': 600 }), ...axis, ...bars];
}

const isDrawable = (ratio: number) => ratio > 0 && ratio < Infinity;

export function drawChart(rows: readonly Ratios[]): string {
  const ratios = rows.flatMap(({ pairs }) => pairs.flat()).filter(isDrawable);
  const [low, high] = [Math.min(1, ...ratios) / 1.15, Math.max(3, ...ratios) * 1.15];
  const height = TOP + rows.length * ROW + FOOT;
  const title = 'How many times less than Colyseus';
  const parts = [
    tag('title', {}, `${title}: server time, client time and bytes on each workload`),
    label(0, 16, `${title} (logarithmic)`, { 'font-size': 16, 'font-weight': 600 }),
    bar(WIDTH - 330, WIDTH - 306, 16, OURS),
    label(WIDTH - 298, 16, 'Replicore'),
    ring(WIDTH - 200, 16),
    label(WIDTH - 188, 16, 'the hand-written limit'),
    ...rows.map(({ workload }, row) => label(0, middleOf(row), workload)),
    ...RATIO_TITLES.flatMap((_, panel) => drawPanel(rows, panel, low, high)),
  ];
  const size = `width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}"`;
  const style = `font-family="system-ui, sans-serif" font-size="14" fill="${TEXT}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" role="img" ${size} ${style}>\n${parts.join('\n')}\n</svg>\n`;
}
