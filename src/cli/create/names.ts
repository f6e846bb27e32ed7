/** Which folders a project can live in, and the names that it takes from its folder. */
import { lstatSync, readdirSync, statSync } from 'node:fs';
import { basename, delimiter, parse, resolve } from 'node:path';
import { badArgument, show } from '../../errors.js';

/** Vite reads the first four as parts of an address or a pattern, and npm puts the path in PATH. */
const UNUSABLE = new RegExp(String.raw`[#?%*${delimiter}\p{Cc}]`, 'u');
/** What a folder may hold and still count as empty. */
const HARMLESS = ['.git', '.DS_Store'];
/** The most that npm takes. */
const MAX_NAME = 214;

function isThere(path: string): boolean {
  try {
    return lstatSync(path) !== undefined;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return false;
    if (code === 'ENOTDIR') throw badArgument(`A part of the path ${path} is a file. Choose another place.`);
    throw code === 'ENAMETOOLONG' ? badArgument(`The path ${path} is too long. Choose a shorter name.`) : error;
  }
}

/** @returns The folder's full path. It throws unless a project can be made there without touching anything. */
export function checkFolder(given: string): string {
  if (given.trim() === '') throw badArgument('The name is empty. Give one, as in: replicore create my-game');
  const folder = resolve(given);
  const path = folder.slice(parse(folder).root.length);
  const [wrong] = UNUSABLE.exec(path) ?? (delimiter === ':' ? /\\/.exec(path) : undefined) ?? [];
  if (wrong) {
    const cause = `The path ${JSON.stringify(folder)} has ${show(wrong)}, with which Vite or npm cannot run a project`;
    throw badArgument(`${cause}. Choose another name or place.`);
  }
  if (path.split(/[\\/]/).includes('node_modules'))
    throw badArgument(`${folder} is in node_modules, where tools do not watch files. Choose another name or place.`);
  if (!isThere(folder)) return folder;
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw badArgument(`${folder} is there already, and is no folder. Choose another name.`);
  const [first] = readdirSync(folder).filter((name) => !HARMLESS.includes(name));
  if (first === undefined) return folder;
  throw badArgument(
    `${folder} is not empty: it has ${show(first)}. Nothing was written. Choose a new or empty folder.`,
  );
}

/** As near to the folder's name as npm allows, and not that of a package which the project needs. */
export function packageNameOf(folder: string, taken: readonly string[]): string {
  const plain = basename(folder).normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  const name = (plain.match(/[a-z\d]+/g) ?? ['game']).join('-').slice(0, MAX_NAME);
  return taken.includes(name) ? `${name}-game` : name;
}

export function asHtml(text: string): string {
  return text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

export function asMarkdown(text: string): string {
  return text.replace(/[\\`*_[\]<>&#~|$]/g, '\\$&');
}

/** For a command that the user is to type. */
export function asArgument(path: string): string {
  const safe = path.startsWith('-') ? `./${path}` : path;
  if (/^[\p{L}\p{N}_./-]+$/u.test(safe)) return safe;
  return process.platform === 'win32' ? `"${safe}"` : `'${safe.replaceAll("'", String.raw`'\''`)}'`;
}
