import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

/** A folder that lasts as long as the calling test file. */
export function createScratch() {
  const folder = mkdtempSync(join(tmpdir(), 'replicore-bench-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  function write(name: string, content: string | Uint8Array) {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  }
  return { folder, write };
}
