/** Compiles the fixtures as a game would: in a project of its own, against the package's declarations. */
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { afterAll, beforeAll, expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const FIXTURES = join(ROOT, 'test/types/fixtures');
const fixtures = readdirSync(FIXTURES);
let game: string;
let program: ts.Program;

function install(target: string): void {
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile);
  const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, ROOT);
  mkdirSync(target, { recursive: true });
  cpSync(join(ROOT, 'package.json'), join(target, 'package.json'));
  const outDir = join(target, 'dist');
  ts.createProgram(fileNames, { ...options, outDir, noCheck: true, emitDeclarationOnly: true }).emit();
}

beforeAll(() => {
  game = mkdtempSync(join(tmpdir(), 'replicore-types-'));
  install(join(game, 'node_modules/replicore'));
  cpSync(FIXTURES, game, { recursive: true });
  writeFileSync(join(game, 'package.json'), '{ "type": "module" }');
  program = ts.createProgram(
    fixtures.map((name) => join(game, name)),
    {
      strict: true,
      noUncheckedIndexedAccess: true,
      declaration: true,
      skipLibCheck: false,
      target: ts.ScriptTarget.ES2022,
      module: ts.ModuleKind.NodeNext,
      types: ['node'],
      typeRoots: [join(ROOT, 'node_modules/@types')],
    },
  );
}, 300_000);

afterAll(() => rmSync(game, { recursive: true, force: true }));

function errorsIn(file: ts.SourceFile): string {
  const found = [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
  if (!file.isDeclarationFile) found.push(...program.getDeclarationDiagnostics(file));
  const host = { getCurrentDirectory: () => game, getCanonicalFileName: String, getNewLine: () => '\n' };
  return ts.formatDiagnostics(found, host);
}

function declarations(): ts.SourceFile[] {
  const files = program.getSourceFiles().filter(({ fileName }) => fileName.includes('/replicore/dist/'));
  expect(files.length).toBeGreaterThan(10);
  return files;
}

function holdsAny(node: ts.Node): boolean {
  return node.kind === ts.SyntaxKind.AnyKeyword || ts.forEachChild(node, holdsAny) === true;
}

test.each(fixtures)('%s compiles, but for the lines that must not', (name) => {
  expect(errorsIn(program.getSourceFile(join(game, name))!)).toBe('');
});

test('the declarations compile without their internal parts', () => {
  expect(declarations().map(errorsIn).join('')).toBe('');
});

test('the declarations hold no any', () => {
  expect(declarations().flatMap((file) => (holdsAny(file) ? file.fileName : []))).toEqual([]);
});
