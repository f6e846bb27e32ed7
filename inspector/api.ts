/** Asks the server. Each request stands alone, so a server that was replaced is simply asked again. */
import { useEffect, useState } from 'preact/hooks';
import type { Requests } from '../src/inspector/requests.js';
import { go, paramOf } from './route.js';
import { Store } from './store.js';

type Name = keyof Requests;
type Args<N extends Name> = Parameters<Requests[N]> extends [] ? Record<string, never> : Parameters<Requests[N]>[0];
export type Answer<N extends Name> = Awaited<ReturnType<Requests[N]>>;

export interface Poll<T> {
  readonly data: T | undefined;
  /** Why the server refused. That it cannot be reached is told by `status`. */
  readonly error: string | undefined;
  refresh(): void;
}

const TOKEN_KEY = 'replicore-inspector-token';
const TIMEOUT_MS = 60_000;
const RETRY_MS = 500;
/** Often enough to keep the server measuring while the game is played in another tab. */
const HIDDEN_MS = 5000;
const API = import.meta.url.replace(/[^/]*$/, 'api/');

export const status = new Store<'live' | 'lost' | 'locked'>('live');

export function setToken(token: string): void {
  // A header with any other character would fail as if the server were gone.
  sessionStorage.setItem(TOKEN_KEY, token.replace(/[^!-~]/g, ''));
}

/** Takes a token out of the address, where it would be copied with a link. */
export function adoptToken(): void {
  const token = paramOf('token');
  if (token === undefined) return;
  setToken(token);
  go({ token: undefined });
}

class Unanswered extends Error {}

export async function ask<N extends Name>(name: N, args: Args<N>): Promise<Answer<N>> {
  const token = sessionStorage.getItem(TOKEN_KEY);
  const response = await fetch(API + name, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify(args),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => undefined);
  const text = await response?.text().catch(() => undefined);
  // A proxy answers for a server that is restarting.
  if (!response || text === undefined || response.status >= 500 || response.status === 401) {
    status.set(response?.status === 401 ? 'locked' : 'lost');
    throw new Unanswered(response?.status === 401 ? text : 'The server does not answer.');
  }
  status.set('live');
  if (!response.ok) throw new Error(text);
  const { value, error } = JSON.parse(text) as { value: Answer<N>; error?: string };
  if (error !== undefined) throw new Error(error);
  return value;
}

/**
 * Asks again `everyMs` after each answer, and at once when the arguments change.
 * @param keepsStale Whether the answer to the old arguments stands until the new one has come.
 */
export function usePoll<N extends Name>(
  name: N,
  args: Args<N> | undefined,
  everyMs = 500,
  keepsStale = false,
): Poll<Answer<N>> {
  const key = args && name + JSON.stringify(args);
  const [last, setLast] = useState<{ key?: string; data?: Answer<N>; error?: string }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    if (!args) return;
    let timer: number | undefined;
    let isOver = false;
    const poll = async (): Promise<void> => {
      let waitMs = document.hidden ? Math.max(everyMs, HIDDEN_MS) : everyMs;
      try {
        const data = await ask(name, args);
        if (!isOver) setLast({ key, data });
      } catch (error) {
        if (error instanceof Unanswered) waitMs = RETRY_MS;
        else if (!isOver) setLast({ key, error: (error as Error).message });
      }
      if (!isOver && waitMs < Infinity) timer = window.setTimeout(() => void poll(), waitMs);
    };
    void poll();
    return () => {
      isOver = true;
      clearTimeout(timer);
    };
  }, [key, round, everyMs]);
  useEffect(() => {
    const wake = (): void => void (!document.hidden && everyMs < HIDDEN_MS && setRound((before) => before + 1));
    document.addEventListener('visibilitychange', wake);
    return () => document.removeEventListener('visibilitychange', wake);
  }, [everyMs]);
  const { data, error } = key !== undefined && (last.key === key || keepsStale) ? last : ({} as typeof last);
  return { data, error, refresh: () => setRound((before) => before + 1) };
}
