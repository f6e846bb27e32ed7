/** A replication config: a row for each entry. Paths and properties are offered from an object like the one to be bound. */
import { useState } from 'preact/hooks';
import { ANGLE_TYPES, SMOOTH_TYPES } from '../../src/bindings/config.js';
import { PROPERTY_TYPES } from '../../src/bindings/properties.js';
import type { BoundObject, Part } from '../../src/inspector/editor/objects.js';
import { INTERVAL_MS } from '../../src/motion/smoothing.js';
import { usePoll } from '../api.js';
import { numberIn, TextInput } from '../widgets/text-input.js';
import { Faults, faultsIn, type FormProps, Pick, wordFor } from './controls.js';
import { removeValue, setFirst, setValue } from './edits.js';
import { membersOf } from './entities.js';

const OBJECTS_EVERY_MS = 5000;
const COLUMNS = ['Path', 'Property', 'Type', 'Angle', 'Interpolate', 'Interval (ms)', 'Travels in', '', ''];

/** A model exists only in a player's page, where the inspector cannot look. These are its usual properties, at any path. */
const THREE: Part = {
  path: '',
  methods: [],
  properties: Object.entries({
    visible: 'bool',
    position: 'vec3',
    rotation: 'vec3',
    'rotation.x': 'float',
    'rotation.y': 'float',
    'rotation.z': 'float',
    quaternion: 'quat',
    scale: 'vec3',
    'material.color': 'color',
    'material.emissive': 'color',
    'material.opacity': 'float',
    color: 'color',
    intensity: 'float',
  } as const).map(([name, type]) => ({ name, type })),
};

interface EntryProps extends FormProps {
  readonly index: number;
  readonly entry: Readonly<Record<string, unknown>>;
  /** Undefined for a three.js model. */
  readonly object: BoundObject | undefined;
}

function Offers({ id, of }: { id: string; of: readonly { name: string; type?: string }[] }) {
  return (
    <datalist id={id}>
      {of.map(({ name, type }) => (
        <option value={name}>{type}</option>
      ))}
    </datalist>
  );
}

function Entry({ index, entry, object, catalog, faults, edit }: EntryProps) {
  const path = ['entries', index];
  const label = (what: string): string => `${what} of entry ${index + 1}`;
  const [showsMore, setShowsMore] = useState([entry.name, entry.getter, entry.setter].some((one) => one !== undefined));
  const part = object ? object.parts.find((one) => one.path === (entry.path ?? '')) : THREE;
  const typeOf = (field: unknown) => catalog.fields.find(({ name }) => name === field)?.type;
  const isField = entry.field !== undefined;
  const type = entry.type ?? typeOf(entry.field) ?? 'json';
  const glidesUnlessSet = type !== 'int' && SMOOTH_TYPES.includes(type);
  const glides = (entry.interpolate ?? glidesUnlessSet) === true;

  const set = (changes: Record<string, unknown>): void =>
    edit((text) => Object.entries(changes).reduce((now, [key, value]) => setValue(now, [...path, key], value), text));
  /** Takes away the options that the type does not have. */
  const typed = (next: unknown) => ({
    type: next,
    ...(!ANGLE_TYPES.includes(next) && { isAngle: undefined }),
    ...(!SMOOTH_TYPES.includes(next) && { interpolate: undefined, intervalMs: undefined }),
  });
  const setPath = (typed: string): void => edit((text) => setFirst(text, [...path, 'path'], typed || undefined));
  const setProperty = (property: string): void => {
    const found = part?.properties.find(({ name }) => name === property)?.type;
    const isAngle = !object && property.startsWith('rotation') ? true : undefined;
    set({ property, ...(found && !isField && found !== type && { ...typed(found), isAngle }) });
  };
  // A declared field has its own type and smoothing.
  const setField = (field: unknown): void =>
    set(field === undefined ? { field, type } : { field, name: undefined, ...typed(undefined) });
  const input = (
    what: string,
    key: string,
    placeholder: string,
    list?: string,
    onCommit = (text: string) => set({ [key]: text || undefined }),
  ) => (
    <TextInput
      class="string"
      label={label(what)}
      text={wordFor(entry[key] ?? '')}
      {...{ placeholder, onCommit }}
      list={list && `${list}-${index}`}
    />
  );
  const own = faultsIn(faults, path);

  return (
    <tbody class={own.length > 0 ? 'faulty' : ''}>
      <tr>
        <td>
          {input('Path', 'path', 'the object itself', 'paths', setPath)}
          <Offers id={`paths-${index}`} of={object?.parts.slice(1).map((one) => ({ name: one.path })) ?? []} />
        </td>
        <td>
          {input('Property', 'property', 'pick or type one', 'properties', setProperty)}
          <Offers id={`properties-${index}`} of={part?.properties ?? []} />
        </td>
        <td>
          <Pick
            label={label('Type')}
            value={entry.type}
            choices={PROPERTY_TYPES}
            unset={typeOf(entry.field) ?? 'json (default)'}
            isDisabled={isField && entry.type === undefined}
            onPick={(next) => set(isField ? { type: next } : typed(next))}
          />
        </td>
        <td>
          <input
            type="checkbox"
            aria-label={label('Angle')}
            checked={entry.isAngle === true}
            disabled={entry.isAngle !== true && (isField || !ANGLE_TYPES.includes(type))}
            onChange={() => set({ isAngle: entry.isAngle === true ? undefined : true })}
          />
        </td>
        <td>
          <input
            type="checkbox"
            aria-label={label('Interpolation')}
            checked={glides}
            disabled={!glides && !glidesUnlessSet && (isField || !SMOOTH_TYPES.includes(type))}
            onChange={() => set({ interpolate: glides === glidesUnlessSet ? !glides : undefined })}
          />
        </td>
        <td>
          <TextInput
            class="number"
            label={label('Interval')}
            text={wordFor(entry.intervalMs ?? '')}
            placeholder={glides ? (isField ? 'declared' : String(INTERVAL_MS)) : ''}
            onCommit={
              (glides && !isField) || entry.intervalMs !== undefined
                ? (text) => set({ intervalMs: text.trim() === '' ? undefined : numberIn(text) })
                : undefined
            }
          />
        </td>
        <td>
          <Pick
            label={label('Field')}
            value={entry.field}
            choices={catalog.fields.map(({ name }) => name)}
            unset="Properties"
            onPick={setField}
          />
        </td>
        <td>
          <button
            class="quiet"
            aria-label={label('Key and methods')}
            title="Key, getter and setter"
            aria-expanded={showsMore}
            onClick={() => setShowsMore(!showsMore)}
          >
            ⋯
          </button>
        </td>
        <td>
          <button
            class="quiet"
            aria-label={`Remove entry ${index + 1}`}
            onClick={() => edit((text) => removeValue(text, path))}
          >
            ×
          </button>
        </td>
      </tr>
      {showsMore && (
        <tr>
          <td colSpan={COLUMNS.length}>
            <div class="row more">
              <label class="row">
                Key {input('Key', 'name', [entry.path, entry.property].filter(Boolean).map(wordFor).join(':'))}
              </label>
              <label class="row">Getter {input('Getter', 'getter', 'none', 'methods')}</label>
              <label class="row">Setter {input('Setter', 'setter', 'none', 'methods')}</label>
              <Offers id={`methods-${index}`} of={part?.methods.map((name) => ({ name })) ?? []} />
            </div>
          </td>
        </tr>
      )}
      {own.length > 0 && (
        <tr>
          <td colSpan={COLUMNS.length}>
            <Faults of={own} />
          </td>
        </tr>
      )}
    </tbody>
  );
}

export function ConfigForm(props: FormProps) {
  const { root, edit } = props;
  const entries = (Array.isArray(root.entries) ? root.entries : []).map(membersOf);
  const { data: objects = [] } = usePoll('editor.objects', {}, OBJECTS_EVERY_MS);
  const [chosen, choose] = useState<{ name: unknown }>();
  const fits = ({ parts }: BoundObject): boolean =>
    entries.every(({ path = '', property }) => !property || parts.some((part) => part.path === path));
  const object = chosen ? objects.find(({ name }) => name === chosen.name) : objects.find(fits);
  // The object that is offered must not change while an entry is being filled in.
  const keep = (): void => choose(chosen ?? (object && { name: object.name }));
  return (
    <div class="config" onFocusIn={keep}>
      <div class="row tools">
        <button onClick={() => edit((text) => setValue(text, ['entries', entries.length], { property: '' }))}>
          Add an entry
        </button>
        <span class="gap" />
        <label class="row muted">
          Offer the properties of
          <Pick
            label="Object"
            value={object?.name}
            choices={objects.map(({ name }) => name)}
            unset="a three.js model"
            onPick={(name) => choose({ name })}
          />
        </label>
      </div>
      <table>
        <thead>
          <tr>
            {COLUMNS.map((title) => (
              <th>{title}</th>
            ))}
          </tr>
        </thead>
        {entries.map((entry, index) => (
          <Entry key={`${index} of ${entries.length}`} {...props} {...{ index, entry, object }} />
        ))}
      </table>
      {entries.length === 0 && <p class="section muted">Each entry keeps one property of a bound object in step.</p>}
    </div>
  );
}
