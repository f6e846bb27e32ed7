/** Puts numeric constants where they are used. A bundler keeps most as variables, whose names gzip cannot guess. */
import { posix } from 'node:path';
import ts from 'typescript';
import { isPropertyName, walk } from './edits.js';

const isConstantName = (node) => ts.isIdentifier(node) && /^[A-Z][A-Z\d_]+$/.test(node.text);
const isBinding = (name) => name.parent.name === name && !ts.isShorthandPropertyAssignment(name.parent);
const importedPath = ({ moduleSpecifier, parent }) => posix.join(posix.dirname(parent.fileName), moduleSpecifier.text);

/** The declarations of a module's constants, by name. One that is declared twice may be shadowed, and is left out. */
function declarationsIn(file) {
  const found = new Map();
  walk(file, (node) => {
    if (!isConstantName(node) || !isBinding(node) || isPropertyName(node)) return;
    const { parent } = node;
    const list = ts.findAncestor(parent, ts.isVariableDeclarationList);
    const isConstant =
      ts.isImportSpecifier(parent) ||
      (list?.flags & ts.NodeFlags.Const && list.parent.parent === file && !ts.findAncestor(parent, ts.isFunctionLike));
    found.set(node.text, isConstant && !found.has(node.text) ? parent : undefined);
  });
  return found;
}

/** @returns A function that gives the edits for one of the files. */
export function numberEdits(files) {
  const declarations = new Map([...files].map(([path, file]) => [path, declarationsIn(file)]));
  const named = (path, name) => valueOf(declarations.get(path)?.get(name));

  /** The text of a number or of arithmetic on numbers, an object or array of such values, or undefined. */
  function valueOf(node) {
    if (!node) return undefined;
    if (ts.isNumericLiteral(node)) return node.text;
    if (ts.isIdentifier(node)) return named(node.getSourceFile().fileName, node.text);
    if (ts.isVariableDeclaration(node) || ts.isPropertyAssignment(node)) return valueOf(node.initializer);
    if (ts.isShorthandPropertyAssignment(node)) return valueOf(node.name);
    if (ts.isParenthesizedExpression(node)) return valueOf(node.expression);
    if (ts.isImportSpecifier(node))
      return named(importedPath(node.parent.parent.parent), (node.propertyName ?? node.name).text);
    if (ts.isPropertyAccessExpression(node)) return valueOf(node.expression)?.get?.(node.name.text);
    if (ts.isBindingElement(node) && !node.initializer && !node.dotDotDotToken) {
      const { parent, propertyName, name } = node;
      const key = ts.isArrayBindingPattern(parent) ? parent.elements.indexOf(node) : (propertyName ?? name).text;
      return valueOf(parent.parent)?.get?.(key);
    }
    if (ts.isArrayLiteralExpression(node) && !node.elements.some(ts.isSpreadElement))
      return new Map(node.elements.map((element, i) => [i, valueOf(element)]));
    if (ts.isObjectLiteralExpression(node) && node.properties.every(({ name }) => name && isConstantName(name)))
      return new Map(node.properties.map((property) => [property.name.text, valueOf(property)]));
    if (ts.isBinaryExpression(node)) {
      const [left, right] = [node.left, node.right].map(numberOf);
      return left && right && `${left} ${node.operatorToken.getText()} ${right}`;
    }
  }

  function numberOf(node) {
    const value = valueOf(node);
    return typeof value === 'string' ? `(${value})` : undefined;
  }

  /** A bundler does not drop an unused pattern, in case that taking it apart has an effect. */
  function withoutPattern({ name: { elements } }) {
    const numbers = elements?.map((element) => isConstantName(element.name ?? element) && numberOf(element.name));
    return numbers?.every(Boolean) && elements.map(({ name }, i) => `${name.text} = ${numbers[i]}`).join(', ');
  }

  function replacementOf(node) {
    if (ts.isVariableDeclaration(node)) return withoutPattern(node);
    if (ts.isShorthandPropertyAssignment(node)) return numberOf(node) && `${node.name.text}: ${numberOf(node)}`;
    if (ts.isPropertyAccessExpression(node)) return isConstantName(node.name) && numberOf(node);
    return isConstantName(node) && !isBinding(node) && !isPropertyName(node) && numberOf(node);
  }

  return (file) => {
    const edits = [];
    walk(file, (node) => {
      if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return false;
      const text = replacementOf(node);
      if (text) edits.push([node, text]);
      return !text;
    });
    return edits;
  };
}
