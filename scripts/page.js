/** Builds the inspector's page into dist. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'vite';
import { root } from './lib/process.js';

const outDir = join(root, 'dist/inspector/page');

// Under a test runner, or in a shell that has it set, the page must still be the one that is shipped.
process.env.NODE_ENV = 'production';
await build({
  configFile: false,
  root: join(root, 'inspector'),
  logLevel: 'warn',
  build: {
    outDir,
    emptyOutDir: false,
    cssCodeSplit: false,
    reportCompressedSize: false,
    // The server answers for these names and no others.
    rolldownOptions: {
      input: join(root, 'inspector/main.tsx'),
      output: { entryFileNames: 'page.js', assetFileNames: 'page[extname]', codeSplitting: false },
    },
  },
});

const licenceOf = (name) => `${name}\n\n${readFileSync(join(root, 'node_modules', name, 'LICENSE'), 'utf8')}`;
writeFileSync(join(outDir, 'LICENSES.txt'), ['preact', 'uplot'].map(licenceOf).join('\n'));
