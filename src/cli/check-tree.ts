/** Draws a prefab's entities beside the nodes that they form (rules N1 to N3). */
import type { Entry } from '../assets/entry.js';
import type { PrefabDef } from '../assets/prefab.js';

function componentsOf({ prototypes }: Entry): string {
  const names = prototypes.map(({ name, reference: { label }, isOptional }) => {
    return name + (label === undefined ? '' : `=${label}`) + (isOptional ? '?' : '');
  });
  return names.length > 0 ? ` (${names.join(', ')})` : '';
}

function itemsOf(entry: Entry, numbers: ReadonlyMap<Entry, number>): string {
  const { root, options, parent } = entry;
  if (!root) return 'in no node';
  const node = `node ${numbers.get(root)}`;
  const items = [...(entry.addressable ? [entry.name] : []), ...entry.itemComponents.map(({ name }) => name)];
  if (!options) return items.length > 0 ? `${node}: ${items.join(', ')}` : 'no items';
  const place = !parent ? '' : options.parentFromEntity ? ` (in node ${numbers.get(parent)})` : ' (on its own)';
  return `${node}${place}: ${['Replicated', ...items].join(', ')}`;
}

export function drawTree({ entries }: PrefabDef): string {
  const numbers = new Map(entries.filter(({ options }) => options).map((entry, index) => [entry, index + 1]));
  const rows = [['Entities', 'Nodes and their items']];
  const draw = (entry: Entry, branch: string, indent: string): void => {
    rows.push([branch + entry.name + componentsOf(entry), itemsOf(entry, numbers)]);
    for (const child of entry.children) {
      const isLast = child === entry.children.at(-1);
      draw(child, indent + (isLast ? '└─ ' : '├─ '), indent + (isLast ? '   ' : '│  '));
    }
  };
  draw(entries[0], '', '');
  const width = rows.reduce((most, [left]) => Math.max(most, left.length), 0);
  return rows
    .map(([left, right]) => `${left.padEnd(width)}   ${right}\n`.replace(/(?!\n$)\p{Cc}/gu, '\ufffd'))
    .join('');
}
