/** What .qtn cannot say of the Vehicle. A prototype's settings are shared by its carts and never sent. */
import { rpc, t } from 'replicore';
import { Axle, extend, Motor } from '../../generated/types.js';

export default extend('Vehicle', {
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
