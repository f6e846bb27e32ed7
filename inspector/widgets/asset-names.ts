/** The names that a value editor offers for a reference to an asset. */
import { usePoll } from '../api.js';
import type { Shape } from './value-editor.js';

export function useAssetNames(world: string | undefined): (shape: Shape) => string[] | undefined {
  const assets = usePoll('world.assets', world === undefined ? undefined : { world }, Infinity).data;
  return (shape) =>
    shape.kind === 'asset'
      ? assets
          ?.filter(({ asset, component }) => asset === shape.asset && component === (shape.component ?? component))
          .map((asset) => asset.name)
      : undefined;
}
