/** An error in a prefab or map that knows where it is, so that a reader of files can point at the line. */
import { ReplicationError } from '../errors.js';
import type { Link } from '../schema/values/links.js';

export interface Site {
  /** The entity. A prefab's paths begin with the prefab's name. */
  readonly path?: string;
  readonly component?: string;
  readonly field?: string;
  /** The key of a prefab's definition, where the fault is with no entity. */
  readonly option?: string;
  readonly link?: Link;
  /** A name that was not found, the path that it would have had, and the names that are there. */
  readonly missing?: { readonly name: string; readonly path: string; known(): Iterable<string> };
}

export class AssetError extends ReplicationError {
  constructor(
    message: string,
    readonly site: Site,
  ) {
    super('BAD_DEFINITION', message);
  }
}

/** Takes a fault that need not stop the checking. A definition in code throws the first. */
export type Report = (error: AssetError) => void;

export function throwIt(error: AssetError): never {
  throw error;
}

/** Gives a site to what `define` throws, unless it has one. */
export function sited<T>(site: Site, define: () => T): T {
  try {
    return define();
  } catch (error) {
    if (!(error instanceof ReplicationError) || error instanceof AssetError) throw error;
    throw Object.assign(new AssetError(error.message, site), error.cause === undefined ? {} : { cause: error.cause });
  }
}
