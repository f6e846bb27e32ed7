/** Runs a measurement in a process of its own, which shares no heap and no compiled code with any other. */
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const TIMEOUT_MS = 120_000;

export const NODE_ARGS = ['--expose-gc', '--import', import.meta.resolve('tsx')];
/** The config decides how class fields compile, so it must not depend on the current folder. */
export const NODE_ENV = { ...process.env, TSX_TSCONFIG_PATH: fileURLToPath(new URL('tsconfig.json', import.meta.url)) };

/** @returns The JSON that the script printed last. If there is none, it says why and makes this process fail. */
export function runApart<Result>(script: URL, args: string[], failure: string): Result | undefined {
  const options = { encoding: 'utf8', timeout: TIMEOUT_MS, env: NODE_ENV } as const;
  const child = spawnSync(process.execPath, [...NODE_ARGS, fileURLToPath(script), ...args], options);
  // An adapter may print lines of its own first.
  const lastLine = child.status === 0 ? child.stdout.trim().split('\n').at(-1) : undefined;
  if (lastLine?.startsWith('{')) return JSON.parse(lastLine) as Result;
  console.error(`${failure}: ${child.error?.message ?? (child.stderr.trim() || 'it ended without a result')}`);
  process.exitCode = 1;
  return undefined;
}
