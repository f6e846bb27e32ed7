/** The requests of the editor of prefabs and replication configs. The page holds the text and makes the edits. */
import { randomUUID } from 'node:crypto';
import { badArgument, ReplicationError, show } from '../../errors.js';
import { readSource } from '../../text/decode.js';
import { encodeLike } from '../../text/encode.js';
import type { Inspected } from '../inspected.js';
import { catalogOf } from './catalog.js';
import { boundObjects } from './objects.js';
import { Project, revisionOf } from './project.js';
import { Reviewer } from './review.js';

/** As JSON, a text of this size still fits in a request. */
const MAX_EDITED_BYTES = 2 * 2 ** 20;

export interface Draft {
  readonly file: string;
  readonly text: string;
}

export interface Saving extends Draft {
  /** That of the bytes that the text was made from, or null for a new file. */
  readonly revision: string | null;
  readonly despiteProblems?: boolean;
}

function checkText(given: unknown, name: string): string {
  if (typeof given === 'string') return given;
  throw badArgument(`The editor needs text for ${name}, but got ${show(given)}.`);
}

function checkSize(file: string, bytes: number): void {
  if (bytes <= MAX_EDITED_BYTES) return;
  const cause = `${file} would have ${bytes} bytes, but the editor takes at most ${MAX_EDITED_BYTES / 2 ** 20} MiB`;
  throw new ReplicationError('LIMIT_EXCEEDED', `${cause}. Split it.`);
}

/** The text as a reader of the saved file would get it. */
function textOf({ file, text }: Draft): string {
  checkSize(file, Buffer.byteLength(checkText(text, 'the file')));
  if (/\p{Cs}/u.test(text)) throw badArgument(`The text of ${file} holds half of a character. Remove it.`);
  return readSource(file, text).text;
}

export function editorRequests(host: Inspected) {
  const project = new Project(host.root);
  const reviewer = new Reviewer(project, () => host.protocols.values());
  /** Tells the page that the server, and so perhaps the code, is another. */
  const run = randomUUID();
  const read = (file: string) => project.read(checkText(file, "a file's name"), MAX_EDITED_BYTES);

  return {
    'editor.list': async () => ({ root: project.root, run, files: await project.list() }),

    /** Null if there is no such file. */
    'editor.read': ({ file }: { file: string }) => {
      const bytes = read(file);
      if (!bytes) return null;
      const { text, form } = readSource(file, bytes);
      return { text, form, revision: revisionOf(bytes) };
    },

    'editor.check': async (draft: Draft) => {
      project.locate(checkText(draft.file, "a file's name"));
      const text = textOf(draft);
      const { game, known, problems, skipsMaps } = await reviewer.review(draft.file, text);
      return { problems, skipsMaps, catalog: catalogOf(game, known, text) };
    },

    'editor.save': async (saving: Saving) => {
      const { file, revision, despiteProblems } = saving;
      const before = read(file);
      const text = textOf(saving);
      if (revision !== null) checkText(revision, 'the revision');
      if ((before ? revisionOf(before) : null) !== revision) return { outcome: 'changed' as const };
      const problems = despiteProblems === true ? [] : await reviewer.objections(file, text);
      if (problems.length > 0) return { outcome: 'refused' as const, problems };
      const bytes = encodeLike(text, before ?? new Uint8Array());
      checkSize(file, bytes.length);
      // Writing what is there would still restart the game.
      const isSaved = revisionOf(bytes) === revision || project.write(file, bytes, revision);
      return isSaved ? { outcome: 'saved' as const, revision: revisionOf(bytes) } : { outcome: 'changed' as const };
    },

    'editor.objects': () => boundObjects(host.rooms().map(({ server }) => server.world.core)),
  };
}
