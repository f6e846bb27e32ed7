/** The list of the project's files, and the form that starts a new one. */
import { useState } from 'preact/hooks';
import { ask } from '../api.js';
import { Panel, Problem } from '../widgets/panel.js';
import { Draft, drafts } from './draft.js';

const MAX_SHOWN = 1000;

const STARTS: Readonly<Record<string, { title: string; body: (name: string) => string[] }>> = {
  prefab: { title: 'Prefab', body: (name) => [`"prefab": ${name}`, '"components": {\n    "Replicated": {}\n  }'] },
  prototype: { title: 'Prototype', body: (name) => [`"prototype": ${name}`] },
  replication: { title: 'Replication config', body: () => ['"entries": []'] },
};

export function partsOf(file: string): { folder: string; name: string; kind: string; ending: string } {
  const [, folder = '', name = file, kind = '', ending = ''] = /^(.*\/)?(.*)\.(\w+)\.(jsonc?)$/is.exec(file) ?? [];
  return { folder, name, kind: kind.toLowerCase(), ending };
}

function NewFile({ beside, onDone }: { beside: string | undefined; onDone: (file?: string) => void }) {
  const [error, setError] = useState<unknown>();
  const { folder, ending } = partsOf(beside ?? 'assets/new.prefab.jsonc');
  const create = async (form: FormData): Promise<void> => {
    const [kind, name, place] = ['kind', 'name', 'folder'].map((key) => String(form.get(key)).trim().normalize());
    if (!/^[^/]+$/.test(name)) throw new Error('A name may not be empty, or hold a /.');
    const file = `${place.replace(/([^/])$/, '$1/')}${name}.${kind}.${ending}`;
    if (drafts.has(file) || (await ask('editor.read', { file }))) throw new Error(`${file} exists. Pick another name.`);
    new Draft(file, null, `{\n  ${['"version": 1', ...STARTS[kind].body(JSON.stringify(name))].join(',\n  ')}\n}\n`);
    onDone(file);
  };
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    create(new FormData(event.target as HTMLFormElement)).catch(setError);
  };
  return (
    <form class="section new" onSubmit={submit}>
      <select name="kind" aria-label="Kind of file">
        {Object.entries(STARTS).map(([kind, { title }]) => (
          <option value={kind}>{title}</option>
        ))}
      </select>
      <input name="name" aria-label="Name of the new file" placeholder="Name" required />
      <input name="folder" aria-label="Folder" placeholder="Folder" defaultValue={folder} />
      <Problem error={error} />
      <div class="row">
        <button class="primary">Create</button>
        <button type="button" onClick={() => onDone()}>
          Cancel
        </button>
      </div>
    </form>
  );
}

interface Props {
  readonly files: readonly string[];
  readonly chosen: string | undefined;
  readonly error: string | undefined;
  readonly choose: (file: string) => void;
}

export function Files({ files, chosen, error, choose }: Props) {
  const [filter, setFilter] = useState('');
  const [isCreating, setCreating] = useState(false);
  const found = files.filter((file) => file.toLowerCase().includes(filter.toLowerCase()));
  const folders = new Map<string, string[]>();
  for (const file of found.slice(0, MAX_SHOWN)) {
    const { folder } = partsOf(file);
    folders.set(folder, [...(folders.get(folder) ?? []), file]);
  }
  const done = (file?: string): void => {
    setCreating(false);
    if (file) choose(file);
  };
  const actions = (
    <>
      <input
        type="search"
        aria-label="Filter files"
        placeholder="Filter"
        onInput={(event) => setFilter(event.currentTarget.value)}
      />
      <button onClick={() => setCreating(true)}>New</button>
    </>
  );
  return (
    <Panel title="Files" class="files" actions={actions} flush>
      {isCreating && <NewFile beside={chosen ?? files.at(0)} onDone={done} />}
      <Problem error={error} />
      {[...folders.keys()].sort().map((folder) => (
        <div key={folder}>
          {folder && <h3 class="folder">{folder}</h3>}
          {folders.get(folder)!.map((file) => {
            const { name, kind } = partsOf(file);
            return (
              <button
                key={file}
                class={`item ${file === chosen ? 'selected' : ''}`}
                title={file}
                onClick={() => choose(file)}
              >
                <span>{name}</span>
                {drafts.get(file)?.isDirty && (
                  <span class="warn" aria-label="not saved">
                    ●
                  </span>
                )}
                <span class="note">{kind === 'replication' ? 'config' : kind}</span>
              </button>
            );
          })}
        </div>
      ))}
      {found.length > MAX_SHOWN && <p class="section muted">The filter finds {found.length - MAX_SHOWN} more.</p>}
    </Panel>
  );
}
