/** Shows a cluster at work: each server signs the cells that it has. No rule depends on it. */
import type { Server } from 'replicore';
import { PlotPrefab } from '../shared/assets.js';
import { Plot, Welcome } from '../shared/components.js';
import { CELL, TOWN_HALF } from '../shared/grid.js';
import { transformAt } from '../shared/pose.js';

export function addPlots(server: Server, name: string): void {
  // A plot lies in the middle of its cell, and so is always on the server that has the cell.
  const half = Math.ceil(TOWN_HALF / CELL);
  for (let row = -half; row < half; row++) {
    for (let column = -half; column < half; column++) {
      const middle = { x: (column + 0.5) * CELL, z: (row + 0.5) * CELL };
      server.world.spawn(PlotPrefab, { with: { Transform2D: transformAt(middle) } });
    }
  }
  server.world.onAuthority(Plot, (plot) => void (plot.get(Plot).server = name));
  server.onJoin((connection) => server.send(Welcome, { server: name }, connection));
  server.onResume((connection) => server.send(Welcome, { server: name }, connection));
}

/** The colours that the page tints their ground with. */
const SERVERS = ['red', 'blue', 'gold'];

/** Cuts the town into three slices that meet in the central square, so that a border is never far from the start. */
export function sliceOf(container: string): string | undefined {
  const cell = /^cell:(-?\d+),(-?\d+)$/.exec(container);
  if (!cell) return undefined;
  const turns = Math.atan2(Number(cell[1]) + 0.5, Number(cell[2]) + 0.5) / (2 * Math.PI);
  return SERVERS[Math.floor(((turns + 1) % 1) * SERVERS.length)];
}
