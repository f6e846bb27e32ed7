/** Compiles src to dist. It is also `prepare`, so it must not reinstall under a running `npm install`. */
import { build, hasCompiler, install } from './lib/setup.js';

if (!hasCompiler()) await install();
await build();
