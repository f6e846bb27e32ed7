/** One open file: its form, its text and the project's problems. */
import { useEffect, useMemo, useState } from 'preact/hooks';
import { Empty, Panel, Problem } from '../widgets/panel.js';
import { ConfigForm } from './config-form.js';
import type { FormProps } from './controls.js';
import type { Draft, Problem as Finding } from './draft.js';
import { isObject, pathAt, treeOf, valueOf } from './edits.js';
import { partsOf } from './files.js';
import { PrefabForm } from './prefab-form.js';
import { PrototypeForm } from './prototype-form.js';
import { offsetOf, useReview } from './review.js';
import { Source } from './source.js';

const NEWLINES = { '\n': 'LF', '\r\n': 'CRLF', '\r': 'CR' };

interface Props {
  readonly draft: Draft;
  /** Changes when any file of the project does. */
  readonly disk: string;
  readonly choose: (file: string, child?: string) => void;
}

function formFor(file: string, root: FormProps['root']) {
  if (partsOf(file).kind === 'replication') return ConfigForm;
  return 'prefab' in root ? PrefabForm : 'prototype' in root ? PrototypeForm : undefined;
}

/** An input gives up what was typed into it when it loses the focus. */
function commitTyping(): void {
  const focused = document.activeElement;
  if (!(focused instanceof HTMLInputElement)) return;
  focused.blur();
  focused.focus();
}

function useShortcuts(draft: Draft): void {
  useEffect(() => {
    const press = (event: KeyboardEvent): void => {
      const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : '';
      const isTyping = event.target instanceof HTMLInputElement && event.target.type !== 'checkbox';
      if (key !== 's' && (key !== 'z' || isTyping)) return;
      event.preventDefault();
      if (key === 'z') return event.shiftKey ? draft.redo() : draft.undo();
      commitTyping();
      void draft.save();
    };
    addEventListener('keydown', press);
    return () => removeEventListener('keydown', press);
  }, [draft]);
}

function Actions({ draft }: { draft: Draft }) {
  const { isDirty, isSaving, isJustSaved, stored } = draft;
  return (
    <>
      <span aria-label="State of the file" class={isDirty ? 'warn' : 'good'}>
        {isSaving ? 'Saving…' : isDirty ? 'Not saved' : isJustSaved && 'Saved'}
      </span>
      <button disabled={!draft.canUndo} title="Ctrl+Z" onClick={() => draft.undo()}>
        Undo
      </button>
      <button disabled={!draft.canRedo} title="Ctrl+Shift+Z" onClick={() => draft.redo()}>
        Redo
      </button>
      <button disabled={!isDirty} onClick={() => draft.revert()}>
        {stored ? 'Revert' : 'Discard'}
      </button>
      <button class="primary" title="Ctrl+S" onClick={() => void draft.save()}>
        Save
      </button>
    </>
  );
}

function Notice({ draft }: { draft: Draft }) {
  const { conflict, objections, error } = draft;
  const notice = (text: string, label: string, act: () => unknown) => (
    <div role="alert" class="row notice">
      <span>{text}</span>
      <button onClick={act}>{label}</button>
    </div>
  );
  if (conflict === null)
    return notice('The file was removed from the disk.', 'Keep it as a new file', () => draft.keep());
  if (conflict) {
    const text =
      'The file has changed on disk, so it is not overwritten. If you load it, Undo brings back your version.';
    return notice(text, 'Load it', () => draft.revert());
  }
  if (objections.length === 0) return <Problem error={error} />;
  const count = objections.length === 1 ? 'a problem' : `${objections.length} problems`;
  return notice(`Not saved: with ${count}, the game may not start.`, 'Save anyway', () => draft.save(true));
}

export function Workbench({ draft, disk, choose }: Props) {
  const { file, text, stored, objections } = draft;
  const { review, error } = useReview(file, text, disk);
  const [caret, setCaret] = useState<{ offset: number }>();
  const isMap = partsOf(file).kind === 'map';
  const tree = useMemo(() => (isMap ? undefined : treeOf(text)), [text]);
  const root = useMemo(() => tree && valueOf(tree), [tree]);
  useShortcuts(draft);

  const found = objections.length > 0 ? objections : (review?.problems ?? []);
  const problems = found.toSorted((a, b) => Number(b.file === file) - Number(a.file === file));
  const visit = (problem: Finding): void => {
    if (problem.file !== file) return choose(problem.file!);
    const offset = offsetOf(text, problem);
    const names = [];
    for (let path = tree ? pathAt(tree, offset) : []; path[0] === 'children' && path.length > 1; path = path.slice(2))
      names.push(path[1]);
    choose(file, names.join('/') || undefined);
    setCaret({ offset });
  };

  const Form = isObject(root) && formFor(file, root);
  const form = stored?.form;
  const source = (
    <Source {...{ draft, caret }} faultyLines={problems.flatMap((one) => (one.file === file && one.line) || [])} />
  );
  const encoding =
    form && `${form.encoding.toUpperCase()}${form.hasBom ? ' with BOM' : ''} · ${NEWLINES[form.newline]}`;
  return (
    <div class="stack workbench">
      <Panel title={file} class="form" actions={<Actions draft={draft} />} flush>
        <Notice draft={draft} />
        <div class="content">
          {isMap ? (
            source
          ) : !Form ? (
            <Empty>The form returns when the problems in the text are put right.</Empty>
          ) : (
            review && (
              <Form root={root} catalog={review.catalog} faults={review.faults} edit={(change) => draft.edit(change)} />
            )
          )}
        </div>
      </Panel>
      <div class={`below ${isMap ? 'short' : ''}`}>
        {!isMap && (
          <Panel title="Text" class="wide" actions={<span class="muted">{encoding}</span>} flush>
            {source}
          </Panel>
        )}
        <Panel title="Problems" actions={problems.length > 0 && <span class="badge bad">{problems.length}</span>} flush>
          <Problem error={error} />
          {problems.map((problem) => (
            <button class="finding" disabled={!problem.file} onClick={() => visit(problem)}>
              <span class="mono muted">
                {problem.file === file
                  ? `line ${problem.line ?? 1}`
                  : [problem.file ?? "the game's code", problem.line].filter(Boolean).join(':')}
              </span>
              <span>{problem.message}</span>
            </button>
          ))}
          {problems.length === 0 && !error && (
            <Empty>
              {review?.text === text ? <span class="good">No problems</span> : 'Checking…'}
              {review?.skipsMaps && <span>The maps are large, so they are checked when you save.</span>}
            </Empty>
          )}
        </Panel>
      </div>
    </div>
  );
}
