/** Prefabs, prototypes and maps from files. It runs anywhere. */
export { FileError, type Problem } from '../text/problem.js';
export type { Assets } from './assets.js';
export { type AssetFiles, loadAssets } from './load.js';
export { readAssetFiles } from './read.js';
