/** Saves a recording from the server's memory, and sends it one that the user has chosen. */
import { ask } from '../api.js';

/** The browser needs the address only until it has started to save. */
const SAVING_MS = 60_000;

export async function download(name: string): Promise<void> {
  const parts: Uint8Array<ArrayBuffer>[] = [];
  const link = document.createElement('a');
  for (let from = 0, size = 1; from < size; from += parts.at(-1)!.length) {
    const { title, bytes, base64 } = await ask('recordings.read', { name, from });
    const text = atob(base64);
    parts.push(new Uint8Array(text.length).map((_, i) => text.charCodeAt(i)));
    [link.download, size] = [title, bytes];
  }
  link.href = URL.createObjectURL(new Blob(parts, { type: 'application/octet-stream' }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), SAVING_MS);
}

function base64Of(piece: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^[^,]*,/, ''));
    reader.onerror = () => reject(reader.error!);
    reader.readAsDataURL(piece);
  });
}

/** @returns Its name on the server. */
export async function upload(file: File): Promise<string> {
  const { name, pieceBytes } = await ask('recordings.expect', { title: file.name, bytes: file.size });
  for (let from = 0; from < file.size; from += pieceBytes)
    await ask('recordings.append', { name, base64: await base64Of(file.slice(from, from + pieceBytes)) });
  return name;
}
