/** Runs the project's server modules afresh, through Vite, and finds what they export. */
import type { ViteDevServer } from 'vite';
import { PrefabDef } from '../../assets/prefab.js';
import { isRecord } from '../../checks.js';
import { badArgument, show } from '../../errors.js';
import type { ServeOptions } from '../../node/serve-options.js';
import { ComponentDef } from '../../schema/component.js';
import { RoomDef } from '../../server/room.js';
import type { RestoreOptions } from '../../world/saving.js';
import type { Vite } from './vite.js';

export interface Code {
  readonly rooms: unknown;
  readonly limits: ServeOptions['limits'];
  readonly restoreOptions: RestoreOptions;
  close(): Promise<void>;
}

interface Exports {
  readonly default?: unknown;
  readonly limits?: ServeOptions['limits'];
  readonly migrate?: RestoreOptions['migrate'];
}

function checkRooms(given: unknown, entry: string): void {
  const rooms = given instanceof RoomDef ? [given] : isRecord(given) ? Object.values(given) : [];
  if (rooms.length > 0 && rooms.every((one) => one instanceof RoomDef)) return;
  const cause = `The default export of ${entry} must be a room, or an object of them, but is ${show(given)}`;
  throw badArgument(`${cause}. Write: export default room(...)`);
}

export async function loadCode(vite: Vite, server: ViteDevServer, entry: string): Promise<Code> {
  const { ssr } = server.environments;
  ssr.moduleGraph.invalidateAll();
  const runner = vite.createServerModuleRunner(ssr, { hmr: false });
  try {
    const { default: rooms, limits, migrate } = await runner.import<Exports>(vite.normalizePath(entry));
    checkRooms(rooms, entry);
    // The world may hold prefabs and components that only the server uses, which no protocol lists.
    const modules = [...runner.evaluatedModules.idToModuleMap.values()].filter(({ meta }) => meta && 'code' in meta);
    const exported = modules.flatMap(({ exports }) => Object.values((exports ?? {}) as object) as unknown[]);
    const prefabs = exported.filter((one) => one instanceof PrefabDef);
    const components = exported.filter((one) => one instanceof ComponentDef);
    const restoreOptions = { migrate, prefabs, components } as unknown as RestoreOptions;
    return { rooms, limits, restoreOptions, close: () => runner.close() };
  } catch (error) {
    await runner.close();
    throw error;
  }
}
