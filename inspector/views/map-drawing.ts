/** Draws the map on a canvas. */
import type { Area } from '../../src/inspector/map.js';
import type { Answer } from '../api.js';
import { Palette, themeColor } from '../palette.js';

export type MapData = Answer<'map.get'>;

/** The point of the world in the middle, and pixels for each of its units. */
export interface Camera {
  readonly x: number;
  readonly y: number;
  readonly scale: number;
}

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Scene {
  readonly data: MapData;
  readonly camera: Camera;
  readonly connection: number | undefined;
  readonly entity: number | undefined;
}

/** More dots are drawn as small squares, which is much quicker. */
const MOST_ROUND = 1500;
const LABEL = { width: 26, height: 12 };

export const SERVER_COLORS = new Palette();
export const KIND_COLORS = new Palette();

export function cameraOn([left, top, right, bottom]: Area, { width, height }: Size): Camera {
  const scale = 0.92 * Math.min(width / Math.max(1, right - left), height / Math.max(1, bottom - top));
  return { x: (left + right) / 2, y: (top + bottom) / 2, scale };
}

export function areaOf({ x, y, scale }: Camera, { width, height }: Size): Area {
  const [across, down] = [width / 2 / scale, height / 2 / scale];
  return [x - across, y - down, x + across, y + down];
}

class Painter {
  private readonly area: Area;
  private readonly colors = Object.fromEntries(
    ['accent', 'muted', 'text', 'panel'].map((name) => [name, themeColor(name)]),
  );

  constructor(
    private readonly pen: CanvasRenderingContext2D,
    size: Size,
    private readonly scene: Scene,
  ) {
    this.area = areaOf(scene.camera, size);
  }

  private place(x: number, y: number): [number, number] {
    const { scale } = this.scene.camera;
    return [(x - this.area[0]) * scale, (y - this.area[1]) * scale];
  }

  private circle(x: number, y: number, radius: number): void {
    this.pen.beginPath();
    this.pen.arc(...this.place(x, y), radius, 0, 2 * Math.PI);
  }

  tiles(): void {
    const { pen, colors } = this;
    const { tiles, cell, merged, found } = this.scene.data;
    const size = cell * merged;
    const side = size * this.scene.camera.scale;
    const gap = side > 8 ? 1 : 0;
    // One crowded cell must not wash out the rest.
    const counts = tiles.map(({ entities }) => entities).sort((a, b) => a - b);
    const most = Math.max(1, counts[Math.floor(0.98 * counts.length)] ?? 0);
    for (const { x, y, entities, server } of tiles) {
      pen.fillStyle = server === undefined ? colors.muted : SERVER_COLORS.of(server);
      // Faint under dots, which say the same more exactly.
      pen.globalAlpha = (server === undefined ? 0.07 : 0.16) + (found ? 0.12 : 0.6) * Math.min(1, entities / most);
      pen.fillRect(...this.place(x * size, y * size), side - gap, side - gap);
    }
    const held = new Set(tiles.filter(({ isHeld }) => isHeld).map(({ x, y }) => `${x},${y}`));
    pen.fillStyle = pen.strokeStyle = colors.accent;
    pen.lineWidth = 1.5;
    pen.globalAlpha = 0.16;
    pen.beginPath();
    for (const { x, y } of tiles.filter(({ isHeld }) => isHeld)) {
      pen.fillRect(...this.place(x * size, y * size), side, side);
      const edge = (dx: number, dy: number, [x0, y0, x1, y1]: Area): void => {
        if (held.has(`${x + dx},${y + dy}`)) return;
        pen.moveTo(...this.place((x + x0) * size, (y + y0) * size));
        pen.lineTo(...this.place((x + x1) * size, (y + y1) * size));
      };
      edge(-1, 0, [0, 0, 0, 1]);
      edge(1, 0, [1, 0, 1, 1]);
      edge(0, -1, [0, 0, 1, 0]);
      edge(0, 1, [0, 1, 1, 1]);
    }
    pen.globalAlpha = 1;
    pen.stroke();
  }

  dots(): void {
    const { pen, colors } = this;
    const { data, entity } = this.scene;
    const { dots = [], kinds = [] } = data.found ?? {};
    const side = Math.min(4, Math.max(2, 140 / Math.sqrt(dots.length) + 1));
    const half = side / 2 / this.scene.camera.scale;
    for (const [, x, y, kind, isHeld] of dots) {
      pen.globalAlpha = isHeld ? 1 : 0.4;
      pen.fillStyle = KIND_COLORS.of(kinds[kind]);
      if (dots.length > MOST_ROUND) pen.fillRect(...this.place(x - half, y - half), side, side);
      else {
        this.circle(x, y, 3);
        pen.fill();
      }
    }
    pen.globalAlpha = 1;
    const chosen = dots.find(([id]) => id === entity);
    if (!chosen) return;
    pen.strokeStyle = colors.text;
    this.circle(chosen[1], chosen[2], 7);
    pen.stroke();
  }

  views(): void {
    const { pen, colors } = this;
    const { data, camera } = this.scene;
    pen.font = '600 11px system-ui, sans-serif';
    pen.lineJoin = 'round';
    const labels: { text: string; left: number; top: number; isChosen: boolean }[] = [];
    for (const { connection, follows } of data.views) {
      const isChosen = connection === this.scene.connection;
      for (const { x, y, radius } of follows) {
        pen.strokeStyle = pen.fillStyle = isChosen ? colors.accent : colors.text;
        pen.lineWidth = 1;
        pen.setLineDash(isChosen ? [] : [3, 3]);
        this.circle(x, y, (radius ?? 0) * camera.scale);
        pen.stroke();
        pen.setLineDash([]);
        this.circle(x, y, 4);
        pen.fill();
        const [left, top] = this.place(x, y);
        labels[isChosen ? 'unshift' : 'push']({ text: `@${connection}`, left: left + 7, top: top - 6, isChosen });
      }
    }
    const written: typeof labels = [];
    pen.strokeStyle = colors.panel;
    pen.lineWidth = 3;
    for (const label of labels) {
      const { text, left, top, isChosen } = label;
      if (written.some((one) => Math.abs(one.left - left) < LABEL.width && Math.abs(one.top - top) < LABEL.height))
        continue;
      written.push(label);
      pen.fillStyle = isChosen ? colors.accent : colors.text;
      pen.strokeText(text, left, top);
      pen.fillText(text, left, top);
    }
  }
}

export function drawMap(canvas: HTMLCanvasElement, size: Size, scene: Scene): void {
  canvas.width = size.width * devicePixelRatio;
  canvas.height = size.height * devicePixelRatio;
  const pen = canvas.getContext('2d')!;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const painter = new Painter(pen, size, scene);
  painter.tiles();
  painter.dots();
  painter.views();
}
