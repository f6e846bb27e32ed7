/** Conditions say which connections get a field or a call. */
import { checkName } from '../checks.js';
import { badDefinition, show } from '../errors.js';

/** A condition whose predicate the server supplies, through `server.condition`. */
export class NamedCondition {
  /** @internal */
  constructor(readonly name: string) {
    Object.freeze(this);
  }
}

/** Which of the clients that hold a node get a field or an RPC. */
export type Condition = 'none' | 'ownerOnly' | 'noOwner' | NamedCondition;

/** Declares a condition of your own. Give it its predicate with `server.condition` before the first tick. */
export function condition(name: string): NamedCondition {
  return new NamedCondition(checkName(name, 'A condition'));
}

/** @internal */
export function checkCondition(value: unknown, place: string): Condition {
  if (value === undefined) return 'none';
  if (value === 'none' || value === 'ownerOnly' || value === 'noOwner' || value instanceof NamedCondition) return value;
  const choices = "'none', 'ownerOnly', 'noOwner' or condition('name')";
  throw badDefinition(`${place} has the condition ${show(value)}. Use ${choices}.`);
}

/** @internal */
export function conditionText(value: Condition): string {
  return typeof value === 'string' ? value : `condition(${JSON.stringify(value.name)})`;
}
