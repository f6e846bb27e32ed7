/** What a prefab says about showing, writing and rewinding its instances. */
import { checkChoice } from '../checks.js';
import { badDefinition, show } from '../errors.js';
import { type AnyComponent, ComponentDef, type PrototypeDef } from '../schema/component.js';
import { checkBoolean, checkOptions, type Options } from '../schema/field.js';
import type { Display } from '../schema/handles.js';

export interface MotionDefinition {
  /** How clients show an instance. Unless set, its owner predicts it if it has a simulation, and others interpolate. */
  readonly display?: {
    readonly owner?: Exclude<Display, 'simulated'>;
    readonly others?: Exclude<Display, 'predicted'>;
  };
  /** Components of the root whose fields the node's owner may assign. */
  readonly ownerWrites?: readonly AnyComponent[];
  /** Whether `server.rewind` moves it back. Unless set, it does if it has a simulation. */
  readonly rewind?: boolean;
}

/** @internal */
export interface MotionOptions {
  readonly owner: Display | undefined;
  readonly others: Display | undefined;
  /** Names of components. */
  readonly ownerWrites: readonly string[];
  readonly rewind: boolean | undefined;
}

/** @internal */
export const MOTION_KEYS = ['display', 'ownerWrites', 'rewind'];

/** @internal */
export function motionOptionsOf(
  definition: Options,
  base: MotionOptions | undefined,
  prototypes: readonly PrototypeDef[],
  place: string,
): MotionOptions {
  const { display = {}, ownerWrites } = definition;
  checkOptions(display, ['owner', 'others'], `${place}: display`);
  const { owner = base?.owner, others = base?.others } = display as Options;
  const choose = (value: unknown, key: string, special: Display): Display | undefined =>
    value === undefined
      ? undefined
      : checkChoice<Display>(value, ['interpolated', special], `${place}: display.${key}`);
  return {
    owner: choose(owner, 'owner', 'predicted'),
    others: choose(others, 'others', 'simulated'),
    ownerWrites: ownerWrites === undefined ? (base?.ownerWrites ?? []) : namesOf(ownerWrites, prototypes, place),
    rewind: checkBoolean(definition.rewind, `${place}: rewind`) ?? base?.rewind,
  };
}

function namesOf(components: unknown, prototypes: readonly PrototypeDef[], place: string): string[] {
  if (!Array.isArray(components)) {
    throw badDefinition(`${place} has ${show(components)} for ownerWrites. Use an array of components.`);
  }
  const names = components.map((given: unknown) => {
    if (prototypes.some(({ component }) => component === given)) return (given as ComponentDef).name;
    const what = given instanceof ComponentDef ? given.name : show(given);
    throw badDefinition(`${place} has ${what} in ownerWrites, which is not one of its components. Add it to them.`);
  });
  return names.sort();
}
