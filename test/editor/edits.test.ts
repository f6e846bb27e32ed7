import fc from 'fast-check';
import { createScanner, parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { pathAt, removeValue, renameKey, setValue, treeOf, wrapValue } from '../../inspector/editor/edits.js';

const CART = `// The head.
{
  "version": 1, // Always.
  "components": {
    // Makes it a node.
    "Replicated": {},
    "Body": { "mass": 1.50, "at": [1, /* north */ 2] }, /* heavy */
    "View": { "asset": "wagon" } // Last.
  },
}
`;

const changed = (from: string, to: string) => {
  expect(CART).toContain(from);
  return CART.replace(from, to);
};

test.each([
  ['a value', ['components', 'Body', 'mass'], 4, changed('1.50', '4')],
  ['the same value', ['components', 'Body', 'mass'], 1.5, CART],
  ['one element', ['components', 'Body', 'at'], [1, 3], changed('*/ 2]', '*/ 3]')],
  ['a member in a line', ['components', 'View', 'z'], true, changed('"wagon" }', '"wagon", "z": true }')],
  ['a first member', ['components', 'Replicated', 'always'], true, changed('{},', '{ "always": true },')],
  ['a line', ['components', 'Door'], {}, changed('} // Last.', '}, // Last.\n    "Door": {}')],
  ['a line after a trailing comma', ['a', 'b'], [1], changed('  },\n', '  },\n  "a": { "b": [1] },\n')],
  ['nothing for a line', ['components', 'Replicated'], undefined, changed('    "Replicated": {},\n', '')],
  ['nothing for the first in a line', ['components', 'Body', 'mass'], undefined, changed(' "mass": 1.50,', '')],
  ['nothing for the only member', ['components', 'View', 'asset'], undefined, changed('{ "asset": "wagon" }', '{}')],
  ['nothing for what is not there', ['components', 'Door', 'open'], undefined, CART],
])('setting %s changes no other text', (_name, path, value, expected) => {
  expect(setValue(CART, path, value)).toBe(expected);
});

test('removing the last member takes the comma before it, and leaves the comments', () => {
  const expected = changed('}, /* heavy */\n    "View": { "asset": "wagon" } //', '} /* heavy */\n    //');
  expect(removeValue(CART, ['components', 'View'])).toBe(expected);
});

test('an empty list of a file grows by lines, in its indentation', () => {
  const once = setValue('{\n\t"version": 1,\n\t"entries": []\n}', ['entries', 0], { property: 'a' });
  expect(setValue(once, ['entries', 1], { property: 'b' })).toBe(
    '{\n\t"version": 1,\n\t"entries": [\n\t\t{ "property": "a" },\n\t\t{ "property": "b" }\n\t]\n}',
  );
});

test('a shorter list loses the element that went, and the others keep their comments', () => {
  expect(setValue('[\n  1,\n  2,\n  3, // three\n]', [], [1, 3])).toBe('[\n  1,\n  3, // three\n]');
});

test('keys are found with their accents composed, and any name is only a key', () => {
  expect(setValue('{ "e\u0301": 1 }', ['\u00e9'], 2)).toBe('{ "e\u0301": 2 }');
  expect(setValue('{ "a": 1 }', ['__proto__', '"\n'], 2)).toBe('{ "a": 1, "__proto__": { "\\"\\n": 2 } }');
});

test('a key is renamed, and a name is put into an object, in place', () => {
  expect(renameKey(CART, ['components', 'Body'], 'Hull')).toBe(changed('"Body"', '"Hull"'));
  expect(wrapValue('{ "a": "Cart" /* x */ }', ['a'], 'extends')).toBe('{ "a": { "extends": "Cart" } /* x */ }');
});

test('an offset leads to its member, and text that is not JSON is not edited', () => {
  expect(pathAt(treeOf(CART)!, CART.indexOf('2]'))).toEqual(['components', 'Body', 'at', 1]);
  expect(() => setValue('{ "a": ', ['a'], 1)).toThrow('not valid JSON');
});

function commentsIn(text: string) {
  const scanner = createScanner(text);
  const comments = [];
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    if (token.startsWith('/')) comments.push(token.trimEnd());
  }
  return comments;
}

test('in any layout, edits give the right value and keep every comment outside what they remove', () => {
  const gap = fc.constantFrom('', ' ', '\n', '\n  ', ' // a, "b" }\n', '/* , */', ' /* c\n d */ ');
  const layout = fc.array(fc.tuple(gap, gap), { maxLength: 4 });
  const edits = fc.array(fc.tuple(fc.nat(5), fc.boolean()), { minLength: 1, maxLength: 6 });
  const property = fc.property(layout, gap, fc.boolean(), fc.boolean(), edits, (gaps, end, isArray, trails, steps) => {
    const members = gaps.map(([before, after], i) => `${before}${isArray ? '' : `"k${i}": `}${i}${after}`);
    const inside = members.join(',') + (trails && members.length > 0 ? ',' : '') + end;
    let text = isArray ? `[${inside}]` : `{${inside}}`;
    const [model, comments] = [parse(text), commentsIn(text)];
    for (const [n, removes] of steps) {
      const key = isArray ? Math.min(n, model.length) : `k${n}`;
      text = setValue(text, [key], removes ? undefined : { n });
      if (!removes) model[key] = { n };
      else if (isArray) model.splice(key, 1);
      else delete model[key];
      expect(treeOf(text), text).toBeDefined();
      expect(parse(text)).toEqual(model);
      expect(commentsIn(text)).toEqual(comments);
    }
  });
  fc.assert(property, { seed: 8, numRuns: 400 });
});
