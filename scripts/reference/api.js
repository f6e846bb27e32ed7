/** Reads the public API from the sources: each export with its doc comment, its forms and its members. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ts from 'typescript';
import { Printer } from './printer.js';

const root = fileURLToPath(new URL('../..', import.meta.url));

/** The source file of each entry point in package.json, by the name that a game imports. */
export const ENTRY_POINTS = Object.fromEntries(
  Object.entries(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).exports)
    .filter(([, { types }]) => types)
    .map(([path, { types }]) => [
      `replicore${path.slice(1)}`,
      join(root, types.replace(/dist(.*)\.d\.ts/, 'src$1.ts')),
    ]),
);

export const PATHS = Object.fromEntries(Object.entries(ENTRY_POINTS).map(([name, file]) => [name, [file]]));

/** The compiler, set up as in a game's project but with the package's entry points mapped to the sources. */
export function programOf(files) {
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

/** An export is `{ name, kind, bases, groups, fields }`; a member or a group is `{ forms, doc, members, place }`. */
export function apiOf(program, entryPoints) {
  const checker = program.getTypeChecker();
  const modules = Object.entries(entryPoints).map(([entry, file]) => [
    entry,
    exportsOf(checker, checker.getSymbolAtLocation(program.getSourceFile(file))),
  ]);
  const reader = new Reader(checker, new Set(modules.flatMap(([, list]) => list.map(({ symbol }) => symbol))));
  return modules.map(([entry, list]) => ({ entry, exports: list.map((one) => reader.exported(one)) }));
}

function exportsOf(checker, module) {
  return checker.getExportsOfModule(module).map((alias) => ({
    name: alias.name,
    alias,
    symbol: alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias,
  }));
}

/** The last comment, since the first declaration of a file also has the file's. */
function commentOf(node) {
  if (ts.isVariableDeclaration(node)) return commentOf(node.parent.parent);
  if (ts.isNamespaceExport(node) || ts.isExportSpecifier(node) || ts.isNamedExports(node))
    return commentOf(node.parent);
  return node.jsDoc?.at(-1);
}

function docOf(node) {
  const { comment, tags = [] } = commentOf(node) ?? {};
  const labelOf = (tag) =>
    ts.isJSDocParameterTag(tag) ? `\`${tag.name.text}\`` : ts.isJSDocReturnTag(tag) ? 'Returns' : tag.tagName.text;
  const notes = tags.map((tag) => `${labelOf(tag)}: ${tag.comment}`);
  return [comment, ...notes].filter(Boolean).join(' ').replace(/\s+/g, ' ');
}

function isPublic(node) {
  if (node.name && (ts.isPrivateIdentifier(node.name) || node.name.text?.startsWith('~'))) return false;
  if (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier) return false;
  return !commentOf(node)?.tags?.some((tag) => tag.tagName.text === 'internal');
}

/** Where there are overloads, the implementation is hidden. */
function visible(nodes) {
  const overloads = nodes.filter((node) => !node.body);
  return (overloads.length > 0 ? overloads : nodes).filter(isPublic);
}

function placeOf(node) {
  const file = node.getSourceFile();
  return `${file.fileName.replace(/.*\/src\//, 'src/')}:${file.getLineAndCharacterOfPosition(node.getStart()).line + 1}`;
}

/** The order of the source. The compiler's own can depend on what else it has seen. */
function byPlace(...symbols) {
  const [a, b] = symbols.map((symbol) => placeOf(symbol.declarations[0]));
  return a.localeCompare(b, 'en', { numeric: true });
}

class Reader {
  constructor(checker, exported) {
    this.checker = checker;
    this.isExported = (symbol) => exported.has(symbol);
    this.printer = new Printer(checker, this.isExported);
  }

  exported({ name, alias, symbol }) {
    const [node] = symbol.declarations;
    const own = { forms: [], doc: docOf(node), members: [], place: placeOf(node) };
    const result = (kind, group, rest) => ({ name, symbol, kind, groups: [{ ...own, ...group }], ...rest });
    if (ts.isSourceFile(node)) {
      const [statement] = alias.declarations;
      const members = exportsOf(this.checker, symbol)
        .sort((a, b) => byPlace(a.symbol, b.symbol))
        .flatMap((one) => this.groups(`${name}.${one.name}`, one.symbol, 0));
      return result('namespace', { doc: docOf(statement), place: placeOf(statement), members });
    }
    if (ts.isTypeAliasDeclaration(node)) {
      const shape = this.printer.spelled(node.type);
      return result('type', { forms: shape ? [`${name} = ${shape}`] : [] });
    }
    if (ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node)) {
      const isValue = ts.isClassDeclaration(node) && !ts.isTypeOnlyImportOrExportDeclaration(alias.declarations[0]);
      const constructors = isValue ? visible(node.members.filter(ts.isConstructorDeclaration)) : [];
      const members = [...this.grouped(`new ${name}`, constructors, 1), ...this.members(symbol, 1)];
      const bases = this.basesOf(symbol).filter(this.isExported);
      return result(isValue ? 'class' : 'interface', { members }, { bases });
    }
    const type = this.checker.getTypeOfSymbol(symbol);
    if (type.getCallSignatures().length > 0) return result('function', {}, { groups: this.groups(name, symbol, 2) });
    // A built-in component.
    const namesIn = (key) => (type.getProperty(key) ? this.typeOf(type.getProperty(key)).getProperties() : []);
    const fields = namesIn('~fields').map((field) => field.name);
    const members = namesIn('~extra').flatMap((option) => this.groups(option.name, option, 0));
    return result('const', { members }, { fields });
  }

  typeOf(symbol) {
    return this.checker.getTypeOfSymbol(symbol);
  }

  basesOf(symbol) {
    const bases = this.checker.getDeclaredTypeOfSymbol(symbol).getBaseTypes() ?? [];
    return bases.map((base) => base.symbol).filter(Boolean);
  }

  /** Its own come first. */
  propertiesOf(symbol) {
    const isInherited = (member) => Number(member.declarations[0].parent.symbol !== symbol);
    const members = this.checker.getDeclaredTypeOfSymbol(symbol).getProperties();
    return members.toSorted((a, b) => isInherited(a) - isInherited(b) || byPlace(a, b));
  }

  /** Its own, and those of bases that have no entry. */
  members(symbol, depth) {
    const isListedHere = (node) => {
      const owner = ts.isParameter(node) ? node.parent.parent : node.parent;
      return !owner.getSourceFile().isDeclarationFile && (owner.symbol === symbol || !this.isExported(owner.symbol));
    };
    return this.propertiesOf(symbol)
      .filter((member) => member.declarations?.some(isListedHere))
      .flatMap((member) => this.groups(member.name, member, depth));
  }

  groups(name, symbol, depth) {
    const nodes = visible(symbol.declarations.filter((node) => !ts.isSetAccessor(node)));
    return this.grouped(name, nodes, depth);
  }

  /** An overload without a comment goes with the one before it. */
  grouped(name, nodes, depth) {
    const groups = [];
    for (const node of nodes) {
      if (groups.length === 0 || docOf(node))
        groups.push({ forms: new Map(), doc: docOf(node), hidden: new Map(), place: placeOf(node) });
      const { forms, hidden } = groups.at(-1);
      const { key, text } = this.printer.form(name, node, hidden);
      // Of overloads whose parameters have the same names, the last is the most general.
      forms.set(key, text);
    }
    return groups.map(({ forms, hidden, ...rest }) => ({
      ...rest,
      forms: [...forms.values()],
      members: depth === 0 ? [] : [...hidden].flatMap(([symbol, prefix]) => this.nested(symbol, prefix, depth - 1)),
    }));
  }

  /** An interface that is not exported has no entry, so its members are listed where it is used. */
  nested(symbol, prefix, depth) {
    return this.propertiesOf(symbol).flatMap((member) => this.groups(`${prefix}.${member.name}`, member, depth));
  }
}
