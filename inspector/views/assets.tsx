/** The editor of the project's prefabs, prototypes and replication configs. */
import '../editor/editor.css';
import { useEffect, useState } from 'preact/hooks';
import { status, usePoll } from '../api.js';
import { changes, drafts, open } from '../editor/draft.js';
import { Files } from '../editor/files.js';
import { Workbench } from '../editor/workbench.js';
import { go, paramOf, useParam } from '../route.js';
import { Empty, Panel, Problem } from '../widgets/panel.js';

const LIST_EVERY_MS = 1500;

export function AssetsView() {
  changes.use();
  const { data: project, error } = usePoll('editor.list', {}, LIST_EVERY_MS);
  const listed = project?.files ?? [];
  const files = [...new Set([...listed.map(({ file }) => file), ...drafts.keys()])].sort();
  const [named] = useParam('file');
  const [failure, setFailure] = useState<{ file: string; error: unknown }>();
  const file = named ?? files.find((one) => /\.prefab\./i.test(one)) ?? files.at(0);
  const draft = file === undefined ? undefined : drafts.get(file);
  const choose = (file: string | undefined, child?: string): void => go({ file, child });

  const stamp = listed.find((one) => one.file === file)?.stamp;
  const state = status.use();
  useEffect(() => {
    if (file === undefined) return;
    // An effect runs late, and a file may have been chosen meanwhile.
    if (paramOf('file') === undefined) go({ file });
    open(file).then(
      () => setFailure(undefined),
      (error: unknown) => setFailure({ file, error }),
    );
  }, [file, stamp, state]);

  // After a restart, the same files may meet other code.
  const disk = [project?.run, ...listed.map((one) => one.stamp)].join();
  return (
    <div class="editor">
      <Files {...{ files, error, choose }} chosen={file} />
      {draft ? (
        <Workbench key={file} {...{ draft, disk, choose }} />
      ) : (
        <Panel title={file ?? 'Editor'}>
          {failure && failure.file === file ? (
            <Problem error={failure.error} />
          ) : (
            project && (
              <Empty>
                {files.length > 0 ? (
                  'Pick a file.'
                ) : (
                  <>
                    <p>{project.root} has no prefab files and no replication configs.</p>
                    <p>Their names end in .prefab.json and .replication.json, or .jsonc. New makes one.</p>
                  </>
                )}
              </Empty>
            )
          )}
        </Panel>
      )}
    </div>
  );
}
