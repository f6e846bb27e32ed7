/** Turns a file's bytes into text, however an editor saved it, or says why they are not text. */
import { MAX_FILE_BYTES } from '../limits.js';
import { FileError } from './problem.js';
import { type Encoding, Source, type TextForm } from './source.js';

const SAVE = 'Save the file as UTF-8';
/** How many bytes are searched for the zeros that give UTF-16 away. */
const SNIFFED = 4096;

/** An error about a file as a whole. */
export function refusal(file: string, message: string): FileError {
  return new FileError([{ severity: 'error', file, message }]);
}

/** Throws a `FileError` for a file past the limit. A host calls it before it reads the file. */
export function checkFileSize(file: string, bytes: number): void {
  if (bytes <= MAX_FILE_BYTES) return;
  throw refusal(file, `The file has ${bytes} bytes, but the limit is ${MAX_FILE_BYTES / 2 ** 20} MiB. Split it.`);
}

/** Reads UTF-8 or UTF-16, with or without a BOM, with any line ends. Throws a `FileError` for anything else. */
export function readSource(file: string, content: string | Uint8Array): Source {
  checkFileSize(file, content.length);
  const encoding = typeof content === 'string' ? 'utf-8' : encodingOf(file, content);
  const raw = typeof content === 'string' ? content : decode(file, content, encoding);
  if (!raw.includes('\0')) return sourceOf(file, raw, encoding);
  if (typeof content !== 'string') throw refusal(file, `The file holds zero bytes, so it is not text. ${SAVE}.`);
  throw refusal(file, `The text holds zero characters, as UTF-16 does when read as UTF-8. ${SAVE}, or pass its bytes.`);
}

function sourceOf(file: string, raw: string, encoding: Encoding): Source {
  const newline = (/\r\n?|\n/.exec(raw)?.[0] ?? '\n') as TextForm['newline'];
  const text = raw.replace(/^\ufeff+/, '').replace(/\r\n?/g, '\n');
  return new Source(file, text, { encoding, hasBom: raw.startsWith('\ufeff'), newline });
}

function encodingOf(file: string, bytes: Uint8Array): Encoding {
  const startsWith = (...start: number[]): boolean => start.every((byte, i) => bytes[i] === byte);
  if (startsWith(0xff, 0xfe, 0, 0) || startsWith(0, 0, 0xfe, 0xff)) throw refusal(file, `The file is UTF-32. ${SAVE}.`);
  if (startsWith(0x1f, 0x8b) || startsWith(0x50, 0x4b, 3, 4)) throw refusal(file, 'The file is compressed. Unpack it.');
  if (startsWith(0xff, 0xfe)) return 'utf-16le';
  if (startsWith(0xfe, 0xff)) return 'utf-16be';
  // The punctuation of every format is ASCII, which in UTF-16 has one zero byte. A stray zero is not enough.
  const sniffed = bytes.subarray(0, SNIFFED);
  const zeros = [0, 0];
  sniffed.forEach((byte, i) => (zeros[i & 1] += Number(byte === 0)));
  if (Math.abs(zeros[0] - zeros[1]) * 16 <= sniffed.length) return 'utf-8';
  return zeros[1] > zeros[0] ? 'utf-16le' : 'utf-16be';
}

function decode(file: string, bytes: Uint8Array, encoding: Encoding): string {
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    const text = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
    // What is not text at all is refused as such by the caller.
    if (text.includes('\0')) return text;
    const { index, byte } =
      encoding === 'utf-8' ? firstBadUtf8(text, bytes) : { index: text.indexOf('\ufffd'), byte: 0 };
    const hex = byte.toString(16).toUpperCase();
    const cause = byte
      ? `The byte 0x${hex} is not UTF-8: the file is cut short, or in a legacy encoding such as Windows-1252`
      : 'This is not valid UTF-16: the file is cut short or damaged';
    const offset = sourceOf(file, text.slice(0, index), encoding).text.length;
    throw new FileError([sourceOf(file, text, encoding).problem(offset, 1, `${cause}. ${SAVE}.`)]);
  }
}

/** Finds the first replacement character that the file does not itself spell out. */
function firstBadUtf8(text: string, bytes: Uint8Array): { index: number; byte: number } {
  const again = new TextEncoder().encode(text);
  let at = again.findIndex((byte, i) => byte !== bytes[i]);
  while ((again[at] & 0xc0) === 0x80) at--;
  return { index: new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes.subarray(0, at)).length, byte: bytes[at] };
}
