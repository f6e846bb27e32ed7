/** The project's folder of recordings, and those that the page has started. */
import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { lstat, readdir } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { badArgument, messageOf, ReplicationError, show } from '../errors.js';
import { fileSink } from '../files/recordings.js';
import { type Recording, recordTo } from '../recording/record.js';
import type { Inspected } from './inspected.js';

const FOLDER = 'recordings';
/** No name leads out of the folder. */
const NAME = /^[^/\\\0]+\.replay$/;
const MOST_LISTED = 200;
const MOST_RUNNING = 16;
/** One that is forgotten must not fill the disk. */
const MOST_BYTES = 2 ** 30;

interface Running {
  readonly room: string;
  readonly connection: number | undefined;
  readonly recording: Recording;
}

function folderOf({ root }: Inspected): string {
  const folder = join(root, FOLDER);
  const way = existsSync(folder) ? relative(realpathSync(root), realpathSync(folder)) : '';
  if (way.split(sep)[0] !== '..' && !isAbsolute(way)) return folder;
  throw badArgument(`${FOLDER} is a link that leads out of the project. Make it a folder.`);
}

/** The path of a recording that the page names. */
export function fileOf(host: Inspected, name: unknown): string {
  const file = typeof name === 'string' && NAME.test(name) ? join(folderOf(host), name) : undefined;
  if (file && lstatSync(file, { throwIfNoEntry: false })?.isFile()) return file;
  throw new ReplicationError('NOT_FOUND', `There is no recording ${show(name)} in the project's ${FOLDER} folder.`);
}

function freeName(folder: string, kind: string, connection: number | undefined): string {
  const time = new Date().toISOString().slice(0, 19).replaceAll(':', '').replace('T', '-');
  const stem = `${kind.replace(/[^\w-]/g, '_').slice(0, 40)}-${time}${connection === undefined ? '' : `-player${connection}`}`;
  let name = `${stem}.replay`;
  for (let n = 2; existsSync(join(folder, name)); n++) name = `${stem}-${n}.replay`;
  return name;
}

/** The newest first. */
async function filesIn(folder: string) {
  const names = existsSync(folder) ? (await readdir(folder)).filter((name) => NAME.test(name)) : [];
  // A file may be removed meanwhile.
  const stats = await Promise.all(names.map((name) => lstat(join(folder, name)).catch(() => undefined)));
  return stats
    .flatMap((one, i) => (one?.isFile() ? { name: names[i], bytes: one.size, modifiedMs: one.mtimeMs } : []))
    .sort((a, b) => b.modifiedMs - a.modifiedMs);
}

export function recordingRequests(host: Inspected) {
  const running = new Map<string, Running>();
  /** Why the last one that ended early did so. */
  let problem: string | undefined;
  return {
    'recordings.list': async () => {
      const files = (await filesIn(folderOf(host))).filter(({ name }) => !running.has(name));
      return {
        running: [...running].map(([name, { room, connection, recording }]) => {
          return { name, room, connection, bytes: recording.bytes, durationMs: recording.durationMs };
        }),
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
      const folder = folderOf(host);
      const name = freeName(folder, kind, connection);
      const metadata = { kind, room, ...(player && { connection: player.id }) };
      const recording = recordTo(server, () => fileSink(join(folder, name)), { player, metadata });
      const stopWatching = server.afterStep.add(() => {
        if (recording.bytes < MOST_BYTES) return;
        problem = `${name} was stopped at 1 GiB. For longer recordings, call record in the game.`;
        void recording.stop();
      });
      problem = undefined;
      running.set(name, { room, connection, recording });
      void recording.done
        .catch((error: unknown) => (problem = `${name}: ${messageOf(error)}`))
        .then(() => {
          stopWatching();
          running.delete(name);
        });
      return name;
    },

    /** It may have ended with its room or player already. */
    'recordings.stop': async ({ name }: { name: string }) => {
      await running.get(name)?.recording.stop();
    },
  };
}
