/** All that is the same for every peer of one protocol: its names, the form of its values, and its description. */
import type { ProtocolDef } from '../assets/protocol.js';
import type { SimulationDef } from '../assets/simulation.js';
import { ReplicationError, show } from '../errors.js';
import type { CallDef } from '../schema/calls.js';
import type { ComponentDef } from '../schema/component.js';
import { describe } from './describe.js';
import { type JsonObject, Values } from './values.js';

export interface Lexicon {
  readonly values: Values;
  readonly components: ReadonlyMap<string, ComponentDef>;
  readonly rpcs: ReadonlyMap<string, CallDef>;
  readonly messages: ReadonlyMap<string, CallDef>;
  readonly simulations: ReadonlyMap<string, SimulationDef>;
  readonly definitions: JsonObject;
}

const lexicons = new WeakMap<ProtocolDef, Lexicon>();

function make(protocol: ProtocolDef): Lexicon {
  const simulations = new Map<string, SimulationDef>();
  for (const simulation of protocol.simulations) {
    let { name } = simulation;
    for (let count = 2; simulations.has(name); count++) name = `${simulation.name}#${count}`;
    simulations.set(name, simulation);
  }
  const calls = (areRpcs: boolean): Map<string, CallDef> =>
    new Map(protocol.calls.items.filter((def) => !!def.component === areRpcs).map((def) => [def.label, def]));
  const values = new Values(protocol);
  return {
    values,
    components: new Map(protocol.components.items.map((component) => [component.name, component])),
    rpcs: calls(true),
    messages: calls(false),
    simulations,
    definitions: describe(protocol, values, simulations),
  };
}

export function lexiconOf(protocol: ProtocolDef): Lexicon {
  if (!lexicons.has(protocol)) lexicons.set(protocol, make(protocol));
  return lexicons.get(protocol)!;
}

export function lookUp<T>(known: ReadonlyMap<string, T>, name: string, kind: string): T {
  const found = known.get(name);
  if (found) return found;
  throw new ReplicationError('BAD_ARGUMENT', `There is no ${kind} ${show(name)}. The welcome lists those that exist.`);
}
