import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { productionCopy } from './test/package/production-plugin.js';

// Tests run against the sources, so that a failure points at a line that can be edited.
const ENTRY_POINTS = {
  replicore: 'src/index.ts',
  'replicore/assets': 'src/files/index.ts',
  'replicore/client': 'src/node/client.ts',
  'replicore/cluster': 'src/nats/index.ts',
  'replicore/node': 'src/node/index.ts',
  'replicore/react': 'src/react/index.ts',
  'replicore/testing': 'src/testing/index.ts',
  'replicore/three': 'src/three/index.ts',
};

export default defineConfig({
  plugins: [productionCopy()],
  resolve: {
    alias: Object.entries(ENTRY_POINTS).map(([name, source]) => ({
      find: new RegExp(`^${name}$`),
      replacement: fileURLToPath(new URL(source, import.meta.url)),
    })),
  },
  test: {
    include: ['test/**/*.test.ts', 'examples/**/*.test.ts', 'template/**/*.test.ts'],
    // Loading the sources anew for each file would take as long as the tests. The engine keeps no state in modules.
    isolate: false,
    globalSetup: 'test/scratch-setup.ts',
    // Node loads that copy as it is.
    server: { deps: { external: [/\/dist\/production\//] } },
    restoreMocks: true,
    unstubEnvs: true,
    // Vitest would leave a core idle, and many tests only wait for a process or a socket.
    maxWorkers: Math.min(availableParallelism(), 8),
    // These only catch hangs: a busy machine must not fail a test.
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
