/** One component of an entity in a prefab. */
import { useState } from 'preact/hooks';
import { Faults, faultsIn, type FormProps, Pick, Row } from './controls.js';
import { removeValue, setValue } from './edits.js';
import { asObject, type Entity, membersOf, nameIn, own } from './entities.js';
import { Fields, prototypesOf } from './fields.js';

const KEYS = ['$prototype', '$optional'];
/** Streaming depends on these, so they are never optional. */
const FIXED = ['Replicated', 'Transform2D', 'Transform3D'];

interface Props extends FormProps {
  readonly entity: Entity;
  readonly name: string;
  readonly pathsWith: (component: string | undefined) => string[];
}

export function ComponentCard(props: Props) {
  const { entity, name, catalog, edit } = props;
  const path = [...entity.path, 'components', name];
  const given = membersOf(entity.written?.components)[name];
  const written = membersOf(typeof given === 'string' ? Object.setPrototypeOf({ $prototype: given }, null) : given);
  const inherited = entity.base?.components.find((one) => one.name === name);
  const named = catalog.basePrototypes.find((one) => one.prototype === nameIn(written.$prototype) && one.name === name);
  const prototypes = prototypesOf(catalog.prototypes, name);
  const isOptional = given === undefined ? inherited!.isOptional : written.$optional === true;
  const faults = faultsIn(props.faults, path);
  // Its options are seldom set, and would push the game's own components out of sight.
  const [isFolded, setFolded] = useState(name === 'Replicated' && Object.keys(written).length === 0);

  // A component that a variant lists is optional only if it says so itself.
  const prepare = (text: string): string =>
    asObject(own(text, entity), path, '$prototype', isOptional ? { $optional: true } : {});
  const set = (key: string, value: unknown): void => edit((text) => setValue(prepare(text), [...path, key], value));
  const pickPrototype = (value: unknown): void => {
    if (typeof given === 'string') edit((text) => setValue(text, path, value ?? {}));
    else set('$prototype', value);
  };

  return (
    <section class={`card ${faults.length > 0 ? 'faulty' : ''}`} aria-label={name}>
      <div class="row title">
        <button class="fold" aria-expanded={!isFolded} onClick={() => setFolded(!isFolded)}>
          <span class="twisty" />
          {name}
        </button>
        {inherited && <span class="badge">{given === undefined ? 'inherited' : 'overridden'}</span>}
        <span class="gap" />
        {(isOptional || !FIXED.includes(name)) && (
          <label class="row muted" title="It starts switched off, and the game may add and remove it">
            <input
              type="checkbox"
              aria-label={`${name} is optional`}
              checked={isOptional}
              onChange={() => set('$optional', isOptional ? undefined : true)}
            />
            optional
          </label>
        )}
        <button
          class="quiet"
          aria-label={`${inherited ? 'Reset' : 'Remove'} ${name}`}
          title="Remove it from the file"
          disabled={given === undefined}
          onClick={() => edit((text) => removeValue(text, path))}
        >
          {inherited ? '↺' : '×'}
        </button>
      </div>
      <Faults of={faults.filter((fault) => [undefined, '$optional'].includes(fault.path[path.length] as string))} />
      {!isFolded && (prototypes.length > 0 || written.$prototype !== undefined) && (
        <Row
          name="Prototype"
          isSet={written.$prototype !== undefined}
          faults={faultsIn(faults, [...path, '$prototype'])}
        >
          <Pick
            label={`Prototype of ${name}`}
            value={written.$prototype}
            choices={prototypes}
            unset={inherited?.prototype ? `${inherited.prototype} (inherited)` : 'none'}
            onPick={pickPrototype}
          />
        </Row>
      )}
      {!isFolded && (
        <Fields {...props} {...{ path, written, prepare }} otherKeys={KEYS} base={(named ?? inherited)?.values} />
      )}
    </section>
  );
}
