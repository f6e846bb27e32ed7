import { readFileSync } from 'node:fs';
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

test('the manual has every command and option', async () => {
  const read = (page: string): string => readFileSync(new URL(`../../docs/${page}.md`, import.meta.url), 'utf8');
  const pages = { gen: 'qtn', bots: 'bots' };
  const commands = (await replicore('--help')).out.match(/(?<=^ {2})(?!help)[a-z]+/gm)!;
  expect(commands).toContain('dev');
  for (const command of commands) {
    expect(read('cli')).toContain(`| [\`${command}\`](`);
    const options = (await replicore(command, '--help')).out.match(/--(?!help)[a-z-]+/g)!;
    expect(options.filter((option) => !read(pages[command] ?? 'cli').includes(`\`${option}`))).toEqual([]);
  }
});
