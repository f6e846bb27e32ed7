import { CanvasTexture, Group, LinearMipmapNearestFilter, Mesh, RepeatWrapping, type Texture } from 'three';
import { BLOCKS, BLOCK_SIZE, PITCH, TOWN_HALF, streetCentre } from '../../shared/grid.js';
import { Random } from '../../shared/random.js';
import type { Block } from '../../shared/town.js';
import { Builder } from './builder.js';
import { LAYER, SIGHT, createTiledMaterial } from './materials.js';
import { FLOWERS, GRASS, STONE } from './palette.js';

/** The streets' cobbles, the town wall and the fields beyond it. */
export function createGround(): Group {
  const paving = new Builder();
  paving.patch(0xe2d0b0, 0, 0, TOWN_HALF * 2, TOWN_HALF * 2);
  const streets = new Mesh(paving.geometry(), createTiledMaterial(cobbles()));
  streets.renderOrder = LAYER.paving;
  const ground = new Group().add(streets);
  for (let side = 0; side < 4; side++) {
    const facing = { x: 0, z: 0, yaw: (side * Math.PI) / 2 };
    const field = new Builder();
    const wall = new Builder();
    field.at(facing, () => field.patch(GRASS, 0, TOWN_HALF + SIGHT / 2, (TOWN_HALF + SIGHT) * 2, SIGHT));
    wall.at(facing, () => drawBoundary(wall));
    ground.add(field.groundMesh(), wall.mesh(LAYER.scenery));
  }
  return ground;
}

/** A block's lawn, or its coloured paving if it is a square. */
export function drawLand(b: Builder, block: Block): void {
  const { x, z } = block;
  if (block.kind === 'square') {
    b.disc(0xc9704a, x, z - 1, 8.6, 24, 0.4);
    b.disc(0xfff0cf, x, z - 1, 7.8, 24, 0.45);
    b.disc(0x7f93a8, x, z - 1, 4, 24, 0.45);
    return;
  }
  b.patch(0xb3a68e, x, z, BLOCK_SIZE + 0.5, BLOCK_SIZE + 0.5);
  b.patch(GRASS, x, z, BLOCK_SIZE, BLOCK_SIZE);
  const random = new Random(x * 1000 + z);
  const near = (centre: number, reach: number): number => centre + random.range(-reach, reach);
  for (let i = 0; i < 8; i++) b.disc(0x83b85a, near(x, 9), near(z, 9), random.range(1, 2.4), 7);
  for (let i = 0; i < 70; i++) b.disc(random.pick(FLOWERS), near(x, 11.2), near(z, 11.2), 0.11, 4);
}

function drawBoundary(b: Builder): void {
  // Low enough for the camera to see the player over it.
  b.box(STONE, [0, 0, TOWN_HALF + 0.4], [TOWN_HALF * 2 + 1.6, 1.1, 0.8]);
  for (let street = 0; street <= BLOCKS; street++) {
    b.box(0xa39d92, [streetCentre(street), 0, TOWN_HALF + 0.5], [1.2, 1.8, 1.2]);
    b.drum(0x3f8552, [streetCentre(street) + PITCH / 2, 0, TOWN_HALF + 22], 3, 0, 8, 6);
  }
}

function cobbles(): Texture {
  const size = 256;
  const rows = 10;
  const cell = size / rows;
  const canvas = Object.assign(document.createElement('canvas'), { width: size, height: size });
  const pen = canvas.getContext('2d');
  if (!pen) throw new Error('This browser cannot draw on a canvas.');
  const random = new Random(3);
  pen.fillStyle = '#d8d4d0';
  pen.fillRect(0, 0, size, size);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < rows; column++) {
      pen.fillStyle = `hsl(35 ${random.int(25)}% ${random.range(88, 98)}%)`;
      pen.beginPath();
      // Drawn twice, so a stone that crosses the edge continues on the next tile.
      for (const wrap of [0, -size]) {
        pen.roundRect((column + (row % 2) / 2) * cell + wrap + 1, row * cell + 1, cell - 2, cell - 2, 7);
      }
      pen.fill();
    }
  }
  const texture = new CanvasTexture(canvas);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.minFilter = LinearMipmapNearestFilter;
  return texture;
}
