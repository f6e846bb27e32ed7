/** Driving. A cart takes the input of whoever owns it, and owning it is what makes a player its driver. */
import { FP, simulation } from 'replicore';
import { Input, Vehicle } from '../../generated/index.js';
import { CartPrefab } from '../assets.js';
import { moveCircle } from '../collision.js';
import { CART_RADIUS } from '../kinds.js';
import { town } from '../map.js';
import { poseOf, setPose } from '../pose.js';
import { distance, toWorld, wrapAngle } from '../space.js';
import { takeNitro } from './nitro.js';

/** The speed that it keeps in the sharpest turn and against a wall. It has no reverse, so this is how it gets away. */
const CRAWL = 4;

export const drive = simulation(CartPrefab, Input, (cart, { Wish, Boost, Park }, context) => {
  const { dt, world } = context;
  const vehicle = cart.get(Vehicle);
  const { Flags, Wheels } = vehicle;
  if (Park) Flags.Parking = true;
  const isDriven = !Flags.Parking && (Wish.x !== 0 || Wish.y !== 0);
  if (!isDriven && vehicle.ForwardSpeed === 0) return;

  const from = poseOf(cart);
  const error = isDriven ? FP.from(wrapAngle(FP.atan2(Wish.x, Wish.y) - from.yaw)) : 0;
  // `materialize` stored the reference.
  const settings = world.findPrototype(vehicle.Prototype)!;
  // Nitro would be wasted on the crawl of a sharp turn.
  Flags.Boosting = isDriven && Boost && Math.abs(error) < 1 && vehicle.Nitro > 0;
  if (Flags.Boosting) vehicle.Nitro = FP.moveTowards(vehicle.Nitro, 0, FP.mul(settings.NitroUse, dt));
  const motor = Flags.Boosting ? settings.Boost : settings.Engine;
  const wanted = isDriven ? Math.max(CRAWL, FP.mul(motor.TopSpeed, FP.cos(error))) : 0;
  vehicle.EngineForce = wanted > vehicle.ForwardSpeed ? motor.Force : 0;
  vehicle.BrakeForce = wanted < vehicle.ForwardSpeed ? settings.Brakes : 0;
  const acceleration = FP.div(vehicle.EngineForce + vehicle.BrakeForce, settings.Mass);
  const speed = FP.moveTowards(vehicle.ForwardSpeed, wanted, FP.mul(acceleration, dt));

  // It turns as a bicycle would whose two wheels were the middles of its axles.
  const axles = [settings.FrontAxle, settings.RearAxle];
  const steers = axles.map(({ MaxSteer }) => FP.mul(MaxSteer, FP.clamp(3 * error, -1, 1)));
  const curvature = FP.div(FP.tan(steers[0]) - FP.tan(steers[1]), axles[0].Offset - axles[1].Offset);
  const turnRate = FP.mul(speed, curvature);
  Wheels.forEach((wheel, i) => {
    wheel.Steer = steers[i >> 1];
    wheel.Speed = speed + FP.mul(turnRate, axles[i >> 1].Width / (i % 2 ? -2 : 2));
  });

  const to = { ...from, yaw: wrapAngle(from.yaw + turnRate * dt) };
  const step = toWorld({ x: 0, z: 0, yaw: to.yaw }, 0, speed * dt);
  moveCircle(town, to, step.x, step.z, CART_RADIUS, () => false);
  setPose(cart, to.x, to.z, to.yaw);
  vehicle.Speed = distance(from, to) / dt;
  vehicle.ForwardSpeed = Math.min(speed, Math.max(CRAWL, vehicle.Speed));
  takeNitro(cart, context);
});
