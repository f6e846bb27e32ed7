/** Why a session ended, in a WebSocket's own close frame, which every library can read. */
import type { ReplicationError } from '../errors.js';

const TOLD = 4000;
/** The room that a close frame has. */
const REASON_BYTES = 123;

export function closeFrameOf({ code, message }: ReplicationError): [code: number, reason: string] {
  const text = `${code}: ${message}`;
  return [TOLD, text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(REASON_BYTES)).read)];
}
