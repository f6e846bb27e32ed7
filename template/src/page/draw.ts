/** Draws the world in metres. `drawn` is predicted for this tab's player, and interpolated for everything else. */
import { type Color, type Entity, Transform2D, type World } from 'replicore';
import { Body, Pickup, Profile, Runner, Solid } from '../shared/components.js';
import { REACH } from '../shared/movement.js';

type Pen = CanvasRenderingContext2D;

export function css({ r, g, b }: Color): string {
  return `rgb(${255 * r} ${255 * g} ${255 * b})`;
}

export function draw(canvas: HTMLCanvasElement, world: World, timeMs: number): void {
  // Setting the size also clears it.
  const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
  const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
  const scale = Math.min(width / (REACH.x + 0.5), height / (REACH.y + 0.5)) / 2;
  const pen = canvas.getContext('2d')!;
  pen.setTransform(scale, 0, 0, scale, width / 2, height / 2);
  drawFloor(pen);

  /** Puts the origin on the entity, and makes its radius 1 and its colour the fill. */
  const at = (entity: Entity<typeof Transform2D | typeof Body>, paint: () => void) => {
    const { x, y } = entity.drawn(Transform2D).position;
    const { radius, color } = entity.drawn(Body);
    pen.save();
    pen.transform(radius, 0, 0, radius, x, y);
    disc(pen, 0, 0.25, 1, '#0003');
    pen.fillStyle = css(color);
    paint();
    pen.restore();
  };
  for (const rock of world.query(Solid, Body, Transform2D)) at(rock, () => drawRock(pen));
  for (const gem of world.query(Pickup, Body, Transform2D)) at(gem, () => drawGem(pen, timeMs / 300 + gem.id));
  for (const player of world.query(Profile, Runner, Body, Transform2D)) {
    at(player, () => {
      const { name, away } = player.get(Profile);
      pen.globalAlpha = away ? 0.4 : 1;
      drawPlayer(pen, player.drawn(Transform2D).rotation, world.nowMs < player.get(Runner).dashEnd);
      drawLabel(pen, player.node?.isOwner ? `${name} (you)` : name);
    });
  }
}

function disc(pen: Pen, x: number, y: number, radius: number, fill = pen.fillStyle): void {
  pen.fillStyle = fill;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function drawFloor(pen: Pen): void {
  pen.fillStyle = '#222b45';
  pen.beginPath();
  pen.roundRect(-REACH.x, -REACH.y, 2 * REACH.x, 2 * REACH.y, 0.6);
  pen.fill();
  for (let x = 1 - REACH.x; x < REACH.x; x++) {
    for (let y = 1 - REACH.y; y < REACH.y; y++) disc(pen, x, y, 0.04, '#39456b');
  }
}

function drawRock(pen: Pen): void {
  disc(pen, 0, 0, 1);
  disc(pen, -0.12, -0.16, 0.72, '#fff1');
}

function drawGem(pen: Pen, phase: number): void {
  pen.translate(0, 0.15 * Math.sin(phase) - 0.2);
  pen.fill(new Path2D('M-1 -0.3 L-0.5 -0.9 H0.5 L1 -0.3 L0 1 Z'));
  pen.fillStyle = '#fff7';
  pen.fill(new Path2D('M-1 -0.3 L-0.5 -0.9 H0.5 L1 -0.3 Z'));
}

function drawPlayer(pen: Pen, heading: number, isDashing: boolean): void {
  pen.save();
  pen.rotate(heading);
  if (isDashing) pen.scale(1.25, 0.85);
  disc(pen, 0, 0, 1);
  for (const y of [-0.36, 0.36]) {
    disc(pen, 0.42, y, 0.3, '#fff');
    disc(pen, 0.53, y, 0.15, '#141a2e');
  }
  pen.restore();
}

function drawLabel(pen: Pen, text: string): void {
  // Browsers lay out tiny fonts badly, so a large one is scaled down.
  pen.scale(0.04, 0.04);
  pen.font = '600 16px system-ui, sans-serif';
  pen.textAlign = 'center';
  pen.fillStyle = '#e8ecf8';
  pen.fillText(text, 0, -34);
}
