/** Written by hand, and kept by `replicore gen`: what .qtn cannot say of the Vehicle. */
import { rpc, t } from 'replicore';
import { Axle, extend, Motor } from './types.js';

export default extend('Vehicle', {
  // Shared by a prototype's carts, and never sent.
  prototype: {
    Mass: t.fixed({ min: 1 }),
    Engine: t.struct(Motor),
    /** The force of the brakes. */
    Brakes: t.fixed({ min: 0 }),
    FrontAxle: t.struct(Axle),
    RearAxle: t.struct(Axle),
    /** The engine while it burns nitro, which it does at `NitroUse` a second. */
    Boost: t.struct(Motor),
    NitroUse: t.fixed({ min: 0 }),
    MaxNitro: t.fixed({ min: 0, default: 100 }),
  },
  rpcs: { climbIn: rpc({}, { to: 'server', from: 'anyone' }) },
  materialize(vehicle, { prototype }) {
    vehicle.Prototype = prototype;
  },
});
