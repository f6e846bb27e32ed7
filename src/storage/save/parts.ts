/** Turns the saved components of planned entities into checked values. */
import { REPLICATED } from '../../schema/builtins.js';
import type { ComponentDef, PrototypeDef } from '../../schema/component.js';
import { type Raw, Rejection } from '../../schema/values/type.js';
import type { Core } from '../../world/core.js';
import type { Definitions } from './names.js';
import { labelOf, type Part, type Planned } from './plan.js';
import type { Problems } from './problems.js';
import { fieldFromPlain, persists, type Resolving } from './values.js';

export class Parts {
  constructor(
    private readonly core: Core,
    private readonly definitions: Definitions,
    private readonly resolving: Resolving,
    private readonly problems: Problems,
  ) {}

  of(planned: Planned): Part[] {
    const parts: Part[] = [];
    const { id, components } = planned.saved!;
    for (const name in components) {
      const values = components[name];
      const own = planned.blueprint.prototypes.find((prototype) => prototype.name === name);
      if (values === null) {
        if (own && (own.isOptional || !isFixed(planned, own.component)))
          parts.push({ component: own.component, raws: null });
        continue;
      }
      const prototype = own ?? this.looseFor(planned, name);
      if (prototype) parts.push({ component: prototype.component, raws: this.rawsOf(prototype, values, id) });
    }
    return parts;
  }

  private looseFor(planned: Planned, name: string): PrototypeDef | undefined {
    const component = this.definitions.components.get(name);
    if (component && !isFixed(planned, component)) return component.defaults;
    const fix = component
      ? `Declare ${name}.optional() there`
      : "If it is added at run time, list it in restore's components";
    const problem = `${labelOf(planned)} has no component ${name}. ${fix}; or in migrate, rename or delete it`;
    this.problems.add(problem, planned.saved!.id);
    return undefined;
  }

  private rawsOf({ component, values: base }: PrototypeDef, values: Record<string, unknown>, id: number): Raw[] {
    const raws = new Array<Raw>(component.fields.length);
    for (const name in values) {
      if (values[name] === undefined) continue;
      const field = component.field(name);
      if (!field || !persists(field)) {
        const cause = field ? 'is no longer saved' : `is no longer a field. ${component.listFields()}`;
        this.problems.add(`${component.name}.${name} ${cause}. In migrate, move its value or delete it`, id);
        continue;
      }
      try {
        raws[field.index] = fieldFromPlain(
          this.core.protocol.typeOf(field),
          values[name],
          base[field.index],
          this.resolving,
        );
      } catch (error) {
        if (!(error instanceof Rejection)) throw error;
        const problem = `${field.label}${error.path} ${error.message}. In migrate, convert the value`;
        this.problems.add(problem, id, field.label + error.path.replace(/\[.*\]/s, '[]'));
      }
    }
    return raws;
  }
}

/** Rule N4: whether the entity can neither gain nor lose the component. */
function isFixed({ blueprint: { entry }, released }: Planned, component: ComponentDef): boolean {
  return (
    component === REPLICATED || (component.replicated && !released && (entry.pinned || entry.options !== undefined))
  );
}
