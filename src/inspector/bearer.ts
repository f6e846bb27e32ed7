/** The check of a request's token, for the inspector and for the metrics. */
import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

/** Digests are compared, so that the time taken tells nothing of the token, not even its length. */
export function hasToken({ headers }: IncomingMessage, token: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(/^Bearer +(.*)$/i.exec(headers.authorization ?? '')?.[1] ?? ''), digest(token));
}
