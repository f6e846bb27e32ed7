/** Projects on disk, inside the repository so that their output finds its packages. */
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { ENTRY_POINTS } from '../../scripts/reference/api.js';
import { compile } from '../../src/qtn/compile.js';
import { Report } from '../../src/qtn/report.js';
import { replicore } from '../cli/run.js';
import { root } from '../docs/pages.js';

export const SAMPLE = join(root, 'test/qtn/sample');

export class Project {
  readonly folder = mkdtempSync(join(process.env.TEST_SCRATCH!, 'qtn-'));
  readonly out = join(this.folder, 'generated');
  readonly index = join(this.out, 'index.ts');

  constructor(files: Record<string, string | Uint8Array> = {}) {
    this.write(files);
  }

  write(files: Record<string, string | Uint8Array>) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, name)), { recursive: true });
      writeFileSync(join(this.folder, name), content);
    }
  }

  gen(...args: string[]) {
    return replicore('gen', this.folder, '--out', this.out, ...args);
  }

  get output() {
    return ['types.ts', 'index.ts'].map((name) => readFileSync(join(this.out, name), 'utf8')).join('');
  }
}

/** What the compiler says of these files and all that they import from a project, under its strictest options. */
export function typeErrors(files: string[]): string[] {
  const program = ts.createProgram(files, {
    ...{ strict: true, noUnusedLocals: true, noUnusedParameters: true, noUncheckedIndexedAccess: true },
    ...{ verbatimModuleSyntax: true, erasableSyntaxOnly: true, declaration: true },
    ...{ target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.NodeNext, lib: ['lib.es2023.d.ts'], types: [] },
    paths: { replicore: [ENTRY_POINTS.replicore] },
  });
  return program
    .getSourceFiles()
    .filter(({ fileName }) => /\/\.cache\/test-\w+\/qtn-/.test(fileName))
    .flatMap((file) => [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)])
    .map(({ file, start = 0, messageText }) => {
      const line = file!.getLineAndCharacterOfPosition(start).line + 1;
      return `${file!.fileName}:${line}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`;
    });
}

/** Compiles one file in memory. Each problem is `line:column message`. */
export function compileText(content: string | Uint8Array) {
  const report = new Report();
  const output = compile([{ file: 'game.qtn', label: 'game.qtn', content }], [], report);
  const listed = (kind: string) =>
    report.problems.filter(({ severity }) => severity === kind).map((p) => `${p.line}:${p.column} ${p.message}`);
  const text = output && [...output.files.values()].join('');
  return { errors: listed('error'), warnings: listed('warning'), text, output, report };
}
