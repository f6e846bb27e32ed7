/** The manual's pages, and the files that their code blocks make up. */
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export interface Page {
  /** From the root, such as `docs/world.md`. */
  readonly path: string;
  readonly text: string;
}

export interface Example {
  readonly page: Page;
  /** Such as `rooms/game.ts`: each page has a folder, so its files can import each other. */
  readonly name: string;
  /** Each line stands where it does on the page, so an error's line number is the page's. */
  readonly lines: string[];
}

const FENCE = /^```(\w*)\n(.*?)^```$/gms;

export const pages: readonly Page[] = ['README.md', ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith('.md'))
  .map((path) => ({ path, text: readFileSync(join(root, path), 'utf8').replaceAll('\r\n', '\n') }));

/** Its blocks are files and edits of a whole project, so it has a test of its own. */
export const tutorial = pages.find(({ path }) => path === 'docs/tutorial.md')!;

export function proseOf({ text }: Page): string {
  return text.replace(FENCE, '');
}

export function blocksOf({ text }: Page): { language: string; code: string; line: number }[] {
  return [...text.matchAll(FENCE)].map(({ 1: language, 2: code, index }) => ({
    language,
    code,
    line: text.slice(0, index).split('\n').length,
  }));
}

/** A block that opens with `// name.ts` starts that file. Any other continues the file before it. */
export function examplesOf(page: Page): Example[] {
  const examples: Example[] = [];
  for (const { code, line } of blocksOf(page).filter(({ language }) => language === 'ts')) {
    const file = /^\/\/ ([\w.-]+\.ts)\n/.exec(code)?.[1] ?? (examples.length === 0 ? 'main.ts' : undefined);
    if (file) examples.push({ page, name: `${basename(page.path, '.md')}/${file}`, lines: [] });
    const { lines } = examples.at(-1)!;
    while (lines.length < line) lines.push('');
    lines.push(...code.split('\n'));
  }
  return examples;
}
