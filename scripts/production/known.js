/** Asks the compiler which members' names may be known outside the production copy. One that is in doubt counts. */
import { join, relative } from 'node:path';
import ts from 'typescript';
import { isMention, walk } from './edits.js';

/** The parts that have no format with named keys, and meet neither the DOM nor a package. */
const INNER = /^(assets|bits|client|link|math|motion|schema|server|session|wire|world)[\\/]/;
const READS_KEYS = /^(Object\.(keys|values|entries)|Reflect\.ownKeys|JSON\.stringify)$/;

const isPrivate = (node) => (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private) !== 0;
const calleeOf = (node) => (ts.isCallExpression(node) ? node.expression.getText() : '');

/** It has neither packages nor the DOM, which is quicker and leaves every use of their members unresolved. */
function programOf(files, libraries) {
  const options = { strict: true, target: ts.ScriptTarget.ES2022, types: [], ...libraries };
  const resolveModuleNameLiterals = (names, from) =>
    names.map(({ text }) => (text.startsWith('.') ? ts.resolveModuleName(text, from, options, ts.sys) : {}));
  const jsDocParsingMode = ts.JSDocParsingMode.ParseNone;
  const host = { ...ts.createCompilerHost(options), resolveModuleNameLiterals, jsDocParsingMode };
  const program = ts.createProgram(files, options, host);
  return { program, checker: program.getTypeChecker() };
}

/** Every word in the declarations that the entry points lead to, but for the names of parameters and private members. */
function addPublic(names, entryFiles) {
  const { program, checker } = programOf(entryFiles, { noLib: true });
  const symbols = new Set(entryFiles.map((path) => checker.getSymbolAtLocation(program.getSourceFile(path))));
  const read = (node) => {
    if (ts.isClassElement(node) && isPrivate(node)) return false;
    if (ts.isStringLiteral(node)) names.add(node.text);
    if (!ts.isIdentifier(node) || (ts.isParameter(node.parent) && node.parent.name === node)) return true;
    names.add(node.text);
    if (node.parent.name !== node) symbols.add(checker.getSymbolAtLocation(node));
  };
  // A set's iterator also visits what is added on the way.
  for (const symbol of symbols) {
    if (symbol?.flags & ts.SymbolFlags.Alias) symbols.add(checker.getAliasedSymbol(symbol));
    for (const declaration of symbol?.declarations ?? []) {
      if (ts.isSourceFile(declaration)) checker.getExportsOfModule(symbol).forEach((one) => symbols.add(one));
      else walk(declaration, read);
    }
  }
}

/** The declarations of the members that a mention may stand for. */
function declarationsOf(checker, mention) {
  const { parent, text } = mention;
  const holder = parent.parent;
  const inType = (type) =>
    (type.isUnion() ? type.types : [type]).flatMap(
      (one) => checker.getApparentType(one).getProperty(text)?.declarations ?? [],
    );
  if (ts.isPropertyAccessExpression(parent)) return checker.getSymbolAtLocation(mention)?.declarations ?? [];
  if (ts.isClassLike(holder)) return [parent];
  return inType(
    (ts.isObjectLiteralExpression(holder) && checker.getContextualType(holder)) || checker.getTypeAtLocation(holder),
  );
}

/** The members of an object whose keys are read as text. */
function keysReadBy(checker, node) {
  const read = ts.isForInStatement(node) ? node.expression : READS_KEYS.test(calleeOf(node)) && node.arguments[0];
  return read ? checker.getTypeAtLocation(read).getNonNullableType().getProperties() : [];
}

/** The members that a node reaches in a way that the compiler allows even for private ones. */
function forcedBy(checker, node) {
  if (ts.isElementAccessExpression(node) && ts.isStringLiteralLike(node.argumentExpression))
    return [{ name: node.argumentExpression.text }];
  const isCast = ts.isAsExpression(node) && ts.isTypeLiteralNode(node.type);
  const shapes = isCast ? [node] : calleeOf(node) === 'Object.assign' ? node.arguments.slice(1) : [];
  return shapes.flatMap((shape) => checker.getTypeAtLocation(shape).getProperties());
}

function privatesOf(checker, declaration, forced) {
  const members = checker.getTypeAtLocation(declaration).getProperties();
  const all = members.filter(({ valueDeclaration }) => valueDeclaration && isPrivate(valueDeclaration));
  const own = all.filter(({ valueDeclaration }) => ts.findAncestor(valueDeclaration, ts.isClassLike) === declaration);
  return { inherited: all.length - own.length, own: own.map(({ name }) => name).filter((name) => !forced.has(name)) };
}

/**
 * @param paths The modules of the copy, of which `entries` are the entry points.
 * @returns The `names`, and a function that gives a class's `own` private names and the count of `inherited` ones.
 */
export function readKnown(root, paths, entries) {
  // Tests that also run on the copy tell an asset from plain data by `assetKind`.
  const [names, forced] = [new Set(['assetKind']), new Set()];
  const sourceOf = (path) => join(root, 'src', path.replace(/js$/, 'ts'));
  const declarationOf = (path) => join(root, 'dist', path.replace(/js$/, 'd.ts'));
  addPublic(names, entries.map(declarationOf));
  const { program, checker } = programOf(paths.map(sourceOf), { lib: ['lib.es2023.d.ts'] });
  // The language itself calls some members, such as `next` and the traps of a proxy.
  for (const library of program.getSourceFiles().filter(program.isSourceFileDefaultLibrary))
    walk(library, (node) => void (ts.isTypeElement(node) && names.add(node.name?.text)));

  const isMember = (node) =>
    ts.isClassElement(node) || ts.isParameter(node) || ts.isTypeElement(node) || ts.isObjectLiteralElementLike(node);
  const isOwn = (node) =>
    isPrivate(node) || (isMember(node) && INNER.test(relative(join(root, 'src'), node.getSourceFile().fileName)));
  for (const path of paths)
    walk(program.getSourceFile(sourceOf(path)), (node) => {
      for (const { name } of keysReadBy(checker, node)) names.add(name);
      for (const { name } of forcedBy(checker, node)) forced.add(name);
      if (!isMention(node) || names.has(node.text)) return;
      const declarations = declarationsOf(checker, node);
      if (declarations.length === 0 || !declarations.every(isOwn)) names.add(node.text);
    });

  const classIn = (path, name) =>
    program
      .getSourceFile(sourceOf(path))
      .statements.find((one) => ts.isClassDeclaration(one) && one.name.text === name);
  return { names, privatesOf: (path, name) => privatesOf(checker, classIn(path, name), forced) };
}
