import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { replicore } from './run.js';

test('prints its version and its help', async () => {
  expect(await replicore('--version')).toEqual({ code: 0, out: `${version}\n`, err: '' });
  expect(await replicore('--help')).toMatchObject({ code: 0, out: expect.stringContaining('Usage: replicore') });
});

test('a wrong command line is one line of error and exit code 2', async () => {
  expect(await replicore('--nonsense')).toEqual({ code: 2, out: '', err: "error: unknown option '--nonsense'\n" });
});
