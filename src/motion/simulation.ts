/** The one function that moves a node, on the server and on the clients that predict it. */
import { type Simulation, SimulationDef } from '../assets/simulation.js';
import type { AnyComponent } from '../schema/component.js';
import type { CopiedValues, Fields, Options } from '../schema/field.js';
import type { Entity, Prefab } from '../schema/handles.js';
import type { World } from '../world/world.js';

/** The third argument of a simulation's function. */
export interface SimulationContext {
  /** The tick that is being simulated. `world.tick` agrees with it. */
  readonly tick: number;
  /** The length of a tick in seconds. */
  readonly dt: number;
  /** The server's or the client's. */
  readonly world: World;
  /** Only the server may use chance, or change what a client does not predict. */
  readonly isServer: boolean;
  /** This client has run the tick before: play no sound for it. */
  readonly isReplay: boolean;
  /** On the server, `server.rewind` for the node's owner. On a client, or with no owner, it just runs `look`. */
  rewind<T>(this: void, look: () => T): T;
}

export interface SimulationOptions {
  /** False keeps an owner's inputs from other clients, which then cannot simulate the node. */
  readonly shareInputs?: boolean;
}

/**
 * Declares how nodes move, for the server to run and their owners to predict. `run` runs each tick, with the owner's
 * input, on every node of a prefab or its variants, or whose root has a component.
 */
export function simulation<C extends AnyComponent, Input extends Fields>(
  subject: Prefab<C, AnyComponent> | C,
  input: Input,
  run: (entity: Entity<NoInfer<C>>, input: CopiedValues<NoInfer<Input>>, context: SimulationContext) => unknown,
  options: SimulationOptions = {},
): Simulation<Input> {
  return new SimulationDef(subject, input, run as never, options as Options) as never;
}
