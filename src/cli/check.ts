/** `replicore check`: reports every problem of a game's definitions and asset files. */
import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { badArgument, show } from '../errors.js';
import { CONFIG_FILE, GAME_FILE } from '../files/declaration.js';
import { BUILTINS, Definitions } from '../files/definitions.js';
import { Findings } from '../files/findings.js';
import { checkFiles, checkSyntax, type Game, gameOf } from '../files/game.js';
import { originOf } from '../files/origin.js';
import { FileGatherer } from '../files/read.js';
import { assetSchema } from '../files/schema.js';
import { QTN_FILE } from '../qtn/find.js';
import { compareProblems, FileError, formatProblem, type Problem } from '../text/problem.js';
import { didYouMean } from '../text/suggest.js';
import { isModule, loadModules } from './check-modules.js';
import { drawTree } from './check-tree.js';
import { counted, EXIT, type Terminal } from './terminal.js';

export interface CheckOptions {
  /** The prefabs to draw; true for all. */
  readonly tree?: readonly string[] | true;
  readonly schema?: string;
}

function assemble(modules: readonly object[], files: ReadonlyMap<string, Uint8Array>, findings: Findings): Game {
  const hasAssets = [...files.keys()].some((file) => !CONFIG_FILE.test(file));
  // A module may load the same files itself, and what it got from them is no second declaration.
  const known = new Definitions(modules, (asset) => !hasAssets || !originOf(asset));
  return checkFiles(files, known, gameOf(new Definitions(modules)), findings);
}

async function examine(paths: readonly string[], problems: Problem[]): Promise<Game | undefined> {
  const modulePaths = paths.filter(isModule);
  const modules = modulePaths.length > 0 ? await loadModules(modulePaths, problems) : [];
  const { files, problems: unread } = await new FileGatherer(GAME_FILE).gather(paths.filter((path) => !isModule(path)));
  const findings = new Findings();
  let game: Game | undefined;
  try {
    if (modules.length === modulePaths.length) game = assemble(modules, files, findings);
    // With definitions missing, only the syntax can be judged.
    else checkSyntax(files, findings);
    findings.throwIfAny();
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    problems.push(...error.problems);
  }
  problems.push(...unread);
  if (modules.length > 0 && problems.length === 0 && new Definitions(modules).isEmpty) {
    const fix = 'Export them, and run the replicore that the module imports';
    problems.push({
      severity: 'error',
      file: modulePaths[0],
      message: `No module exports a component, a prefab or a protocol. ${fix}.`,
    });
  }
  return game;
}

/** A failed run leaves the earlier file as it was. */
function writeSchema(path: string, { components, prefabs, prototypes }: Game): void {
  const schema = assetSchema(components.values(), [...prefabs.keys()], [...prototypes.values()]);
  const temporary = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(temporary, `${JSON.stringify(schema, undefined, 2)}\n`);
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

function report(problems: readonly Problem[], paths: readonly string[], terminal: Terminal): number {
  const shown = problems.map((one) => ({
    ...one,
    file: one.file && (/^\w{2,}:/.test(one.file) ? one.file : relative('', one.file) || '.'),
  }));
  const texts = new Set(shown.sort(compareProblems).map(formatProblem));
  terminal.err(`${[...texts, `Found ${counted(texts.size, 'problem')}.`].join('\n\n')}\n`);
  if (!paths.some(isModule)) {
    terminal.err('No module was given, so only the built-in components are known. Add the file that exports yours.\n');
  }
  return EXIT.failed;
}

export async function check(
  paths: readonly string[],
  { tree, schema }: CheckOptions,
  terminal: Terminal,
): Promise<number> {
  if (schema !== undefined && (GAME_FILE.test(schema) || !/\.json$/i.test(schema))) {
    throw badArgument(`--schema would overwrite ${schema}. Give it a name of its own, such as assets.schema.json.`);
  }
  const qtn = paths.find((path) => QTN_FILE.test(path));
  if (qtn) throw badArgument(`check does not read ${qtn}. Run replicore gen, and check the index.ts that it writes.`);
  const problems: Problem[] = [];
  const game = await examine(paths, problems);
  if (!game || problems.length > 0) return report(problems, paths, terminal);
  const { components, prefabs, prototypes, maps } = game;
  const drawn = (tree === true ? [...prefabs.keys()].sort() : (tree ?? [])).map((name) => {
    if (prefabs.has(name)) return prefabs.get(name)!;
    throw badArgument(`--tree got ${show(name)}, which is no prefab.${didYouMean(name, prefabs.keys())}`);
  });
  for (const prefab of drawn) terminal.out(`${drawTree(prefab)}\n`);
  if (schema !== undefined) writeSchema(schema, game);
  const counts = [
    counted([...components.values()].filter((one) => !BUILTINS.has(one)).length, 'component'),
    counted(prototypes.size, 'named prototype'),
    counted(prefabs.size, 'prefab'),
  ];
  terminal.out(`Checked ${counts.join(', ')} and ${counted(maps.length, 'map')}: no problems.\n`);
  if (schema !== undefined) terminal.out(`Wrote ${schema}.\n`);
  return EXIT.ok;
}
