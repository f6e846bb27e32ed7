/** The files in assets/, which the server and the page both load. */
import { Transform2D } from 'replicore';
import { loadAssets, readAssetFiles } from 'replicore/assets';
import * as components from './components.js';

const { Body, Pickup, Profile, Runner } = components;

// Vite bundles their text. A script that runs without it, such as a bot, reads the folder.
const files = import.meta.env
  ? import.meta.glob('../../assets/**/*.{prefab,map,prototype}.json{,c}', { query: '?raw', eager: true })
  : await readAssetFiles(new URL(/* @vite-ignore */ '../../assets', import.meta.url));

export const assets = loadAssets(files, components);

// Each is checked to have these components, and typed accordingly.
export const Player = assets.prefab('Player', Transform2D, Body, Runner, Profile);
export const Gem = assets.prefab('Gem', Transform2D, Body, Pickup);
export const arena = assets.map('arena');
