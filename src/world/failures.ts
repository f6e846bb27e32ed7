/** The errors that several parts of the world raise. */
import { badArgument, ReplicationError, show } from '../errors.js';
import { ComponentDef, type FieldDef } from '../schema/component.js';

export function deadHandle(what: string): ReplicationError {
  const fix = 'Check entity.alive, or let go of it in onDespawn or onRemove';
  return new ReplicationError('DEAD_HANDLE', `${what} is gone. ${fix}.`);
}

export function notAuthority(
  what: string,
  core?: { readonly running: unknown; readonly isClient: boolean },
): ReplicationError {
  if (core?.isClient === false) {
    const fix = 'Call an RPC on it, or bring it here with server.gather';
    return new ReplicationError('NOT_AUTHORITY', `${what} here: another server has authority over it. ${fix}.`);
  }
  const fix = core?.running ? 'In a simulation, do it only if isServer' : 'Ask the server with an RPC or a message';
  return new ReplicationError('NOT_AUTHORITY', `${what} on a client: only the authority may. ${fix}.`);
}

export function readOnlyNow(what: string): ReplicationError {
  const cause = `${what} while the tick is being sent: predicates and save hooks may only read`;
  return new ReplicationError('READ_ONLY', `${cause}. Make the change in onTick.`);
}

export function componentOf(given: unknown, place: string): ComponentDef {
  if (given instanceof ComponentDef) return given;
  throw badArgument(`${place} needs a component, but got ${show(given)}.`);
}

export function fieldOf(component: ComponentDef, name: unknown, place: string): FieldDef {
  const field = component.field(name as string);
  if (field) return field;
  throw badArgument(`${place}: ${component.name} has no field ${show(name)}. ${component.listFields()}.`);
}
