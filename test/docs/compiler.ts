/** The compiler, set up as in a game's project but with the package's entry points mapped to the sources. */
import { join } from 'node:path';
import ts from 'typescript';
import { root } from './pages.js';

export const ENTRY_POINTS = {
  replicore: join(root, 'src/index.ts'),
  'replicore/assets': join(root, 'src/files/index.ts'),
  'replicore/client': join(root, 'src/browser/index.ts'),
  'replicore/cluster': join(root, 'src/nats/index.ts'),
  'replicore/node': join(root, 'src/node/index.ts'),
  'replicore/react': join(root, 'src/react/index.ts'),
  'replicore/testing': join(root, 'src/testing/index.ts'),
  'replicore/three': join(root, 'src/three/index.ts'),
};

export const PATHS = Object.fromEntries(Object.entries(ENTRY_POINTS).map(([name, file]) => [name, [file]]));

export function programOf(files: readonly string[]): ts.Program {
  return ts.createProgram([...files, ...Object.values(ENTRY_POINTS)], {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    useDefineForClassFields: false,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.NodeNext,
    lib: ['lib.es2023.d.ts', 'lib.dom.d.ts'],
    types: ['node'],
    typeRoots: [join(root, 'node_modules/@types')],
    paths: PATHS,
  });
}

export function errorsIn(program: ts.Program, file: string): string[] {
  const source = program.getSourceFile(file)!;
  return [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)].map(
    ({ start = 0, messageText }) =>
      `line ${source.getLineAndCharacterOfPosition(start).line + 1}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`,
  );
}

/** The names that a module exports, types included. */
export function exportsOf(program: ts.Program, file: string): string[] {
  const checker = program.getTypeChecker();
  return checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)!)!).map(({ name }) => name);
}

/** The members of an exported union of strings. */
export function stringsOf(program: ts.Program, file: string, union: string): string[] {
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(program.getSourceFile(file)!)!;
  const type = checker.getDeclaredTypeOfSymbol(checker.tryGetMemberInModuleExports(union, module)!);
  return (type as ts.UnionType).types.map((member) => (member as ts.StringLiteralType).value);
}
