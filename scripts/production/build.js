/**
 * Copies dist to dist/production, which bundlers pick for a page's production build. The copy differs only in the
 * texts of errors.
 */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SESSION_CODES } from '../../dist/errors.js';
import { parse } from './edits.js';
import { shortenTexts, withCodes } from './texts.js';

/** What every page links. A page that links more, such as a server or a reader of files, gets their texts whole. */
const SHORTENED = /^(assets|bits|browser|client|link|motion|schema|wire|world)\//;
/** Games show players why a session ended, and a callback's failure is told in the game's own words. */
const KEPT_CODES = [...SESSION_CODES, 'HANDLER_FAILED'];
const RELATIVE_IMPORT = /(?<=(from |import[ (])')\.\.?\/[\w./-]+\.js(?=')/g;

const root = fileURLToPath(new URL('../..', import.meta.url));
const manifest = readFileSync(join(root, 'package.json'), 'utf8');
const modules = new Set(manifest.match(/(?<="\.\/dist\/production\/)[^"]+/g));

function forProduction(path, text) {
  if (path === 'errors.js') return withCodes(parse(path, text));
  return SHORTENED.test(path) ? shortenTexts(parse(path, text), KEPT_CODES) : text;
}

// A set's iterator also visits what is added on the way.
for (const path of modules) {
  const text = readFileSync(join(root, 'dist', path), 'utf8');
  for (const imported of text.match(RELATIVE_IMPORT) ?? []) modules.add(posix.join(posix.dirname(path), imported));
  const target = join(root, 'dist/production', path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, forProduction(path, text));
}
