/** The page's side of a cluster: where else it can connect, and which server does what. */
import { Transform2D, type Client } from 'replicore';
import { PlotPrefab } from '../shared/assets.js';
import { Plot, Welcome } from '../shared/components.js';
import { CELL } from '../shared/grid.js';
import { poseOf, type Placed } from '../shared/pose.js';
import type { Point } from '../shared/space.js';
import { localPlayer } from './actions.js';
import type { Hud } from './view/hud.js';
import type { Tints } from './view/tints.js';

const EVERY_MS = 200;

const cellOf = ({ x, z }: Point): string => `${Math.floor(x / CELL)},${Math.floor(z / CELL)}`;

/** The server of the page comes first. A client whose server dies goes on with the next. */
export async function addresses(): Promise<string[]> {
  const ports = (await (await fetch('./ports.json')).json()) as number[];
  const others = ports.map((port) => Object.assign(new URL(location.origin), { port }).origin);
  return [...new Set([location.origin, ...others])];
}

export function showServers(client: Client, hud: Hud, tints: Tints): void {
  const { world } = client;
  const tint = (plot: Placed<typeof Plot>): void => tints.set(plot.id, poseOf(plot), plot.get(Plot).server);
  world.onSpawn(PlotPrefab, (plot) => {
    tint(plot);
    return () => tints.remove(plot.id);
  });
  world.onChange(Plot, 'server', (plot) => plot.has(Transform2D) && tint(plot));
  client.handle(Welcome, ({ server }) => hud.setServer('socket', server));

  const timer = setInterval(() => {
    const me = localPlayer(world);
    const plot = me && world.query(Plot, Transform2D).find((one) => cellOf(poseOf(one)) === cellOf(poseOf(me)));
    if (plot) hud.setServer('ground', plot.get(Plot).server);
  }, EVERY_MS);
  client.onClose(() => clearInterval(timer));
}
