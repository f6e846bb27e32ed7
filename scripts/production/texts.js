/**
 * Takes the words out of error messages, and leaves the names and values that they mention. Only text that goes to a
 * maker of errors is touched, so one that is missing below costs bytes and breaks nothing.
 */
import ts from 'typescript';
import { edited, walk } from './edits.js';

/** Their code says what is wrong: `NOT_AUTHORITY: Health.hp ⋯`. */
const NAMES_ONLY = new Set([
  ...['ReplicationError', 'AssetError', 'badArgument', 'badDefinition', 'badOption', 'malformed'],
  ...['deadHandle', 'notAuthority', 'readOnlyNow', 'expect', 'fail', 'option', 'refusal', 'refuse', 'refused'],
]);
/** A value that a field refuses may turn up only in play, so its message keeps the first sentence. */
const CAUSE_ONLY = new Set(['Rejection']);
/** Constants that hold nothing but advice. */
const ADVICE = new Set(['fix', 'hint']);
/** Stands for words. It is not the usual ellipsis, which a game's own messages may have. */
const GAP = '⋯';

function makerOf(node) {
  if (!ts.isCallExpression(node) && !ts.isNewExpression(node)) return undefined;
  return (node.expression.name ?? node.expression).text;
}

/** Words and expressions by turns, with words at both ends. */
function partsOf(text) {
  if (ts.isStringLiteralLike(text)) return [text.text];
  return [text.head.text, ...text.templateSpans.flatMap(({ expression, literal }) => [expression, literal.text])];
}

function withoutAdvice(parts) {
  const at = parts.findIndex((part, i) => (i % 2 === 0 ? part.includes('. ') : ADVICE.has(part.text)));
  if (at < 0) return parts;
  return at % 2 === 0 ? [...parts.slice(0, at), parts[at].split('. ')[0]] : parts.slice(0, at);
}

function withoutWords(parts) {
  // What has no space is a code, a name or the dot between two names.
  const shorten = (words) => words.replace(/.* .*/s, ` ${GAP} `);
  return parts.map((part, i) => (i % 2 === 0 ? shorten(part) : part));
}

/** The constant that a name stands for, if it is declared in a block around it and used nowhere else. */
function constantFor(name) {
  for (let block = name.parent; block; block = block.parent) {
    if (!ts.isBlock(block)) continue;
    const statement = block.statements.find((one) => one.declarationList?.declarations[0].name.text === name.text);
    if (!statement) continue;
    let mentions = 0;
    walk(block, (node) => void (mentions += Number(ts.isIdentifier(node) && node.text === name.text)));
    return mentions === 2 ? statement : undefined;
  }
}

/** Has the error type put the code before a message that has lost words, since a console shows only the message. */
export function withCodes(errorsFile) {
  const edits = [];
  walk(errorsFile, (node) => {
    if (!ts.isCallExpression(node) || node.expression.kind !== ts.SyntaxKind.SuperKeyword) return;
    const shortened = `\`\${code}: \${message.replace(/[ .]*${GAP}[ .${GAP}]*/g, ' ${GAP} ').trim()} (A development build says more.)\``;
    edits.push([
      node.arguments[0],
      `message?.includes?.('${GAP}') && !message.startsWith(code) ? ${shortened} : message`,
    ]);
  });
  if (edits.length !== 1)
    throw new Error(`${errorsFile.fileName} should have one error type, which calls super(message).`);
  return edited(errorsFile, edits);
}

/** @param keptCodes Errors with these codes keep their whole text. */
export function shortenTexts(file, keptCodes) {
  const edits = [];
  const shorten = (node, cut) => {
    if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse].forEach((one) => shorten(one, cut));
    if (!ts.isStringLiteralLike(node) && !ts.isTemplateExpression(node)) return;
    const whole = partsOf(node);
    const parts = cut(withoutAdvice(whole));
    for (const part of whole) {
      const statement = typeof part !== 'string' && ts.isIdentifier(part) && constantFor(part);
      if (!statement) continue;
      if (parts.includes(part)) shorten(statement.declarationList.declarations[0].initializer, cut);
      else if (ADVICE.has(part.text)) edits.push([statement, '']);
    }
    const print = (part, i) =>
      i % 2 === 0 ? part.replace(/[`\\$]/g, '\\$&').replaceAll('\n', '\\n') : `\${${part.getText()}}`;
    edits.push([node, `\`${parts.map(print).join('')}\``]);
  };
  walk(file, (node) => {
    const maker = makerOf(node);
    if (!NAMES_ONLY.has(maker) && !CAUSE_ONLY.has(maker)) return true;
    const code = node.arguments[0];
    const isKept = maker === 'ReplicationError' && (keptCodes.includes(code.text) || !ts.isStringLiteral(code));
    if (!isKept)
      for (const text of node.arguments) shorten(text, CAUSE_ONLY.has(maker) ? (parts) => parts : withoutWords);
    return false;
  });
  return edited(file, edits);
}
