import type { World } from 'replicore';
import { Door } from './components.js';

/** A doorway changes only when its door has swung. By then every tab has heard, so none predicts it wrongly. */
export const SWING_MS = 400;

/** Says whether a house's doorway lets things through, in the tick that is being simulated. */
export function doorsOf(world: World): (house: string) => boolean {
  return (house) => {
    const door = world
      .queryAll(Door)
      .find((one) => one.parent?.name === house)
      ?.get(Door);
    return door !== undefined && (world.nowMs < door.swungAt ? !door.open : door.open);
  };
}
