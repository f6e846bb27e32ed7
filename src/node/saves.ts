/** Saves in files. Whenever the process or the machine stops, the file holds a whole save: the old one or the new. */
import { mkdir, open, readFile, rename, rm } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { checkFunction, checkKeys } from '../checks.js';
import { badArgument, messageOf, ReplicationError, show } from '../errors.js';
import { badSave, checkWhole, damageTo } from '../storage/save/envelope.js';

/** The options of `readSave`. */
export interface ReadSaveOptions {
  /** Told when the file is refused and the previous save is read instead. Without it, that goes to the console. */
  readonly onError?: (error: ReplicationError) => unknown;
}

/** What is being done to one file. */
interface Queue {
  last: Promise<unknown>;
  /** The write at its end, if that has not begun. A newer save takes its place, so a slow disk holds up no memory. */
  waiting: { save: Uint8Array; readonly done: Promise<void> } | undefined;
}

const queues = new Map<string, Queue>();

function fileOf(path: unknown, place: string): string {
  if (path instanceof URL && path.protocol === 'file:') return fileURLToPath(path);
  if (typeof path === 'string' && path !== '') return resolve(path);
  throw badArgument(`${place} needs the path of a file, but got ${show(path)}.`);
}

function inTurn<T>(file: string, doing: string, work: () => Promise<T>): Promise<T> {
  const queue = queues.get(file) ?? { last: Promise.resolve(), waiting: undefined };
  const result = queue.last.then(work).catch((cause: unknown) => {
    if (cause instanceof ReplicationError) throw cause;
    const fix = 'Check the path, its permissions and the free space';
    throw new ReplicationError('SERVICE_FAILURE', `${file} could not be ${doing}: ${messageOf(cause)}. ${fix}.`, {
      cause,
    });
  });
  const forget = (): void => void (queue.last === last && queues.delete(file));
  const last: Promise<void> = result.then(forget, forget);
  queues.set(file, Object.assign(queue, { last, waiting: undefined }));
  return result;
}

async function readIfThere(file: string): Promise<Uint8Array | undefined> {
  try {
    return await readFile(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

async function flushed(path: string, bytes?: Uint8Array): Promise<void> {
  // A save holds the game's secrets.
  const handle = await open(path, bytes ? 'w' : 'r', 0o600);
  try {
    if (bytes) await handle.writeFile(bytes);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

async function replace(file: string, bytes: Uint8Array): Promise<void> {
  const draft = `${file}.tmp`;
  try {
    await flushed(draft, bytes);
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw error;
  }
}

async function store(file: string, save: Uint8Array): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  const old = await readIfThere(file);
  // Copied rather than renamed, so that the file is never missing. A damaged one must not push out the good one before it.
  if (old) await replace(`${file}.${damageTo(old) ? 'damaged' : 'previous'}`, old);
  await replace(file, save);
  // The renames last only once the folder is flushed, which Windows neither needs nor allows.
  if (process.platform !== 'win32') await flushed(dirname(file));
}

/** Resolves when this save, or a newer one for the same path, is on the disk. The one before becomes `path.previous`. */
export async function writeSave(path: string | URL, save: Uint8Array): Promise<void> {
  const file = fileOf(path, 'writeSave');
  checkWhole(save, 'writeSave');
  const copy = new Uint8Array(save);
  const waiting = queues.get(file)?.waiting;
  if (waiting) return Object.assign(waiting, { save: copy }).done;
  const done: Promise<void> = inTurn(file, 'written', () => {
    if (queue.waiting === write) queue.waiting = undefined;
    return store(file, write.save);
  });
  const [queue, write] = [queues.get(file)!, { save: copy, done }];
  queue.waiting = write;
  return done;
}

/** The save at `path`, or the previous one if that is damaged; undefined if nothing was ever saved there. */
export async function readSave(path: string | URL, options: ReadSaveOptions = {}): Promise<Uint8Array | undefined> {
  const file = fileOf(path, 'readSave');
  checkKeys(options, ['onError'], 'readSave', 'BAD_ARGUMENT');
  const { onError = (error) => console.error(error.message) } = options;
  checkFunction(onError, 'readSave: onError');
  const previous = `${file}.previous`;
  const { save, refusal } = await inTurn(file, 'read', async () => {
    const newest = await readIfThere(file);
    const damage = newest ? damageTo(newest) : 'is missing';
    if (!damage) return { save: newest };
    const older = await readIfThere(previous);
    if (!newest && !older) return {};
    const olderDamage = older ? damageTo(older) : 'is missing';
    if (olderDamage) throw badSave(`${damage}, and ${previous} ${olderDamage}`, file);
    return { save: older, refusal: `${file} ${damage}. The save before it, ${previous}, is used instead.` };
  });
  if (refusal) onError(new ReplicationError('BAD_SAVE', refusal));
  return save;
}
