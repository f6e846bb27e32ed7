/** The recordings that the page has started, and those in the project's folder, which are only read. */
import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { badArgument, messageOf, ReplicationError, show } from '../errors.js';
import { fileSource } from '../files/recordings.js';
import { type Recording, recordTo } from '../recording/record.js';
import { type Source, sourceOf } from '../recording/reel.js';
import type { Inspected } from './inspected.js';
import { FULL, isKept, MOST_BYTES, type Shelf } from './shelf.js';

const FOLDER = 'recordings';
/** No name leads out of the folder. */
const NAME = /^[^/\\\0]+\.replay$/;
const MOST_LISTED = 200;
const MOST_RUNNING = 16;

interface Running {
  readonly room: string;
  readonly connection: number | undefined;
  readonly recording: Recording;
  /** Settles when it is whole on the shelf. */
  readonly ended: Promise<void>;
}

function folderOf({ root }: Inspected): string {
  const folder = join(root, FOLDER);
  const way = existsSync(folder) ? relative(realpathSync(root), realpathSync(folder)) : '';
  if (way.split(sep)[0] !== '..' && !isAbsolute(way)) return folder;
  throw badArgument(`${FOLDER} is a link that leads out of the project. Make it a folder.`);
}

/** Opens a recording that the page names. */
export function sourceBy(host: Inspected, shelf: Shelf, name: unknown): Source {
  if (isKept(name)) {
    const { bytes, title } = shelf.whole(name);
    return sourceOf(bytes, title);
  }
  const file = typeof name === 'string' && NAME.test(name) ? join(folderOf(host), name) : undefined;
  if (file && lstatSync(file, { throwIfNoEntry: false })?.isFile()) return fileSource(file, name as string);
  throw new ReplicationError('NOT_FOUND', `There is no recording ${show(name)} in the project's ${FOLDER} folder.`);
}

function freeTitle(shelf: Shelf, kind: string, connection: number | undefined): string {
  const time = new Date().toISOString().slice(0, 19).replaceAll(':', '').replace('T', '-');
  const stem = `${kind.replace(/[^\w-]/g, '_').slice(0, 40)}-${time}${connection === undefined ? '' : `-player${connection}`}`;
  const taken = new Set([...shelf.all.values()].map(({ title }) => title));
  let title = `${stem}.replay`;
  for (let n = 2; taken.has(title); n++) title = `${stem}-${n}.replay`;
  return title;
}

/** The newest first. */
async function filesOf(host: Inspected) {
  const folder = folderOf(host);
  const names = existsSync(folder) ? (await readdir(folder)).filter((name) => NAME.test(name)) : [];
  // A file may be removed meanwhile.
  const stats = await Promise.all(names.map((name) => lstat(join(folder, name)).catch(() => undefined)));
  return stats
    .flatMap((one, i) => (one?.isFile() ? { name: names[i], bytes: one.size, modifiedMs: one.mtimeMs } : []))
    .sort((a, b) => b.modifiedMs - a.modifiedMs);
}

export function recordingRequests(host: Inspected, shelf: Shelf) {
  const running = new Map<string, Running>();
  /** Why the last one that ended early did so. */
  let problem: string | undefined;
  return {
    'recordings.list': async () => {
      // A folder that cannot be read must not hide what is in memory.
      let folderProblem: string | undefined;
      const files = await filesOf(host).catch((error: unknown) => {
        folderProblem = messageOf(error);
        return [];
      });
      const whole = [...shelf.all.values()].filter(({ isWhole }) => isWhole).reverse();
      return {
        running: [...running].map(([name, { room, connection, recording }]) => {
          return { name, room, connection, bytes: recording.bytes, durationMs: recording.durationMs };
        }),
        kept: whole.map(({ name, size, madeMs }) => ({ name, bytes: size, modifiedMs: madeMs })),
        keptBytes: shelf.size,
        mostBytes: MOST_BYTES,
        folderProblem,
        files: files.slice(0, MOST_LISTED),
        fileCount: files.length,
        problem,
      };
    },

    /** Without a connection, it is of the whole room. */
    'recordings.start': ({ room, connection }: { room: string; connection?: number }) => {
      const { server, kind } = host.room(room);
      const player = connection === undefined ? undefined : host.connection(room, connection);
      if (running.size >= MOST_RUNNING)
        throw new ReplicationError('LIMIT_EXCEEDED', `${MOST_RUNNING} recordings are running. Stop one first.`);
      const kept = shelf.add(freeTitle(shelf, kind, connection));
      const { name, title } = kept;
      const metadata = { kind, room, ...(player && { connection: player.id }) };
      let recording: Recording;
      try {
        recording = recordTo(server, () => kept, { player, metadata });
      } catch (error) {
        shelf.discard(kept);
        throw error;
      }
      const stopWatching = server.afterStep.add(() => {
        if (shelf.size < MOST_BYTES) return;
        problem = `${FULL}, so ${title} ends here. For longer recordings, call record in the game.`;
        void recording.stop();
      });
      const ended = recording.done
        .catch((error: unknown) => (problem = `${title}: ${messageOf(error)}`))
        .then(() => {
          stopWatching();
          running.delete(name);
          kept.isWhole = true;
        });
      problem = undefined;
      running.set(name, { room, connection, recording, ended });
      return name;
    },

    /** It may have ended with its room or player already. */
    'recordings.stop': async ({ name }: { name: string }) => {
      const { recording, ended } = running.get(name) ?? {};
      void recording?.stop();
      await ended;
    },

    'recordings.discard': ({ name }: { name: string }) => {
      shelf.discard(shelf.whole(name));
      problem = undefined;
    },
  };
}
