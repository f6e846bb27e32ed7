/** Describes a world of the samples' game in words of its own, through the public API alone. */
import { readFileSync } from 'node:fs';
import { CALLS, COMPONENTS, Glossy, Stone } from './game.js';

export type Facts = Record<string, string>;

const NAMED = new Map<unknown, string>([
  [Glossy, 'Glossy'],
  [Stone, 'Stone'],
]);

function textOf(value): string {
  // The last digits of a sine are each JavaScript engine's own.
  if (typeof value === 'number') return String(Number.isInteger(value) ? value : Number(value.toFixed(9)));
  if (typeof value !== 'object' || value === null) return NAMED.get(value) ?? JSON.stringify(value) ?? 'none';
  if (NAMED.has(value)) return NAMED.get(value)!;
  if ('despawn' in value) return `#${value.id}`;
  const parts = Symbol.iterator in value ? [...value] : Object.entries(value).flat();
  return `(${parts.map(textOf).join(' ')})`.replaceAll('"', '');
}

export function factsOf({ world }): Facts {
  const facts: Facts = {};
  for (const entity of world.query().filter(({ id }) => id > 0)) {
    facts[`#${entity.id}`] = textOf([entity.name, entity.parent ?? null, entity.node?.owner?.id ?? null]);
    for (const component of COMPONENTS) {
      for (const [name, value] of Object.entries(entity.read(component) ?? {}))
        facts[`#${entity.id} ${component.name}.${name}`] = entity.sees(component, name) ? textOf(value) : 'hidden';
    }
  }
  return facts;
}

export function hearCalls(client): string[] {
  const heard: string[] = [];
  for (const [name, call] of Object.entries(CALLS)) client.handle(call, (...args) => heard.push(name + textOf(args)));
  return heard;
}

/** A sample, and what was seen as it was recorded. That is stored as each tick's changes, where null removes a fact. */
export function sample(name: 'client' | 'match') {
  const read = (ending: string) => readFileSync(new URL(name + ending, import.meta.url));
  const seen = JSON.parse(read('.json').toString());
  const facts = new Map<number, Facts>();
  let last: Facts = {};
  for (const [tick, changes] of Object.entries<Facts>(seen.changes)) {
    last = Object.fromEntries(Object.entries({ ...last, ...changes }).filter(([, value]) => value !== null));
    facts.set(Number(tick), last);
  }
  return { bytes: new Uint8Array(read('.replay')), seen, facts };
}
