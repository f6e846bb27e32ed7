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
    const most = tiles.reduce((largest, { entities }) => Math.max(largest, entities), 1);
    for (const { x, y, entities, server } of tiles) {
      pen.fillStyle = server === undefined ? colors.muted : SERVER_COLORS.of(server);
      // Faint under dots, which say the same more exactly.
      pen.globalAlpha = (server === undefined ? 0.07 : 0.16) + ((found ? 0.16 : 0.6) * entities) / most;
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
    for (const [id, x, y, kind, isHeld] of dots) {
      pen.globalAlpha = isHeld ? 1 : 0.4;
      pen.fillStyle = KIND_COLORS.of(kinds[kind]);
      this.circle(x, y, dots.length > 1500 ? 2 : 3);
      pen.fill();
      if (id !== entity) continue;
      pen.globalAlpha = 1;
      pen.strokeStyle = colors.text;
      this.circle(x, y, 7);
      pen.stroke();
    }
    pen.globalAlpha = 1;
  }

  views(): void {
    const { pen, colors } = this;
    const { data, camera } = this.scene;
    pen.font = '600 11px system-ui, sans-serif';
    pen.lineJoin = 'round';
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
        pen.strokeStyle = colors.panel;
        pen.lineWidth = 3;
        pen.strokeText(`@${connection}`, left + 7, top - 5);
        pen.fillText(`@${connection}`, left + 7, top - 5);
      }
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
