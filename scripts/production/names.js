/**
 * Shortens the names of the engine's own members, which a bundler cannot know to be free. A private one gets a name
 * within its class, and any other is changed everywhere or nowhere.
 */
import ts from 'typescript';
import { isMention, isShorthand, walk } from './edits.js';

/** Commonest first, which suits gzip. */
const LETTERS = [...'etnriaoscludfpmhgvybxwkjqz'];
/** Each short name starts with one, so that it is not what a game has put on an entity or on a transport of its own. */
const CAPITALS = LETTERS.map((letter) => letter.toUpperCase());
const after = (firsts, seconds) => firsts.flatMap((first) => seconds.map((second) => first + second));
const PRIVATE_NAMES = [...CAPITALS, ...after(CAPITALS, [...'0123456789'])];
const SHARED_NAMES = [...after(CAPITALS, LETTERS), ...after(CAPITALS, CAPITALS)];

function findAll(root, isWanted) {
  const found = [];
  walk(root, (node) => void (isWanted(node) && found.push(node)));
  return found;
}

const stringsIn = (root) => findAll(root, ts.isStringLiteralLike).map(({ text }) => text);

/** Whether a mention declares a member of the class's instances, or reaches one through `this`. */
function isOnInstance({ parent }, declaration) {
  const member = ts.findAncestor(
    parent,
    (node) => ts.isClassElement(node) || ts.isFunctionExpression(node) || ts.isFunctionDeclaration(node),
  );
  if (member?.parent !== declaration || ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Static) return false;
  const object = ts.isBindingElement(parent)
    ? ts.isVariableDeclaration(parent.parent.parent) && parent.parent.parent.initializer
    : parent.expression;
  return parent === member || object?.kind === ts.SyntaxKind.ThisKeyword;
}

/** @returns Pairs of a mention and its short name. */
function privateNames(declaration, { own, inherited }, free) {
  const mentions = findAll(declaration, isMention).filter(({ text }) => own.includes(text));
  const elsewhere = mentions.filter((mention) => !isOnInstance(mention, declaration)).map(({ text }) => text);
  const kept = new Set([...elsewhere, ...stringsIn(declaration)]);
  const renamed = mentions.filter(({ text }) => !kept.has(text));
  const names = [...new Set(renamed.map(({ text }) => text))];
  return renamed.map((mention) => [mention, free[inherited + names.indexOf(mention.text)]]);
}

/**
 * @param known What `readKnown` gives.
 * @returns A function that gives the edits for one of the files.
 */
export function nameEdits(files, known) {
  const mentions = new Map([...files.values()].map((file) => [file, findAll(file, isMention)]));
  const all = [...mentions.values()].flat();
  const taken = new Set(all.map(({ text }) => text));
  const [freePrivate, freeShared] = [PRIVATE_NAMES, SHARED_NAMES].map((names) =>
    names.filter((name) => !taken.has(name)),
  );
  const privates = new Map(
    [...files].flatMap(([path, { statements }]) =>
      statements
        .filter(ts.isClassDeclaration)
        .flatMap((one) => privateNames(one, known.privatesOf(path, one.name.text), freePrivate)),
    ),
  );
  // A string may be used as a key.
  const kept = new Set([...known.names, ...[...files.values()].flatMap(stringsIn)]);
  const others = all.filter((mention) => !privates.has(mention)).map(({ text }) => text);
  const names = new Set(others.filter((name) => /^[a-z]\w\w/.test(name) && !kept.has(name)));
  const shared = new Map([...names].map((name, i) => [name, freeShared[i]]));

  return (file) =>
    mentions.get(file).flatMap((mention) => {
      const short = privates.get(mention) ?? shared.get(mention.text);
      return short ? [[mention, isShorthand(mention) ? `${short}: ${mention.text}` : short]] : [];
    });
}
