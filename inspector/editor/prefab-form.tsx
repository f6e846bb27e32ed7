/** A prefab: its entities beside the settings and the components of the chosen one. */
import { useMemo } from 'preact/hooks';
import { useParam } from '../route.js';
import { TextInput } from '../widgets/text-input.js';
import { ComponentCard } from './component-card.js';
import { Faults, faultsIn, type FormProps, Pick, Row, wordFor } from './controls.js';
import { type Path, removeValue, setValue } from './edits.js';
import { type Entity, entityOf, flatten, membersOf, own } from './entities.js';
import { renameChild } from './rename.js';

/** Entities in the list. Others are edited in the text. */
const MAX_SHOWN = 2000;
const BOOLEAN = [true, false];

interface EntityProps extends FormProps {
  readonly entity: Entity;
  readonly all: readonly Entity[];
  readonly choose: (names: readonly string[]) => void;
}

const idOf = ({ names }: Entity): string => names.join('/');

function settingOf({ entity, faults, edit }: EntityProps) {
  return (name: string, keys: Path, choices: readonly unknown[], unset: string, inherited?: unknown) => {
    const path = [...entity.path, ...keys];
    const value = keys.reduce<unknown>((holder, key) => membersOf(holder)[key], entity.written);
    const pick = (next: unknown): void => edit((text) => setValue(own(text, entity), path, next));
    return (
      <Row name={name} isSet={value !== undefined} faults={faultsIn(faults, path)}>
        <Pick
          {...{ value, choices }}
          label={name}
          unset={inherited === undefined ? unset : `${wordFor(inherited)} (inherited)`}
          onPick={pick}
        />
      </Row>
    );
  };
}

function RootSettings(props: EntityProps) {
  const { root, entity, catalog, faults, edit } = props;
  const setting = settingOf(props);
  const { choices } = catalog;
  const base = catalog.basePrefabs.find((one) => one === entity.base);
  const writes: readonly unknown[] = Array.isArray(root.ownerWrites) ? root.ownerWrites : (base?.ownerWrites ?? []);
  const setWrites = (next: unknown): void => edit((text) => setValue(text, ['ownerWrites'], next));
  const keys = ['onOwnerLeave', 'display', 'ownerWrites', 'rewind'];
  return (
    <details open={faults.some(({ path }) => keys.includes(path[0] as string)) || undefined}>
      <summary class="muted">
        Ownership and motion {keys.map((key) => root[key] !== undefined && <span class="badge accent">{key}</span>)}
      </summary>
      {setting(
        'When its owner leaves',
        ['onOwnerLeave'],
        choices.onOwnerLeave,
        'despawn (default)',
        base?.onOwnerLeave,
      )}
      {setting('Its owner sees it', ['display', 'owner'], choices.owner, 'automatic', base?.owner)}
      {setting('Others see it', ['display', 'others'], choices.others, 'automatic', base?.others)}
      {setting('Rewound', ['rewind'], BOOLEAN, 'automatic', base?.rewind)}
      <Row
        name="Its owner writes"
        isSet={root.ownerWrites !== undefined}
        faults={faultsIn(faults, ['ownerWrites'])}
        resetLabel="Reset ownerWrites"
        onReset={() => setWrites(undefined)}
      >
        <div class="row wraps">
          {[...new Set([...entity.components.filter((name) => name !== 'Replicated'), ...writes])].map((name) => (
            <label class="row">
              <input
                type="checkbox"
                aria-label={`Its owner writes ${wordFor(name)}`}
                checked={writes.includes(name)}
                onChange={() =>
                  setWrites(writes.includes(name) ? writes.filter((one) => one !== name) : [...writes, name])
                }
              />
              {wordFor(name)}
            </label>
          ))}
        </div>
      </Row>
    </details>
  );
}

function EntityForm(props: EntityProps) {
  const { root, entity, all, catalog, faults, edit, choose } = props;
  const { names, path, written, base, isInBase } = entity;
  const isRoot = names.length === 0;
  const setting = settingOf(props);
  const rename = (typed: string): void => {
    const name = typed.normalize();
    if (isRoot) return edit((text) => setValue(text, ['prefab'], name));
    const renamed = names.with(-1, name);
    if (all.some((other) => other !== entity && idOf(other) === renamed.join('/')))
      throw new Error('Another child has this name.');
    if (/^\.{0,2}$|\//.test(name)) throw new Error('A name may not be empty, . or .., or hold a /.');
    edit((text) => renameChild(text, entity, name, all, catalog));
    choose(renamed);
  };
  const pathsWith = (component: string | undefined): string[] =>
    all.filter((one) => !component || one.components.includes(component)).map((one) => idOf(one) || '/');
  const addComponent = (name: unknown): void =>
    edit((text) => setValue(own(text, entity), [...path, 'components', name as string], {}));
  const missing = catalog.components.map(({ name }) => name).filter((name) => !entity.components.includes(name));

  return (
    <div class="details">
      <section class="card">
        <Row name="Name" isSet={!isInBase} faults={isRoot ? faultsIn(faults, ['prefab']) : []}>
          <TextInput
            class="string"
            label="Name"
            text={names.at(-1) ?? wordFor(root.prefab ?? '')}
            onCommit={isInBase ? undefined : rename}
          />
        </Row>
        {written && written.inherit !== true
          ? setting(
              'Extends',
              ['extends'],
              catalog.prefabs.filter((name) => name !== root.prefab),
              'nothing',
            )
          : null}
        {setting('Has an id', ['addressable'], BOOLEAN, 'automatic', base?.addressable)}
        {isRoot && <RootSettings {...props} />}
        <Faults of={faultsIn(faults, path).filter((fault) => fault.path.length === path.length)} />
      </section>
      {entity.components.map((name) => (
        <ComponentCard key={name} {...props} {...{ name, pathsWith }} />
      ))}
      <Pick
        label="Add a component"
        value={undefined}
        choices={missing}
        unset="+ Add a component"
        onPick={addComponent}
      />
    </div>
  );
}

function Outline({ root, entity: chosen, all, faults, edit, choose }: EntityProps) {
  const add = (): void => {
    const taken = new Set(chosen.children.map(({ names }) => names.at(-1)));
    let name = 'child';
    for (let number = 2; taken.has(name); number++) name = `child${number}`;
    edit((text) => setValue(own(text, chosen), [...chosen.path, 'children', name], {}));
    choose([...chosen.names, name]);
  };
  const remove = (): void => {
    edit((text) => removeValue(text, chosen.path));
    if (!chosen.isInBase) choose(chosen.names.slice(0, -1));
  };
  return (
    <div class="outline">
      <div class="list" role="group" aria-label="Entities">
        {all.slice(0, MAX_SHOWN).map((entity) => {
          const { names, path, written, base, components } = entity;
          const count = faultsIn(faults, path).filter(
            (fault) => fault.path[path.length] !== 'children' || fault.path.length === path.length + 1,
          ).length;
          return (
            <button
              key={idOf(entity)}
              class={`item ${entity === chosen ? 'selected' : ''} ${written ? '' : 'muted'}`}
              style={{ paddingLeft: `${12 + 14 * names.length}px` }}
              title={components.join(', ')}
              onClick={() => choose(names)}
            >
              <span>{names.at(-1) ?? wordFor(root.prefab ?? '')}</span>
              {count > 0 && <span class="badge bad">{count}</span>}
              <span class="note">{base?.prefab}</span>
              {components.includes('Replicated') && <span class="badge accent">node</span>}
            </button>
          );
        })}
        {all.length > MAX_SHOWN && <p class="item muted">{all.length - MAX_SHOWN} more are only in the text.</p>}
      </div>
      <div class="row tools">
        <button onClick={add}>Add a child</button>
        <button disabled={chosen.names.length === 0 || !chosen.written} onClick={remove}>
          {chosen.isInBase ? 'Reset' : 'Remove'}
        </button>
      </div>
    </div>
  );
}

export function PrefabForm(props: FormProps) {
  const { root, catalog } = props;
  const all = useMemo(() => flatten(entityOf(root, catalog)), [root, catalog]);
  const [id, setId] = useParam('child');
  const entity = all.find((one) => idOf(one) === id) ?? all[0];
  const shared = { ...props, all, entity, choose: (names: readonly string[]) => setId(names.join('/') || undefined) };
  return (
    <>
      <Outline {...shared} />
      <EntityForm key={idOf(entity)} {...shared} />
    </>
  );
}
