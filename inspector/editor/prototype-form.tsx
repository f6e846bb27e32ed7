/** A named prototype: its component and its values. */
import { TextInput } from '../widgets/text-input.js';
import { faultsIn, type FormProps, Pick, Row, wordFor } from './controls.js';
import { setValue } from './edits.js';
import { membersOf, nameIn } from './entities.js';
import { Fields, prototypesOf } from './fields.js';

export function PrototypeForm(props: FormProps) {
  const { root, catalog, faults, edit } = props;
  const set = (key: string) => (value: unknown) => edit((text) => setValue(text, [key], value));
  const pick = (name: string, key: string, choices: readonly string[]) => (
    <Row name={name} isSet={root[key] !== undefined} faults={faultsIn(faults, [key])}>
      <Pick label={name} value={root[key]} choices={choices} unset="nothing" onPick={set(key)} />
    </Row>
  );
  const others = prototypesOf(catalog.prototypes, root.component).filter((name) => name !== root.prototype);
  const base = catalog.basePrototypes.find(
    (one) => one.prototype === nameIn(root.extends) && one.name === root.component,
  );
  return (
    <div class="details">
      <section class="card">
        <Row name="Name" isSet faults={faultsIn(faults, ['prototype'])}>
          <TextInput class="string" label="Name" text={wordFor(root.prototype ?? '')} onCommit={set('prototype')} />
        </Row>
        {pick(
          'Component',
          'component',
          catalog.components.map(({ name }) => name),
        )}
        {pick('Extends', 'extends', others)}
      </section>
      {typeof root.component === 'string' && (
        <section class="card" aria-label="Values">
          <Fields
            {...props}
            name={root.component}
            path={['values']}
            written={membersOf(root.values)}
            base={base?.values}
          />
        </section>
      )}
    </div>
  );
}
