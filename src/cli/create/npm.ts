/** What `create` has npm do. No path goes on a command line, since Windows runs npm through a shell. */
import { spawn } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ReplicationError } from '../../errors.js';

/** The copy of Replicore that is running. */
export const PACKAGE = fileURLToPath(new URL('../../..', import.meta.url));

/** An outer npm or npx hands its settings down, and these would send the work elsewhere. */
const OUTER_SETTING = /^npm_config_(prefix|local_prefix|global|package|call|workspaces?|dry_run)$/i;

/** Resolves to whether it succeeded. */
export function npm(command: string, folder: string, print: (text: string) => void): Promise<boolean> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OUTER_SETTING.test(name)));
  const child = spawn(`npm ${command}`, { cwd: folder, env, shell: true, stdio: ['ignore', 'pipe', 'pipe'] });
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', print);
  return new Promise((resolve, reject) => child.on('error', reject).on('close', (code) => resolve(code === 0)));
}

/** Packs a copy without scripts: some releases of npm run `prepare` despite --ignore-scripts, and it needs the sources. */
export async function packSelf(): Promise<{ name: string; bytes: Buffer }> {
  const manifest = JSON.parse(readFileSync(join(PACKAGE, 'package.json'), 'utf8')) as { files: string[] };
  const folder = mkdtempSync(join(tmpdir(), 'replicore-'));
  try {
    for (const name of [...manifest.files, 'README.md', 'LICENSE']) {
      if (existsSync(join(PACKAGE, name))) cpSync(join(PACKAGE, name), join(folder, name), { recursive: true });
    }
    const published = { ...manifest, scripts: undefined, devDependencies: undefined };
    writeFileSync(join(folder, 'package.json'), JSON.stringify(published, undefined, 2));
    let output = '';
    const isPacked = await npm('pack --offline --loglevel=error', folder, (text) => (output += text));
    const name = readdirSync(folder).find((file) => file.endsWith('.tgz'));
    if (isPacked && name) return { name, bytes: readFileSync(join(folder, name)) };
    const cause = 'npm could not pack Replicore for the project, so nothing was written';
    throw new ReplicationError('SERVICE_FAILURE', `${cause}. Check that npm runs.\n${output.trim()}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
