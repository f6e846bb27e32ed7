/** One entity: where it belongs, and its components with their live values. */
import { useState } from 'preact/hooks';
import { type Answer, ask } from '../api.js';
import { useAssetNames } from './asset-names.js';
import { EntityLink } from './entity-link.js';
import { Facts, Problem } from './panel.js';
import { type Path, ValueEditor } from './value-editor.js';

interface Props {
  readonly world: string;
  readonly entity: Answer<'world.entity'>;
  readonly onChoose: (entity: number) => void;
  readonly onEdited: () => void;
}

function Belonging({ entity: { id, entry, parent, node }, onChoose }: Pick<Props, 'entity' | 'onChoose'>) {
  const items = node && (
    <details>
      <summary>{node.itemCount}</summary>
      {node.items.map((item, i) => (
        <div key={i}>
          <EntityLink {...item} onChoose={onChoose} /> {item.component}
        </div>
      ))}
    </details>
  );
  return (
    <Facts
      of={{
        Prefab: entry,
        Parent: parent && <EntityLink {...parent} onChoose={onChoose} />,
        Node: node
          ? node.root.id !== id && <EntityLink {...node.root} onChoose={onChoose} />
          : 'None, so it is never sent',
        Owner: node && (node.owner === undefined ? 'The server' : `Connection ${node.owner}`),
        Container: node?.container,
        Audiences: node?.audiences.join(', '),
        Items: items,
      }}
    />
  );
}

export function EntityDetail({ world, entity, onChoose, onEdited }: Props) {
  const { id, name, node, components, isEditable } = entity;
  const namesFor = useAssetNames(isEditable ? world : undefined);
  const [refusal, setRefusal] = useState<{ label: string; error: unknown }>();
  const edit = (component: string, field: string) => (_: unknown, path: Path, value: unknown) =>
    void ask('world.set', { world, entity: id, component, field, path, value })
      .then(
        () => setRefusal(undefined),
        (error: unknown) => setRefusal({ label: `${component}.${field}`, error }),
      )
      .then(onEdited);
  return (
    <>
      <div class="section">
        <h3 class="row large">
          {name} <span class="muted mono">#{id}</span>
          {node &&
            [node.role, node.origin].map((word) => (
              <span key={word} class="badge">
                {word}
              </span>
            ))}
        </h3>
        <Belonging entity={entity} onChoose={onChoose} />
      </div>
      {components.map((component) => (
        <div key={component.name} class="section">
          <h3 class="row">
            {component.name} {!component.isItem && <span class="badge">not sent</span>}
          </h3>
          {component.fields.map((field) => {
            const label = `${component.name}.${field.name}`;
            return (
              <div key={field.name} class="field">
                <span>{field.name}</span>
                <div>
                  <ValueEditor
                    shape={field.shape}
                    value={field.value}
                    label={label}
                    namesFor={namesFor}
                    onFollow={onChoose}
                    onChange={isEditable ? edit(component.name, field.name) : undefined}
                  />
                  <Problem error={refusal?.label === label && refusal.error} />
                </div>
                {field.notes.length > 0 && (
                  <span class="notes">
                    {field.notes.map((note) => (
                      <span key={note} class="badge">
                        {note}
                      </span>
                    ))}
                  </span>
                )}
              </div>
            );
          })}
        </div>
      ))}
    </>
  );
}
