import { component, t } from 'replicore';
import { expect, test } from 'vitest';
import { treeOf, valueOf } from '../../inspector/editor/edits.js';
import { entityOf, flatten } from '../../inspector/editor/entities.js';
import { renameChild, renamedPath } from '../../inspector/editor/rename.js';
import { shapeOf } from '../../src/inspector/shapes.js';

test.each([
  ['inn/door', '', 'inn/gate'],
  ['inn/door/knob', 'shed', 'inn/gate/knob'],
  ['./door', 'inn', './gate'],
  ['../door', 'inn/bell', '../gate'],
  ['./door', 'shed', './door'],
  ['./door', 'inn/door', './door'],
  ['door', 'inn', 'door'],
  ['inn/doorway', '', 'inn/doorway'],
  ['/', 'inn/door', '/'],
])('when inn/door becomes gate, %s in "%s" becomes %s', (path, holder, expected) => {
  expect(renamedPath(path, holder ? holder.split('/') : [], ['inn', 'door'], 'gate')).toBe(expected);
});

test('references follow at any depth of a value, and other text stays', () => {
  const Wires = component('Wires', {
    label: t.string(),
    all: t.list(t.struct({ to: t.ref(), at: t.vec2() })),
    named: t.map(t.string(), t.ref()),
    task: t.union({ open: t.ref(), say: t.string() }),
  });
  const fields = Wires.fields.map(({ name, type }) => ({ name, shape: shapeOf(type) }));
  const catalog = { basePrefabs: [], components: [{ name: 'Wires', fields }] };
  const fileWith = (name) => `{ "components": { "Wires": {
    "label": "door",
    "all": [{ "to": "/" }, /* door */ { "to": "${name}", "at": [1, 2] }, { "to": null }],
    "named": { "door": "./${name}" },
    "task": { "type": "open", "value": "${name}" } } },
  "children": { "${name}": { "components": { "Wires": { "task": { "type": "say", "value": "door" } } } } } }`;
  const all = flatten(entityOf(valueOf(treeOf(fileWith('door'))), catalog));
  expect(renameChild(fileWith('door'), all[1], 'gate', all, catalog)).toBe(fileWith('gate'));
});
