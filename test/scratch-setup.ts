/** One folder for a run's files. A helper module cannot clean up for itself: it is loaded once for many test files. */
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export default function setUp() {
  const cache = fileURLToPath(new URL('../.cache', import.meta.url));
  mkdirSync(cache, { recursive: true });
  const folder = (process.env.TEST_SCRATCH = mkdtempSync(join(cache, 'test-')));
  return () => rmSync(folder, { recursive: true, force: true });
}
