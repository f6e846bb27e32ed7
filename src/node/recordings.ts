/** `record` and `openReplay` in Node, where they also take the path of a file. */
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Protocol } from '../assets/protocol.js';
import { load, openWith, type ReplayOptions, type ReplaySource } from '../browser/recordings.js';
import { fileSink, fileSource } from '../files/recordings.js';
import type { RecordingSink } from '../recording/outlet.js';
import { checkSink, type Recordable, type Recording, type RecordOptions, recordTo } from '../recording/record.js';
import type { Replay } from '../recording/replay.js';

function fileOf(given: unknown): string | undefined {
  if (typeof given !== 'string' && !(given instanceof URL)) return undefined;
  const text = String(given);
  if (text.startsWith('file:')) return fileURLToPath(text);
  return given instanceof URL || text === '' || /^https?:\/\//.test(text) ? undefined : resolve(text);
}

/** Records a server or a client until either ends, or `stop` is called. `to` is the path of a new file, or a sink. */
export function record(subject: Recordable, to: RecordingSink | string | URL, options?: RecordOptions): Recording {
  const file = fileOf(to);
  return recordTo(subject, () => (file ? fileSink(file) : checkSink(to, 'the path of a file, or ')), options);
}

/** Plays a recording as a client. It resolves when the first state is in. */
export function openReplay(protocol: Protocol, from: ReplaySource, options?: ReplayOptions): Promise<Replay> {
  const file = fileOf(from);
  return openWith(protocol, () => (file ? fileSource(file) : load(from)), options);
}
