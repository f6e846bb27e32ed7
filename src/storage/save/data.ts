/** Checks that plain data has the form of a save, whether it was decoded or has been through a migration. */
import { show } from '../../errors.js';
import { isPlain } from '../../schema/values/plain.js';

/** Far beyond real use, and low enough that sums of ids and ticks stay exact. */
const LARGEST = 2 ** 48;

type Rule = (value: unknown) => boolean;

export const isWhole: Rule = (value) => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= LARGEST;
const isId: Rule = (value) => isWhole(value) && value !== 0;
const isText: Rule = (value) => typeof value === 'string';
const isBoolean: Rule = (value) => typeof value === 'boolean';
const isName: Rule = (value) => typeof value === 'string' && value.length > 0 && value.length <= 200;

interface Form {
  readonly rules: ReadonlyMap<string, Rule>;
  readonly required: readonly string[];
}

function formOf(required: Record<string, Rule>, optional: Record<string, Rule> = {}): Form {
  return { rules: new Map(Object.entries({ ...required, ...optional })), required: Object.keys(required) };
}

const SAVE = /* @__PURE__ */ formOf({
  kind: (value) => value === 'world' || value === 'hierarchy',
  version: isWhole,
  protocol: isText,
  tick: isWhole,
  tickRate: (value) => typeof value === 'number' && value >= 0.1 && value <= 1000,
  nextId: isId,
  entities: Array.isArray,
});

const ENTITY = /* @__PURE__ */ formOf(
  {
    id: isId,
    path: isText,
    components: (value) => isPlain(value) && Object.values(value).every((part) => part === null || isPlain(part)),
  },
  {
    prefab: isText,
    map: isText,
    instance: isId,
    removed: isBoolean,
    parent: (value) => value === null || isId(value),
    owner: (value) => typeof value === 'number',
    container: (value) => isName(value) && !(value as string).startsWith('cell:'),
    audiences: (value) => Array.isArray(value) && [...value].every(isName),
    released: isBoolean,
  },
);

function flawOf(value: unknown, { rules, required }: Form): string | undefined {
  if (!isPlain(value)) return `is ${show(value)}`;
  for (const key of required) if (value[key] === undefined) return `lacks ${key}`;
  for (const key in value) {
    const rule = rules.get(key);
    if (!rule) return `has the unknown key ${show(key)}`;
    if (value[key] !== undefined && !rule(value[key])) return `has ${show(value[key])} for ${key}`;
  }
  return undefined;
}

/** What keeps this from being `SaveData`, if anything. */
export function flawIn(data: unknown): string | undefined {
  const flaw = flawOf(data, SAVE);
  if (flaw) return `it ${flaw}`;
  const { entities } = data as { entities: Record<string, unknown>[] };
  for (let i = 0; i < entities.length; i++) {
    const entity = entities[i];
    const flaw = flawOf(entity, ENTITY);
    if (flaw) return `entities[${i}] ${flaw}`;
    if ((entity.prefab === undefined) === (entity.map === undefined)) return `entities[${i}] needs a prefab or a map`;
  }
  return undefined;
}
