/**
 * Copies dist to dist/production, which bundlers pick for a page's production build. The copy does the same in fewer
 * bytes: its errors have fewer words, its own members shorter names, and its numbers no names.
 */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SESSION_CODES } from '../../dist/errors.js';
import { edited, parse } from './edits.js';
import { readKnown } from './known.js';
import { nameEdits } from './names.js';
import { numberEdits } from './numbers.js';
import { shortenTexts, withCodes } from './texts.js';

/** What every page links. A page that links more, such as a server or a reader of files, gets their texts whole. */
const SHORTENED = /^(assets|bits|browser|client|link|motion|schema|wire|world)\//;
/** Games show players why a session ended, and a callback's failure is told in the game's own words. */
const KEPT_CODES = [...SESSION_CODES, 'HANDLER_FAILED'];
const RELATIVE_IMPORT = /(?<=(from |import[ (])')\.\.?\/[\w./-]+\.js(?=')/g;

const root = fileURLToPath(new URL('../..', import.meta.url));
const manifest = readFileSync(join(root, 'package.json'), 'utf8');
const entries = manifest.match(/(?<="\.\/dist\/production\/)[^"]+/g);

function withShortTexts(path) {
  const file = parse(path, readFileSync(join(root, 'dist', path), 'utf8'));
  if (path === 'errors.js') return parse(path, withCodes(file));
  return SHORTENED.test(path) ? parse(path, shortenTexts(file, KEPT_CODES)) : file;
}

const files = new Map();
function add(path) {
  if (files.has(path)) return;
  files.set(path, withShortTexts(path));
  for (const imported of files.get(path).text.match(RELATIVE_IMPORT) ?? [])
    add(posix.join(posix.dirname(path), imported));
}
// The client comes first, so that it gets the names that compress best.
['browser/index.js', ...entries].forEach(add);

const numbersIn = numberEdits(files);
const namesIn = nameEdits(files, readKnown(root, [...files.keys()], entries));
for (const [path, file] of files) {
  const target = join(root, 'dist/production', path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, edited(file, [...numbersIn(file), ...namesIn(file)]));
}
