/** The manual's links lead somewhere, and none of its code escapes the compiler. */
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { describe, expect, test } from 'vitest';
import { blocksOf, type Page, pages, proseOf, root } from './pages.js';

/** The tutorial's edits have their own test, and Colyseus's code needs packages that are not installed. */
const OTHER_LANGUAGES: Record<string, string[]> = { 'docs/tutorial.md': ['diff'], 'docs/colyseus.md': ['js'] };

function linksOf(page: Page): { path: string; anchor: string | undefined }[] {
  return [...proseOf(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, target, anchor]) => ({
    path: target ? posix.join(posix.dirname(page.path), target) : page.path,
    anchor,
  }));
}

/** As GitHub makes them from the headings. */
function anchorsOf(path: string): string[] {
  const page = pages.find((other) => other.path === path);
  return [...(page ? proseOf(page) : '').matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

describe.for(pages)('$path', (page) => {
  test('has no broken link', () => {
    const broken = linksOf(page).filter(
      ({ path, anchor }) => !existsSync(join(root, path)) || (anchor && !anchorsOf(path).includes(anchor)),
    );
    expect(broken).toEqual([]);
  });

  test('marks each block with a known language', () => {
    const known = ['ts', 'gdscript', 'json', 'sh', 'text', ...(OTHER_LANGUAGES[page.path] ?? [])];
    expect(blocksOf(page).filter(({ language }) => !known.includes(language))).toEqual([]);
    expect(proseOf(page)).not.toContain('```');
  });
});

test('the README links to every page', () => {
  const [readme, ...others] = pages;
  const linked = linksOf(readme).map(({ path }) => path);
  expect(others.map(({ path }) => path).filter((path) => !linked.includes(path))).toEqual([]);
});
