/** React hooks. Each looks again after every update, and renders only if its own result has changed. */
import { useCallback, useRef, useSyncExternalStore } from 'react';
import { Client, type ClientStatus } from '../client/client.js';
import { badArgument, show } from '../errors.js';
import type { AnyComponent, Snapshot } from '../schema/component.js';
import type { Entity, Stop } from '../schema/handles.js';
import type { Core } from '../world/core.js';
import { EntityImpl } from '../world/entity.js';
import { World } from '../world/world.js';

type Missing = null | undefined;

const NONE: readonly never[] = Object.freeze([]);
const stopNothing: Stop = () => {};

/** A client's world is complete when it is drawn, and a server's when it is sent. */
function useWorld<T>(core: Core | undefined, read: () => T): T {
  const subscribe = useCallback(
    (check: () => void) => (core ? core.signals[core.isClient ? 'draw' : 'send'].add(check) : stopNothing),
    [core],
  );
  return useSyncExternalStore(subscribe, read, read);
}

/** What `entity.read` gives. It is undefined while there is no entity, the entity is not alive, or it has none. */
export function useComponent<C extends AnyComponent>(entity: Entity | Missing, component: C): Snapshot<C> | undefined {
  const given: unknown = entity ?? undefined;
  if (given !== undefined && !(given instanceof EntityImpl)) {
    throw badArgument(`useComponent needs an entity, null or undefined, but got ${show(given)}.`);
  }
  return useWorld(given?.table.core, () => (entity?.alive ? entity.read(component) : undefined));
}

/** The entities that have all these components, in an array that stays the same until one comes or goes. */
export function useQuery<const List extends readonly AnyComponent[]>(
  world: World | Missing,
  ...components: List
): readonly Entity<List[number]>[] {
  if (world !== null && world !== undefined && !(world instanceof World)) {
    throw badArgument(`useQuery needs a world, such as client.world, but got ${show(world)}.`);
  }
  const last = useRef<Record<'found' | 'result', readonly Entity<List[number]>[]>>({ found: NONE, result: NONE });
  return useWorld(world?.core, () => {
    const found = world?.query(...components) ?? NONE;
    if (found === last.current.found) return last.current.result;
    // A query is also made anew when entities that it leaves out come and go. Its loops skip the dead, so it is copied.
    const { result } = last.current;
    const isSame = found.length === result.length && found.every((entity, i) => entity === result[i]);
    last.current = { found, result: isSame ? result : Object.freeze(found.slice()) };
    return last.current.result;
  });
}

/** The client's status. While there is no client yet, it is `'connecting'`. */
export function useStatus(client: Client | Missing): ClientStatus {
  if (client !== null && client !== undefined && !(client instanceof Client)) {
    throw badArgument(`useStatus needs a client, null or undefined, but got ${show(client)}.`);
  }
  const subscribe = useCallback((check: () => void) => client?.onStatus(check) ?? stopNothing, [client]);
  const read = (): ClientStatus => client?.status ?? 'connecting';
  return useSyncExternalStore(subscribe, read, read);
}
