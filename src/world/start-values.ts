/** The values that an entity starts with: its prototypes', with each name and path resolved for it (rule M5). */
import type { Placement } from '../assets/map.js';
import { isPlacement } from '../assets/map-kinds.js';
import { follow } from '../assets/paths.js';
import { AssetError } from '../assets/site.js';
import type { LinkedMember, PrototypeDef } from '../schema/prototype.js';
import type { Raw } from '../schema/values/type.js';
import type { EntityImpl } from './entity.js';

/** Ids follow from the numbering of the prefab or map, so every peer finds the same, whatever it holds. */
function idOf({ blueprint, key, table }: EntityImpl, member: LinkedMember): number {
  const target = follow(blueprint, member);
  const id = key + target.offset - blueprint.offset;
  if (!isPlacement(blueprint)) return id;
  const { starts } = table.core.protocol.maps.find(({ map }) => map === blueprint.map)!;
  return id + starts[(target as Placement).group] - starts[blueprint.group];
}

function resolve(entity: EntityImpl, prototype: PrototypeDef): readonly Raw[] {
  const { protocol, reporter } = entity.table.core;
  const find = (member: LinkedMember): Raw =>
    member.link.kind === 'entity' ? idOf(entity, member) : protocol.names.find(member.link, member.label).asset;
  try {
    const hasPaths = prototype.links.some(({ link }) => link.kind === 'entity');
    return hasPaths ? prototype.resolve(find) : protocol.names.valuesOf(prototype);
  } catch (error) {
    if (!(error instanceof AssetError)) throw error;
    // Only a prefab that is never sent gets here, since no protocol has checked it. Its row is taken by now.
    reporter.report(error);
    return prototype.values;
  }
}

export function startValues(entity: EntityImpl, prototype: PrototypeDef): readonly Raw[] {
  return prototype.links.length === 0 ? prototype.values : resolve(entity, prototype);
}

/** The same for one field. */
export function startValue(entity: EntityImpl, prototype: PrototypeDef, index: number): Raw {
  const { links, values } = prototype;
  for (let i = 0; i < links.length; i++) if (links[i].index === index) return resolve(entity, prototype)[index];
  return values[index];
}
