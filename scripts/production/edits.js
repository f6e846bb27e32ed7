/** Parsing and editing compiled modules. An edit keeps every line's number, so that stack traces lead to the source. */
import ts from 'typescript';

export function parse(path, text) {
  return ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true);
}

/** Visits parents first. Returning false leaves out what is below a node. */
export function walk(node, visit) {
  if (visit(node) !== false) ts.forEachChild(node, (child) => void walk(child, visit));
}

/** Whether an identifier names a property and nothing else, as `b` does in `a.b` and `{ b: a }`, but not in `{ b }`. */
export function isPropertyName(node) {
  const { parent } = node;
  if (ts.isBindingElement(parent)) return parent.propertyName === node;
  const hasName = ts.isPropertyAccessExpression(parent) || ts.isPropertyAssignment(parent) || ts.isClassElement(parent);
  return hasName && parent.name === node;
}

/** Whether an identifier names both a property and a variable, in an object or in a pattern. */
export function isShorthand(node) {
  const { parent } = node;
  if (parent.name !== node) return false;
  const isInPattern = ts.isBindingElement(parent) && ts.isObjectBindingPattern(parent.parent);
  return isInPattern ? !parent.propertyName && !parent.dotDotDotToken : ts.isShorthandPropertyAssignment(parent);
}

export const isMention = (node) => ts.isIdentifier(node) && (isPropertyName(node) || isShorthand(node));

/** @param edits Pairs of a node and the text to put in its place. None may lie inside another. */
export function edited(file, edits) {
  const lineBreaks = (text) => text.split('\n').length - 1;
  let [result, at] = ['', 0];
  for (const [node, text] of edits.toSorted(([a], [b]) => a.pos - b.pos)) {
    const start = node.getStart();
    if (start < at) throw new Error(`Two edits overlap in ${file.fileName}, at ${node.getText()}`);
    result += file.text.slice(at, start) + text + '\n'.repeat(lineBreaks(node.getText()) - lineBreaks(text));
    at = node.end;
  }
  return result + file.text.slice(at);
}
