/** Recordings in files: written as the match goes, and read a chunk at a time. */
import { close, closeSync, fstatSync, fsync, mkdirSync, openSync, readSync, writeFile } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { badArgument, messageOf, ReplicationError } from '../errors.js';
import type { RecordingSink } from '../recording/outlet.js';
import type { Source } from '../recording/reel.js';

function failure(file: string, doing: string, cause: unknown): ReplicationError {
  const message = `${file} could not be ${doing}: ${messageOf(cause)}. Check the path and its permissions.`;
  return new ReplicationError('SERVICE_FAILURE', message, { cause });
}

/** Makes the file at once, so that a bad path is known before the match is. It never overwrites. */
export function fileSink(file: string): RecordingSink {
  let descriptor: number;
  try {
    mkdirSync(dirname(file), { recursive: true });
    // A recording holds the game's secrets.
    descriptor = openSync(file, 'wx', 0o600);
  } catch (cause) {
    const { code, syscall } = cause as NodeJS.ErrnoException;
    if (code !== 'EEXIST' || syscall !== 'open') throw failure(file, 'made', cause);
    throw badArgument(`record does not overwrite ${file}. Give each recording a name of its own.`);
  }
  return {
    write: (bytes) => promisify(writeFile)(descriptor, bytes),
    close: () => promisify(fsync)(descriptor).finally(() => promisify(close)(descriptor)),
  };
}

/** It reads without waiting, since a seek and an update give their result at once. */
export function fileSource(file: string, name = file): Source {
  let descriptor: number;
  try {
    descriptor = openSync(file, 'r');
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ENOENT') throw failure(name, 'read', cause);
    throw new ReplicationError('NOT_FOUND', `There is no recording at ${name}. Check the path.`, { cause });
  }
  return {
    name,
    size: fstatSync(descriptor).size,
    read(from, to) {
      const bytes = new Uint8Array(to - from);
      try {
        for (let at = 0, count; at < bytes.length; at += count) {
          count = readSync(descriptor, bytes, at, bytes.length - at, from + at);
          if (count === 0) throw new Error('it has become shorter since it was opened');
        }
      } catch (cause) {
        throw failure(name, 'read', cause);
      }
      return bytes;
    },
    close: () => closeSync(descriptor),
  };
}
