/** Follows the paths that prototypes give for entities (rule M5). */
import { show } from '../errors.js';
import type { ComponentDef } from '../schema/component.js';
import type { LinkedMember } from '../schema/prototype.js';
import type { Blueprint } from './entry.js';
import { AssetError, type Report, type Site } from './site.js';

/** With more children than this, a table beats a search. */
const FEW = 16;
const tables = new WeakMap<readonly Blueprint[], Map<string, Blueprint>>();

function childIn(children: readonly Blueprint[], name: string): Blueprint | undefined {
  if (children.length <= FEW) return children.find((child) => child.name === name);
  if (!tables.has(children)) tables.set(children, new Map(children.map((child) => [child.name, child])));
  return tables.get(children)!.get(name);
}

function refusal(from: Blueprint, { label, link, ...member }: LinkedMember, why: string, site?: Site): AssetError {
  const place = from.map ? `The map ${from.map.name}` : `The prefab ${from.path.split('/')[0]}`;
  const message = `${place}, at ${from.path}: ${label} refers to ${show(link.text)}, ${why}.`;
  return new AssetError(message, { path: from.path, component: member.component, field: member.field, link, ...site });
}

/** Finds the entity at the end of a path, whether or not it can be referred to. */
function walk(from: Blueprint, member: LinkedMember): Blueprint {
  /** Undefined stands for the map. */
  let at: Blueprint | undefined = from;
  for (const name of member.link.steps) {
    if (name === '..') {
      if (!at || (!at.parent && !from.map)) throw refusal(from, member, 'which leads above the root. Remove a ..');
      at = at.parent;
      continue;
    }
    const children: readonly Blueprint[] = at?.children ?? from.map!.roots;
    const child = childIn(children, name);
    if (!child) {
      const known = (): string[] => children.map((other) => other.name);
      const missing = { name, path: at ? `${at.path}/${name}` : name, known };
      const hint = 'A path starts at the root of its prefab or map, or with ./ or ../ at this entity';
      throw refusal(from, member, `but ${at?.path ?? 'the map'} has no entity ${show(name)}. ${hint}`, { missing });
    }
    at = child;
  }
  if (at) return at;
  throw refusal(from, member, 'which is the map itself. Name one of its entities');
}

/**
 * Throws unless the entity can be referred to (rule N1).
 * @param needsNode False in a prefab without a node, which may yet be nested in one.
 */
export function follow(from: Blueprint, member: LinkedMember, needsNode = true): Blueprint {
  const found = walk(from, member);
  const { entry, path } = found;
  const component = member.link.target?.() as ComponentDef | undefined;
  const refuse = (why: string): never => {
    throw refusal(from, member, why);
  };
  if (component && !entry.prototypes.some((prototype) => prototype.component === component)) {
    refuse(`but ${path} has no ${component.name}. Pick an entity that has`);
  }
  if (!needsNode) return found;
  if (!entry.root) refuse(`but ${path} is in no node. Add Replicated to its prefab`);
  if (!component) {
    if (!entry.addressable) refuse(`but ${path} is not an item. Set addressable: true in its prefab entry`);
  } else if (!entry.itemComponents.includes(component) && !(component.replicated && entry.options)) {
    refuse(`but the ${component.name} of ${path} is not an item. Declare it with replicated: true`);
  }
  return found;
}

export function checkPaths(blueprints: readonly Blueprint[], needsNode: boolean, report: Report): void {
  for (const blueprint of blueprints) {
    for (const { links } of blueprint.prototypes) {
      for (const member of links) {
        try {
          if (member.link.kind === 'entity') follow(blueprint, member, needsNode);
        } catch (error) {
          if (!(error instanceof AssetError)) throw error;
          report(error);
        }
      }
    }
  }
}
