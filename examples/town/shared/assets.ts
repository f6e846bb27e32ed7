/** The files of ../assets. Both sides load the same ones, which the protocol's hash checks. */
import { Transform2D, Transform2DVertical } from 'replicore';
import { loadAssets, readAssetFiles } from 'replicore/assets';
import * as generated from '../generated/index.js';
import * as components from './components.js';

const { Bag, Furniture, Item, Player, Plot, Rider, Stroll, Thrown, Villager } = components;

// Vite puts their text into the page, and Node reads the folder.
const files = import.meta.env
  ? import.meta.glob('../assets/**/*.{prefab,map,prototype}.jsonc', { query: '?raw', eager: true })
  : await readAssetFiles(new URL(/* @vite-ignore */ '../assets', import.meta.url));

export const assets = loadAssets(files, [components, generated]);

// Each is checked to have these components, and typed accordingly.
export const VillagerPrefab = assets.prefab('Villager', Transform2D, Villager, Stroll);
export const PlayerPrefab = assets.prefab('Player', Transform2D, Player, Bag, Rider.optional());
export const CartPrefab = assets.prefab('Cart', Transform2D, generated.Vehicle);
export const NitroPrefab = assets.prefab('Nitro', Transform2D, generated.NitroBottle);
export const ItemPrefab = assets.prefab('Item', Transform2D, Item);
export const ThrownPrefab = assets.prefab('Thrown', Transform2D, Transform2DVertical, Thrown);
export const PlotPrefab = assets.prefab('Plot', Transform2D, Plot);
export const FurniturePrefab = assets.prefab('Furniture', Transform2D, Furniture);
