/** Bundles a page as a game's production build would, and weighs it. */
import { SourceMap } from 'node:module';
import { relative, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'vite';
import { root } from './process.js';

export const gzipped = (code) => gzipSync(code, { level: 9 }).length;

/** Every chunk, whether the page loads it at once or later. Vite's settings are its defaults. */
export async function bundle(page, sourcemap) {
  const { output } = await build({
    root,
    configFile: false,
    logLevel: 'warn',
    build: { write: false, sourcemap: sourcemap && 'hidden', rollupOptions: { input: resolve(root, page) } },
  });
  return output.filter(({ type }) => type === 'chunk');
}

/** Each module's minified bytes, and what the gzipped chunk would lose without them. Largest first. */
export function breakDown({ code, map, fileName }) {
  const lookUp = new SourceMap(map);
  const owners = code
    .split('\n')
    .flatMap((text, line) =>
      Array.from({ length: text.length + 1 }, (_, at) => lookUp.findEntry(line, at).originalSource),
    );
  const characters = code.split('');
  const whole = gzipped(code);
  const rows = [...new Set(owners)].filter(Boolean).map((source) => {
    const rest = characters.filter((_, at) => owners[at] !== source).join('');
    const module = relative(root, resolve(root, 'dist', fileName, '..', source));
    return { module, minified: code.length - rest.length, gzipped: whole - gzipped(rest) };
  });
  return rows.sort((a, b) => b.gzipped - a.gzipped);
}
