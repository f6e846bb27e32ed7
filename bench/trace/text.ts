/** Reads a trace's lines, whatever encoding and line ends it was saved with. */
import { readFileSync } from 'node:fs';
import { InputError } from '../errors.js';

const REASONS: Record<string, string> = { ENOENT: 'there is no such file', EISDIR: 'this is a folder' };

/** `line` counts from 1, and is null when the fault is the whole file's. */
export function traceError(file: string, line: number | null, cause: string, fix: string): InputError {
  return new InputError(`${file}${line === null ? '' : `:${line}`}: ${cause}. ${fix}.`);
}

function readBytes(file: string): Uint8Array {
  try {
    return readFileSync(file);
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw traceError(file, null, REASONS[code] ?? message, 'Give the path of a readable trace file');
  }
}

/** A trace starts with ASCII, so UTF-16 without a byte-order mark shows by its zero byte. */
function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || first === 0) return 'utf-16be';
  return 'utf-8';
}

export function readLines(file: string): string[] {
  const bytes = readBytes(file);
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  if (text.includes('\0')) {
    throw traceError(file, null, 'this is not UTF-8 or UTF-16 text', 'Unpack it, or save it as plain text or CSV');
  }
  return text.split(/\r\n|\n|\r/);
}
