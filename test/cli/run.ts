import { run } from '../../src/cli/program.js';

/** Runs the command in this process. */
export async function replicore(...args: string[]) {
  const result = { code: -1, out: '', err: '' };
  result.code = await run(args, { out: (text) => (result.out += text), err: (text) => (result.err += text) });
  return result;
}
