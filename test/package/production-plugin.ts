/** Gives a test that is imported with `?production` the copy in dist/production, wherever it would get the sources. */
import { fileURLToPath } from 'node:url';
import { normalizePath, type Plugin } from 'vite';

const MARK = '?production';
const root = normalizePath(fileURLToPath(new URL('../..', import.meta.url)));

export function productionCopy(): Plugin {
  return {
    name: 'production-copy',
    enforce: 'pre',
    async resolveId(source, importer) {
      if (!importer?.endsWith(MARK)) return undefined;
      const found = await this.resolve(source, importer.slice(0, -MARK.length));
      const path = found?.id.startsWith(root) ? found.id.slice(root.length) : '';
      if (path.startsWith('test/') && !path.endsWith(MARK)) return `${root}${path}${MARK}`;
      if (!path.startsWith('src/')) return found;
      const module = path.slice('src/'.length, -'.ts'.length).replace('node/client', 'browser/index');
      return `${root}dist/production/${module}.js`;
    },
  };
}
