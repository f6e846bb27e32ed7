/**
 * Edits to JSON with comments that leave the rest of the text as it is. `modify` of jsonc-parser would lay out again
 * each line that it touches and drop comments beside what it removes, so only the parser's tree and `applyEdits` are used.
 */
import { applyEdits, createScanner, type Edit, type Node, type ParseError, parseTree } from 'jsonc-parser';

export type Path = readonly (string | number)[];

/** The longest line that is written where there is a choice. */
const WIDTH = 120;

/** Undefined if the text is not JSON. */
export function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true });
    return errors.length === 0 ? tree : undefined;
  } catch {
    // It nests deeper than the stack allows.
    return undefined;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Keys are read with their accents composed, as the engine reads them. */
const keyOf = (property: Node): string => String(property.children![0].value).normalize();
const endOf = ({ offset, length }: Node): number => offset + length;
const insert = (offset: number, content: string): Edit => ({ offset, length: 0, content });
const cut = (from: number, to: number): Edit => ({ offset: from, length: to - from, content: '' });

/** Objects have no prototype, so that any name is an ordinary key. */
export function valueOf(node: Node): unknown {
  if (node.type === 'array') return node.children!.map(valueOf);
  if (node.type !== 'object') return node.value;
  const object = Object.create(null) as Record<string, unknown>;
  for (const property of node.children!) object[keyOf(property)] = valueOf(property.children![1]);
  return object;
}

/** A property of an object, or an element of an array. */
function memberOf(holder: Node, key: string | number): Node | undefined {
  if (holder.type === 'array') return typeof key === 'number' ? holder.children![key] : undefined;
  return holder.type === 'object' ? holder.children!.findLast((one) => keyOf(one) === key) : undefined;
}

const contentOf = (member: Node): Node => (member.type === 'property' ? member.children![1] : member);

/** Follows a path as far as it leads. */
export function follow(tree: Node, path: Path): { node: Node; rest: Path } {
  const member = path.length > 0 ? memberOf(tree, path[0]) : undefined;
  return member ? follow(contentOf(member), path.slice(1)) : { node: tree, rest: path };
}

/** The path of the innermost member at an offset. */
export function pathAt(node: Node, offset: number): Path {
  const index = node.children?.findIndex((member) => member.offset <= offset && offset < endOf(member)) ?? -1;
  if (index < 0) return [];
  const member = node.children![index];
  return [node.type === 'array' ? index : keyOf(member), ...pathAt(contentOf(member), offset)];
}

/** On one line, spaced as people write it. */
export function print(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(print).join(', ')}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const members = Object.entries(value).filter(([, inner]) => inner !== undefined);
  if (members.length === 0) return '{}';
  return `{ ${members.map(([key, inner]) => `${JSON.stringify(key)}: ${print(inner)}`).join(', ')} }`;
}

const lineStart = (text: string, offset: number): number => (offset > 0 ? text.lastIndexOf('\n', offset - 1) + 1 : 0);
const lineEnd = (text: string, offset: number): number => (text.indexOf('\n', offset) + 1 || text.length + 1) - 1;
const startsLine = (text: string, offset: number): boolean => text.slice(lineStart(text, offset), offset).trim() === '';
const indentAt = (text: string, offset: number): string => /^[ \t]*/.exec(text.slice(lineStart(text, offset)))![0];

/** The offset of the comma that follows a member, if one does. */
function commaAfter(text: string, member: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(member));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Past the comments that follow an offset on its line. */
function pastComments(text: string, offset: number): number {
  const comments = /(?:[ \t]*(?:\/\/[^\n]*|\/\*[^]*?\*\/))*(?:[ \t]+(?=\n))?/y;
  comments.lastIndex = offset;
  return offset + comments.exec(text)![0].length;
}

function append(text: string, holder: Node, member: string): Edit[] {
  const last = holder.children!.at(-1);
  if (!last) return fill(text, holder, member);
  const comma = commaAfter(text, last);
  const isStacked = holder.children!.some(({ offset }) => startsLine(text, offset));
  const gap = /:\s/.test(text) ? ' ' : '';
  if (!isStacked) return [insert(endOf(last), `,${gap}${member}`)];
  const line = `\n${indentAt(text, last.offset)}${member}`;
  if (comma !== undefined) return [insert(pastComments(text, comma + 1), `${line},`)];
  const comments = text.slice(endOf(last), pastComments(text, endOf(last)));
  return [{ offset: endOf(last), length: comments.length, content: `,${comments}${line}` }];
}

/** Gives an empty object or array its first member. */
function fill(text: string, holder: Node, member: string): Edit[] {
  const [from, to] = [holder.offset + 1, endOf(holder) - 1];
  const inside = text.slice(from, to);
  const [indent, unit] = [indentAt(text, holder.offset), /^[ \t]+(?=["{[])/m.exec(text)?.[0]];
  const isLong = lineEnd(text, to) - lineStart(text, from) + member.length > WIDTH;
  // A file's own lists, such as its entries and its children, grow by lines.
  const isList = !holder.parent?.parent?.parent && member.endsWith('}') && unit !== undefined;
  const isOwnLine = holder.parent?.parent?.parent === undefined && isLong && unit !== undefined;
  if (!inside.includes('\n') && !isList && !isOwnLine) {
    const pad = holder.type === 'object' ? ' ' : '';
    return [{ offset: from, length: inside.length, content: `${inside.trimEnd()}${pad}${member}${pad}` }];
  }
  const comma = /,\s*[}\]]\s*$/.test(text) ? ',' : '';
  const content = `${inside.trimEnd()}\n${indent}${unit ?? '  '}${member}${comma}\n${indent}`;
  return [{ offset: from, length: inside.length, content }];
}

/** Comments round the member stay. Those inside it go with it. */
function drop(text: string, holder: Node, member: Node): Edit[] {
  const members = holder.children!;
  const comma = commaAfter(text, member);
  const [from, to] = [holder.offset + 1, endOf(holder) - 1];
  const around = text.slice(from, member.offset) + text.slice(endOf(member), to);
  if (members.length === 1 && /^[\s,]*$/.test(around)) return [cut(from, to)];
  const edits: Edit[] = [];
  let [start, end] = [member.offset, endOf(member)];
  if (comma !== undefined && text.slice(end, comma).trim() === '') end = comma + 1;
  else if (comma !== undefined) edits.push(cut(comma, comma + 1));
  else if (members.length > 1) {
    const before = commaAfter(text, members.at(-2)!)!;
    edits.push(cut(before, before + 1));
  }
  const blank = /^[ \t]*/.exec(text.slice(end, lineEnd(text, end)))![0].length;
  if (!startsLine(text, start)) start = text.slice(0, start).trimEnd().length;
  else if (text[end + blank] === '\n') [start, end] = [lineStart(text, start), end + blank + 1];
  else end += blank;
  return [...edits, cut(start, end)];
}

export function isSame(a: unknown, b: unknown): boolean {
  return print(a) === print(b);
}

function nested(path: Path, value: unknown): unknown {
  return path.reduceRight((inner, key) => (typeof key === 'number' ? [inner] : { [key]: inner }), value);
}

function parsed(text: string): Node {
  const tree = treeOf(text);
  if (tree) return tree;
  throw new Error('The file is not valid JSON. Put that right in its text first.');
}

/** Makes what is missing on the way. Of an object or an array that is there already, only what differs is written. */
export function setValue(text: string, path: Path, value: unknown): string {
  if (value === undefined) return removeValue(text, path);
  const { node, rest } = follow(parsed(text), path);
  const [key, ...below] = rest;
  if (node.type === (typeof key === 'number' ? 'array' : 'object') && key !== undefined) {
    const name = typeof key === 'number' ? '' : `${JSON.stringify(key)}: `;
    return applyEdits(text, append(text, node, name + print(nested(below, value))));
  }
  const old = valueOf(node);
  if (rest.length === 0 && isSame(old, value)) return text;
  if (rest.length === 0 && Array.isArray(old) && Array.isArray(value)) return setElements(text, path, old, value);
  if (rest.length === 0 && isObject(old) && isObject(value)) {
    const changed = [...new Set([...Object.keys(value), ...Object.keys(old)])].map(
      (name) => [name, Object.hasOwn(value, name) ? value[name] : undefined] as const,
    );
    const differing = changed.filter(([name, inner]) => !isSame(old[name], inner));
    return differing.reduce((now, [name, inner]) => setValue(now, [...path, name], inner), text);
  }
  return applyEdits(text, [{ offset: node.offset, length: node.length, content: print(nested(rest, value)) }]);
}

function setElements(text: string, path: Path, old: readonly unknown[], next: readonly unknown[]): string {
  if (next.length < old.length) {
    // The first that differs is taken for one that was removed, so that the others keep their comments.
    const gone = old.findIndex((element, index) => index >= next.length || !isSame(element, next[index]));
    return setElements(removeValue(text, [...path, gone]), path, old.toSpliced(gone, 1), next);
  }
  return next.reduce<string>(
    (now, element, index) =>
      index < old.length && isSame(old[index], element) ? now : setValue(now, [...path, index], element),
    text,
  );
}

/** As `setValue`, but a new key goes before the others. */
export function setFirst(text: string, path: Path, value: unknown): string {
  const { node, rest } = follow(parsed(text), path);
  const first = node.type === 'object' && rest.length === 1 && value !== undefined ? node.children!.at(0) : undefined;
  if (!first) return setValue(text, path, value);
  const gap = startsLine(text, first.offset) ? `\n${indentAt(text, first.offset)}` : ' ';
  return applyEdits(text, [insert(first.offset, `${JSON.stringify(rest[0])}: ${print(value)},${gap}`)]);
}

export function removeValue(text: string, path: Path): string {
  const { node, rest } = follow(parsed(text), path.slice(0, -1));
  const member = rest.length === 0 ? memberOf(node, path.at(-1)!) : undefined;
  return member ? applyEdits(text, drop(text, node, member)) : text;
}

export function renameKey(text: string, path: Path, name: string): string {
  const { node, rest } = follow(parsed(text), path);
  if (rest.length > 0 || node.parent?.type !== 'property') return text;
  const { offset, length } = node.parent.children![0];
  return applyEdits(text, [{ offset, length, content: JSON.stringify(name) }]);
}

/** Puts a value's text, comments and all, under a key of a new object: `"Cart"` becomes `{ "extends": "Cart" }`. */
export function wrapValue(text: string, path: Path, key: string): string {
  const { node } = follow(parsed(text), path);
  return applyEdits(text, [insert(node.offset, `{ ${JSON.stringify(key)}: `), insert(endOf(node), ' }')]);
}
