import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vite';

export default defineConfig({
  root: fileURLToPath(new URL('page', import.meta.url)),
  base: './',
  logLevel: 'warn',
  build: {
    outDir: fileURLToPath(new URL('dist', import.meta.url)),
    emptyOutDir: true,
    reportCompressedSize: false,
    // three.js alone passes the default limit, and the page needs all of it at once.
    chunkSizeWarningLimit: 2000,
  },
});
