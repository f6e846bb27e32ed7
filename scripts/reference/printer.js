/** Prints declarations as people read them, without type parameters and the helpers that only serve inference. */
import ts from 'typescript';

/** They change nothing that a reader cares about. */
const WRAPPERS = ['NoInfer', 'Readonly', 'Spelled'];
/** The language's own, whose arguments matter. */
const GENERIC = ['Promise', 'Partial', 'Required', 'Iterable', 'Map', 'ReadonlyMap', 'Record', 'AsyncIterable'];
/** What types that are computed come to. */
const COMPUTED = {
  CallResult: 'Promise | void',
  ComponentEntry: 'AnyComponent | ComponentPrototype',
  Conditioner: 'LinkConditioner',
  Lazy: '() => Component',
  Recordable: 'Server | Client',
  WorldTransformOf: '{ position, rotation }',
};
/** Names of callbacks that say nothing. */
const PLAIN = ['listener', 'handler', 'callback'];

const isFunction = (node) => ts.isFunctionLike(node) && !ts.isGetAccessor(node);
const mark = (node) => (node.questionToken || (ts.isParameter(node) && node.initializer) ? '?' : '');
const bracket = (text, operator) => (text.includes(operator) ? `(${text})` : text);
const all = (parts, join) => (parts.includes(undefined) ? undefined : join(parts));

/** A method returns undefined for a type that is better left out. */
export class Printer {
  constructor(checker, isExported) {
    this.checker = checker;
    this.isExported = isExported;
  }

  /** @param hidden Gets each interface on the way that is not exported, with the name of what has that type. */
  form(name, node, hidden) {
    const typeOf = (type, owner) => type && this.type(type, (symbol) => hidden.set(symbol, owner));
    const signature = isFunction(node) ? node : this.signatureOf(node);
    if (!signature) {
      const type = node.type ? typeOf(node.type, name) : this.inferred(node);
      return { key: name, text: name + mark(node) + (type ? `: ${type}` : '') };
    }
    const parameters = this.parametersOf(signature).map((parameter) => {
      const label = this.label(parameter);
      const callback = this.signatureOf(parameter);
      if (callback) {
        const arrow = `(${this.parametersOf(callback).map(this.label).join(', ')}) => …`;
        return PLAIN.includes(label) ? arrow : `${label}: ${arrow}`;
      }
      const type = parameter.type ? typeOf(parameter.type, parameter.name.getText()) : this.inferred(parameter);
      const isObvious = type?.replace(/^Any|\[\]$/g, '').toLowerCase() === label.replace(/^\.+|s$/g, '').toLowerCase();
      return type && !isObvious ? `${label}: ${type}` : label;
    });
    const result = signature.type && this.type(signature.type);
    const tail = result && !['void', 'unknown'].includes(result) ? `: ${result}` : '';
    const key = this.parametersOf(signature).map((parameter) => parameter.name.getText());
    return { key: key.join(), text: `${name}${mark(node)}(${parameters.join(', ')})${tail}` };
  }

  /** The right side of a type alias. */
  spelled(node) {
    if (!ts.isIndexedAccessTypeNode(node)) return this.type(node);
    // The elements of a constant list. A union's own order depends on what else the compiler has seen.
    const list = this.checker.getTypeFromTypeNode(node.objectType);
    if (!this.checker.isTupleType(list)) return undefined;
    return this.checker
      .getTypeArguments(list)
      .map(({ value }) => `'${value}'`)
      .join(' | ');
  }

  parametersOf({ parameters }) {
    return parameters.filter(({ name }) => name.getText() !== 'this');
  }

  label(parameter) {
    const name = ts.isIdentifier(parameter.name) ? parameter.name.text : 'options';
    return `${parameter.dotDotDotToken ? '...' : ''}${name}${mark(parameter)}`;
  }

  /** Of a parameter, property or constant that holds a function. */
  signatureOf(node) {
    const type = this.checker.getNonNullableType(this.checker.getTypeAtLocation(node));
    return type.getCallSignatures().at(-1)?.declaration;
  }

  inferred(node) {
    const type = this.checker.getBaseTypeOfLiteralType(this.checker.getTypeAtLocation(node));
    return /^(number|string|boolean)$/.exec(this.checker.typeToString(type))?.[0];
  }

  type(node, onHidden = () => {}) {
    const inner = (child) => this.type(child, onHidden);
    if (ts.isTypeReferenceNode(node)) return this.reference(node, onHidden);
    if (ts.isParenthesizedTypeNode(node) || node.operator === ts.SyntaxKind.ReadonlyKeyword) return inner(node.type);
    if (ts.isUnionTypeNode(node))
      return all(node.types.map(inner), (parts) => [...new Set(parts)].map((part) => bracket(part, '=>')).join(' | '));
    if (ts.isIntersectionTypeNode(node))
      return (
        node.types
          .map(inner)
          .filter(Boolean)
          .map((part) => bracket(part, '|'))
          .join(' & ') || undefined
      );
    if (ts.isArrayTypeNode(node)) return all([inner(node.elementType)], ([part]) => `${bracket(part, '|')}[]`);
    if (ts.isTypeLiteralNode(node))
      return `{ ${node.members.map((member) => (member.name ? member.name.getText() + mark(member) : '…')).join(', ')} }`;
    if (ts.isFunctionTypeNode(node))
      return `(${this.parametersOf(node).map(this.label).join(', ')}) => ${inner(node.type) ?? '…'}`;
    if (ts.isTypePredicateNode(node)) return 'boolean';
    if (ts.isLiteralTypeNode(node) || ts.isToken(node)) return node.getText();
    return undefined;
  }

  reference(node, onHidden) {
    const found = this.checker.getSymbolAtLocation(node.typeName);
    const symbol = found.flags & ts.SymbolFlags.Alias ? this.checker.getAliasedSymbol(found) : found;
    const { name } = symbol;
    const [declaration] = symbol.declarations;
    const inner = (child) => this.type(child, onHidden);
    if (WRAPPERS.includes(name)) return inner(node.typeArguments[0]);
    if (Object.hasOwn(COMPUTED, name)) return COMPUTED[name];
    if (ts.isTypeParameterDeclaration(declaration)) return declaration.constraint && this.type(declaration.constraint);
    if (this.isExported(symbol)) return name;
    if (GENERIC.includes(name)) return all(node.typeArguments.map(inner), (parts) => `${name}<${parts.join(', ')}>`);
    if (declaration.getSourceFile().isDeclarationFile) return node.typeArguments ? undefined : node.typeName.getText();
    if (ts.isTypeAliasDeclaration(declaration)) return inner(declaration.type);
    onHidden(symbol);
    return undefined;
  }
}
