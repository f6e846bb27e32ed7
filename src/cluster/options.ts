/** What every server of a clustered world is told, whatever its broker. */
import { PrefabDef } from '../assets/prefab.js';
import { checkFunction, checkName, checkNumber } from '../checks.js';
import { badArgument } from '../errors.js';
import { type AnyComponent, ComponentDef } from '../schema/component.js';
import type { AnyPrefab } from '../schema/handles.js';

export interface WorldOptions {
  /** This server's, for people and for `place`. */
  readonly name: string;
  /** How long a server may be silent before others take over from it: 3,000 unless set. */
  readonly leaseMs?: number;
  /** The time between checkpoints, and so about what a crash loses: 2,000 unless set. */
  readonly checkpointMs?: number;
  /** Names the server that a container is to be on while that runs. Other containers go where the load is least. */
  readonly place?: (container: string) => string | undefined;
  /** Server-only prefabs that the protocol does not reach. */
  readonly prefabs?: readonly AnyPrefab[];
  /** Components that are added at run time, which the protocol does not reach. */
  readonly components?: readonly AnyComponent[];
}

/** @internal */
export const WORLD_KEYS = ['name', 'leaseMs', 'checkpointMs', 'place', 'prefabs', 'components'];

/** @internal */
export interface Settings {
  readonly name: string;
  readonly leaseMs: number;
  readonly checkpointMs: number;
  readonly place: WorldOptions['place'];
  readonly prefabs: readonly PrefabDef[];
  readonly components: readonly ComponentDef[];
}

function listOf<T>(list: unknown, kind: abstract new (...args: never[]) => T, key: string): T[] {
  if (Array.isArray(list) && list.every((item) => item instanceof kind)) return list;
  throw badArgument(`cluster: ${key} must be an array of ${key}. Check what is in it, and the imports.`);
}

/** @internal */
export function settingsOf({
  name,
  leaseMs = 3000,
  checkpointMs = 2000,
  place,
  prefabs = [],
  components = [],
}: WorldOptions): Settings {
  if (place !== undefined) checkFunction(place, 'cluster: place');
  return {
    name: checkName(name, 'cluster: name', 'BAD_ARGUMENT'),
    leaseMs: checkNumber(leaseMs, 300, 600_000, 'cluster: leaseMs'),
    checkpointMs: checkNumber(checkpointMs, 100, 600_000, 'cluster: checkpointMs'),
    place,
    prefabs: listOf(prefabs, PrefabDef, 'prefabs'),
    components: listOf(components, ComponentDef, 'components'),
  };
}
