/** Remembers how each asset from a file was loaded, so that tools can load other versions of the files the same way. */
import type { Demand } from './assets.js';
import type { Definitions } from './definitions.js';

/** @internal One loading. */
export interface Origin {
  readonly definitions: Definitions;
  /** By the call, as code would write it. */
  readonly demands: Map<string, Demand>;
}

const origins = new WeakMap<object, Origin>();

/** @internal */
export function noteOrigin(assets: readonly object[], definitions: Definitions): Origin {
  const origin = { definitions, demands: new Map<string, Demand>() };
  for (const asset of assets) origins.set(asset, origin);
  return origin;
}

/** @internal Undefined for an asset that is defined in code. */
export function originOf(asset: object): Origin | undefined {
  return origins.get(asset);
}
