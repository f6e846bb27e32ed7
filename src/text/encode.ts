/** Turns edited text back into bytes, in the form that its file had. */
import { readSource } from './decode.js';

/** A line that was there before keeps its own ending, so that a file with mixed ones changes only where it was edited. */
function withEndings(text: string, old: string, usual: string): string {
  const parts = old.split(/(\r\n?|\n)/);
  const lines = text.split('\n');
  // With no line added or removed, those that were edited keep theirs too.
  if (parts.length === 2 * lines.length - 1) return lines.map((line, i) => line + (parts[2 * i + 1] ?? '')).join('');
  const endings = new Map<string, string[]>();
  for (let i = parts.length - 3; i >= 0; i -= 2) {
    if (!endings.has(parts[i])) endings.set(parts[i], []);
    endings.get(parts[i])!.push(parts[i + 1]);
  }
  return lines.map((line, i) => (i < lines.length - 1 ? line + (endings.get(line)?.pop() ?? usual) : line)).join('');
}

/**
 * @param text As a `Source` has it.
 * @param before The bytes that it replaces, whose encoding, BOM and line ends it takes.
 */
export function encodeLike(text: string, before: Uint8Array): Uint8Array {
  const { encoding, newline } = readSource('', before).form;
  const [, marks, old] = /^(\ufeff*)([^]*)$/.exec(new TextDecoder(encoding, { ignoreBOM: true }).decode(before))!;
  const whole = marks + withEndings(text, old, newline);
  if (encoding === 'utf-8') return new TextEncoder().encode(whole);
  const view = new DataView(new ArrayBuffer(2 * whole.length));
  for (let i = 0; i < whole.length; i++) view.setUint16(2 * i, whole.charCodeAt(i), encoding === 'utf-16le');
  return new Uint8Array(view.buffer);
}
