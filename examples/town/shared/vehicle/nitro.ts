import { Transform2D, type SimulationContext } from 'replicore';
import { NitroBottle, SignalNitroTaken, Vehicle } from '../../generated/index.js';
import { poseOf, type Placed } from '../pose.js';
import { distance } from '../space.js';

const REACH = 2;
export const REFILL_SECONDS = 10;

/** Fills the tank from a bottle that the cart has just come to, as far as the cart's prototype allows. */
export function takeNitro(cart: Placed<typeof Vehicle>, { world, tick, isReplay }: SimulationContext): void {
  const vehicle = cart.get(Vehicle);
  const at = poseOf(cart);
  const bottle = world.queryAll(NitroBottle, Transform2D).find((one) => distance(poseOf(one), at) < REACH);
  // The driver's tab cannot empty the bottle, and would otherwise take it in every tick until it heard.
  const isNew = !vehicle.Flags.OverBottle;
  vehicle.Flags.OverBottle = bottle !== undefined;
  if (!bottle || !isNew || tick < bottle.get(NitroBottle).BackAt) return;

  const { MaxNitro } = world.findPrototype(vehicle.Prototype)!;
  vehicle.Nitro = Math.min(vehicle.Nitro + bottle.get(NitroBottle).Amount, MaxNitro);
  // The server empties the bottle when it hears this.
  if (!isReplay) SignalNitroTaken.emit(world, bottle);
}
