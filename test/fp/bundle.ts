import { fileURLToPath } from 'node:url';
import { build } from 'vite';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Bundles a module as a game's build would. Its exports become members of the global `bundled`. */
export async function bundle(source: string, minify: boolean): Promise<string> {
  const entry = `${ROOT}entry.js`;
  const [{ output }] = await build({
    root: ROOT,
    configFile: false,
    logLevel: 'silent',
    plugins: [
      {
        name: 'entry',
        enforce: 'pre',
        resolveId: (id) => (id === entry ? id : null),
        load: (id) => (id === entry ? source : null),
      },
    ],
    build: { write: false, minify, lib: { entry, name: 'bundled', formats: ['iife'] } },
  });
  return output[0].code;
}
