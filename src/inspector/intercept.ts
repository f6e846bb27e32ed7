/** Listens in on one object's method. The engine has no hook for the inspector, so it pays nothing while nobody looks. */
import type { Stop } from '../schema/handles.js';

type Method = (...args: never[]) => unknown;

/** Puts what `wrap` makes of a method in its place. Stop the last one first. */
export function intercept<M extends Method>(object: object, name: string, method: M, wrap: (method: M) => M): Stop {
  const own = Object.getOwnPropertyDescriptor(object, name);
  Object.defineProperty(object, name, { value: wrap(method.bind(object) as M), configurable: true, writable: true });
  return () => void (own ? Object.defineProperty(object, name, own) : Reflect.deleteProperty(object, name));
}
