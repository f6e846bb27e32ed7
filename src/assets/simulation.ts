/** A simulation as a protocol knows it: what it runs on, and the input that it takes. */
import { checkFunction } from '../checks.js';
import { badDefinition, show } from '../errors.js';
import { ComponentDef, type FieldDef } from '../schema/component.js';
import { buildMembers, checkBoolean, checkOptions, defining, type Options, targetNames } from '../schema/field.js';
import { ButtonType } from '../schema/values/scalars.js';
import { StructType } from '../schema/values/struct.js';
import type { ValueType } from '../schema/values/type.js';
import type { Entry } from './entry.js';
import { PrefabDef } from './prefab.js';

/** What `simulation` returns. List it in the protocol, and feed it with `client.input`. */
export interface Simulation<Input = unknown> {
  readonly '~input': Input;
  /** That of its prefab or component. */
  readonly name: string;
}

function buttonsIn(type: ValueType): number[][] {
  if (!(type instanceof StructType)) return type instanceof ButtonType ? [[]] : [];
  return type.members.flatMap((member, index) => buttonsIn(member.type).map((path) => [index, ...path]));
}

/** @internal */
export class SimulationDef {
  readonly name: string;
  readonly subject: PrefabDef | ComponentDef;
  readonly input: StructType;
  /** The way to each button in the input, by the numbers of members. */
  readonly buttons: readonly (readonly number[])[];
  readonly sharesInputs: boolean;

  constructor(
    subject: unknown,
    fields: unknown,
    readonly run: (entity: unknown, input: unknown, context: unknown) => unknown,
    options: Options,
  ) {
    if (!(subject instanceof PrefabDef || subject instanceof ComponentDef)) {
      throw badDefinition(`A simulation needs a prefab or a component, but got ${show(subject)}. Define it first.`);
    }
    this.subject = subject;
    this.name = subject.name;
    const place = `The simulation of ${this.name}`;
    if (subject instanceof PrefabDef && !subject.entries[0].options) {
      throw badDefinition(`${place} has no node to run on. Add Replicated to the prefab.`);
    }
    this.input = defining(`${place}: input`, () => new StructType(buildMembers(fields, 1)));
    if (this.input.rules.some(({ wait, pull }) => wait || pull)) {
      throw badDefinition(`${place} has a reference with wait or pull in its input. Remove that option.`);
    }
    this.buttons = buttonsIn(this.input);
    checkFunction(run, `${place}: its third argument`, 'BAD_DEFINITION');
    checkOptions(options, ['shareInputs'], place);
    this.sharesInputs = checkBoolean(options.shareInputs, `${place}: shareInputs`) ?? true;
    Object.freeze(this);
  }

  /** It runs on the roots of nodes: those of its prefab and that prefab's variants, or those with its component. */
  runsOn({ options, prefab, prototypes }: Entry): boolean {
    if (!options) return false;
    while (prefab && prefab !== this.subject) prefab = prefab.base;
    return prefab !== undefined || prototypes.some(({ component }) => component === this.subject);
  }

  get signature(): string {
    return [this.input.signature, this.sharesInputs, ...targetNames(this.input, this.name)].join();
  }
}

/** @internal */
export function isOwnerWritten(entry: Entry, component: ComponentDef, field: FieldDef): boolean {
  if (!field.replicated || !entry.itemComponents.includes(component)) return false;
  return field.spec.options.ownerWrites === true || entry.motion?.ownerWrites.includes(component.name) === true;
}

/** @internal The components that an owner may write on any of these entries. */
export function ownerWrittenIn(entries: readonly Entry[]): Set<ComponentDef> {
  const isWritten = (entry: Entry, component: ComponentDef): boolean =>
    component.fields.some((field) => isOwnerWritten(entry, component, field));
  return new Set(entries.flatMap((entry) => entry.itemComponents.filter((component) => isWritten(entry, component))));
}

/** @internal An entity is rewound as its nearest prefab says or, if none does, when a node above it is simulated. */
export function isRewound(entry: Entry, simulated: ReadonlyMap<Entry, unknown>): boolean {
  let isSimulated = false;
  for (let at: Entry | undefined = entry; at && entry.onWire; at = at.parent) {
    if (at.motion?.rewind !== undefined) return at.motion.rewind;
    isSimulated ||= simulated.has(at);
  }
  return isSimulated;
}

/** @internal The simulations of each entry that has any, in the order in which they run. */
export function assignSimulations(
  simulations: readonly SimulationDef[],
  entries: readonly Entry[],
  place: string,
): Map<Entry, readonly SimulationDef[]> {
  const byEntry = new Map<Entry, readonly SimulationDef[]>();
  for (const entry of entries) {
    const own = simulations.filter((simulation) => simulation.runsOn(entry));
    if (own.length > 0) byEntry.set(entry, own);
    else if (entry.motion?.owner === 'predicted' || entry.motion?.others === 'simulated') {
      throw badDefinition(
        `${place} has no simulation for ${entry.path}, whose display needs one. Add it to simulations.`,
      );
    }
    if (entry.motion?.others === 'simulated' && own.some(({ sharesInputs }) => !sharesInputs)) {
      throw badDefinition(
        `${place} has others simulate ${entry.path}, but its inputs are not shared. Change one of the two.`,
      );
    }
  }
  simulations.forEach((simulation, index) => {
    const what = `the simulation of ${simulation.name}`;
    if (simulations.indexOf(simulation) < index) throw badDefinition(`${place} lists ${what} twice. Keep one.`);
    if (entries.some((entry) => simulation.runsOn(entry))) return;
    throw badDefinition(
      `${place} has no node for ${what}. Add ${simulation.name} to its prefabs, or to the root of one.`,
    );
  });
  return byEntry;
}
