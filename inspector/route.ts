/** What the page shows is kept in its address, so that it outlives a reload and can be passed on. */
import { Store } from './store.js';

type Changes = Readonly<Record<string, string | number | undefined>>;

const hash = new Store(location.hash.slice(1));
addEventListener('hashchange', () => hash.set(location.hash.slice(1)));

/** Sets some parameters, and removes those that are undefined. Only a change of view is a step in the history. */
export function go(changes: Changes): void {
  const params = new URLSearchParams(hash.value);
  for (const [name, value] of Object.entries(changes))
    if (value === undefined) params.delete(name);
    else params.set(name, String(value));
  history['view' in changes ? 'pushState' : 'replaceState'](null, '', `#${params}`);
  hash.set(params.toString());
}

export function paramOf(name: string): string | undefined {
  return new URLSearchParams(hash.value).get(name) ?? undefined;
}

export function useParam(name: string): [string | undefined, (value: string | number | undefined) => void] {
  hash.use();
  return [paramOf(name), (value) => go({ [name]: value })];
}

/** The same for an id. */
export function useId(name: string): [number | undefined, (value: number | undefined) => void] {
  const [text, set] = useParam(name);
  return [text !== undefined && /^-?\d+$/.test(text) ? Number(text) : undefined, set];
}
