/** The fields of one component, as a prefab or a prototype sets them. */
import { TextInput } from '../widgets/text-input.js';
import { type Shape, ValueEditor } from '../widgets/value-editor.js';
import { faultsIn, type FormProps, Row } from './controls.js';
import { type Path, print, removeValue, setValue } from './edits.js';
import type { Catalog } from './review.js';
import { contract, expand } from './values.js';

interface Props extends FormProps {
  readonly name: string;
  /** Of the object of values. */
  readonly path: Path;
  readonly written: Readonly<Record<string, unknown>>;
  /** What the fields have unless the file sets them. Left out, their defaults. */
  readonly base: readonly unknown[] | undefined;
  /** Keys of that object which are no fields, and are shown elsewhere. */
  readonly otherKeys?: readonly string[];
  /** The paths of the entities that have a component, or of all. Without it, a path is typed. */
  readonly pathsWith?: (component: string | undefined) => string[];
  /** Makes sure that the object is in the text. */
  readonly prepare?: (text: string) => string;
}

export function prototypesOf(list: Catalog['prototypes'], component: unknown): string[] {
  return list.filter((one) => component === undefined || one.component === component).map(({ name }) => name);
}

export function Fields(props: Props) {
  const { name, path, written, catalog, faults, edit, otherKeys = [], pathsWith, prepare = (text) => text } = props;
  const { fields = [], defaults = [] } = catalog.components.find((one) => one.name === name) ?? {};
  const strays = Object.keys(written).filter(
    (key) => !otherKeys.includes(key) && !fields.some((one) => one.name === key),
  );
  const namesFor = (shape: Shape): readonly string[] | undefined => {
    if (shape.kind === 'ref') return pathsWith?.(shape.component);
    if (shape.kind !== 'asset') return undefined;
    if (shape.asset === 'prefab') return catalog.prefabs;
    return prototypesOf([...catalog.prototypes, ...catalog.prototypesInPrefabs], shape.component);
  };
  const row = (key: string, shape?: Shape, base?: unknown) => {
    const [label, at, given] = [`${name}.${key}`, [...path, key], written[key]];
    const set = (value: unknown): void => edit((text) => setValue(prepare(text), at, value));
    const value = shape && expand(shape, given, base);
    return (
      <Row
        key={key}
        name={key}
        isSet={given !== undefined}
        faults={faultsIn(faults, at)}
        resetLabel={`Reset ${label}`}
        onReset={() => edit((text) => removeValue(text, at))}
      >
        {shape && value !== undefined ? (
          <ValueEditor
            {...{ shape, value, label, namesFor }}
            onChange={(next) => set(contract(shape, next, given, base))}
          />
        ) : (
          <TextInput
            class="json"
            label={label}
            text={print(given ?? null)}
            onCommit={(json) => set(JSON.parse(json))}
          />
        )}
      </Row>
    );
  };
  return (
    <>
      {fields.map((field, index) => row(field.name, field.shape, (props.base ?? defaults)[index]))}
      {strays.map((key) => row(key))}
    </>
  );
}
