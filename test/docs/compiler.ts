/** Asks the compiler about the manual's code and the package's types. */
import ts from 'typescript';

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
