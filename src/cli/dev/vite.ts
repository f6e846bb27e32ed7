/** The project's own Vite, which serves the page, compiles the server's modules and watches the files. */
import { existsSync, realpathSync } from 'node:fs';
import type { Server as HttpServer } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { HotUpdateOptions, Plugin, ViteDevServer } from 'vite';
import { badArgument } from '../../errors.js';

export type Vite = typeof import('vite');

export interface Watcher {
  /** Why the server does not run the code as it now is. */
  readonly failure: string | undefined;
  /** @returns Whether the page must wait for the server before it takes this change. */
  changed(file: string, users: { readonly server: boolean; readonly page: boolean }): boolean;
  /** Vite has started afresh, and no longer knows which files the server uses. */
  restarted(): void;
  /** A file that only the page uses does not compile. */
  pageFailed(error: unknown): void;
}

const LEAST_VERSION = '8.4';

function findIn(root: string, name: string): string {
  try {
    return realpathSync(createRequire(join(root, 'package.json')).resolve(name));
  } catch {
    const fix = name === 'vite' ? 'npm install --save-dev vite' : 'npm install';
    throw badArgument(`replicore dev cannot find ${name.split('/')[0]} from ${root}. Run ${fix} there.`);
  }
}

export async function loadVite(root: string): Promise<Vite> {
  // One copy of the engine does not know the rooms of another.
  const own = realpathSync(fileURLToPath(new URL('../../../package.json', import.meta.url)));
  if (findIn(root, 'replicore/package.json') !== own)
    throw badArgument("This is not the project's own copy of Replicore. Run that one: npx --no replicore dev");
  const vite = (await import(pathToFileURL(findIn(root, 'vite')).href)) as Vite;
  if (vite.version.localeCompare(LEAST_VERSION, 'en', { numeric: true }) >= 0) return vite;
  throw badArgument(
    `replicore dev needs Vite ${LEAST_VERSION} or later, but the project has ${vite.version}. Update it.`,
  );
}

/** Vite would reload the page at once, which must not happen before the server has the same code, or if it is broken. */
function holdUpdates(watcher: Watcher): Plugin {
  async function forPage({ file, type, modules, server, read }: HotUpdateOptions): Promise<[] | undefined> {
    const { client, ssr } = server.environments;
    const users = { server: !!ssr.moduleGraph.getModulesByFile(file)?.size, page: modules.length > 0 };
    if (watcher.changed(file, users)) return [];
    if (type === 'create' || !users.page) return undefined;
    try {
      // It waits out an editor that empties a file before it writes it.
      if (type === 'update') await read();
      // What still imports a deleted file is as broken as what does not compile.
      const touched = type === 'update' ? modules : modules.flatMap(({ importers }) => [...importers]);
      for (const module of touched) {
        if (type === 'delete' && !existsSync(module.file ?? '')) continue;
        if (type === 'delete') client.moduleGraph.invalidateModule(module);
        await client.transformRequest(module.url);
      }
    } catch (error) {
      watcher.pageFailed(error);
      throw error;
    }
  }
  return {
    name: 'replicore',
    configureServer(server) {
      // A page that is opened meanwhile has the new code, and would only be told that the old game refuses it.
      server.environments.client.hot.on('vite:client:connect', (_, page) => {
        if (watcher.failure) page.send({ type: 'error', err: { message: watcher.failure, stack: '' } });
      });
      // Vite restarts after a change of its config or of a .env file, and has no hook for the end of that.
      const restart = server.restart.bind(server);
      server.restart = (...args) => restart(...args).then(() => watcher.restarted());
    },
    hotUpdate: {
      order: 'post',
      handler(update) {
        if (this.environment.name === 'client') return forPage(update);
        // Only here are the modules known that a new file matters to.
        if (update.modules.length > 0) watcher.changed(update.file, { server: true, page: false });
        return [];
      },
    },
  };
}

export function startVite(vite: Vite, root: string, http: HttpServer, watcher: Watcher): Promise<ViteDevServer> {
  return vite.createServer({
    root,
    logLevel: 'warn',
    clearScreen: false,
    server: { middlewareMode: true, ws: { server: http } },
    ssr: { external: ['replicore'] },
    plugins: [holdUpdates(watcher)],
  });
}
