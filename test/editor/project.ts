/** A copy of the sample assets in a folder of its own, and a game that has loaded them. */
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { component, Properties, protocol, simulation, t } from 'replicore';
import { loadAssets, readAssetFiles } from 'replicore/assets';
import { onTestFinished } from 'vitest';
import { FOLDER } from '../assets/rig.js';
import * as definitions from '../assets/sample/components.js';

/** No prefab uses it, so the protocol does not know it. */
export const Lamp = component('Lamp', { lit: t.bool() });

export function makeProject() {
  const outside = realpathSync(mkdtempSync(join(tmpdir(), 'replicore-editor-')));
  onTestFinished(() => rmSync(outside, { recursive: true }));
  const root = join(outside, 'game');
  cpSync(FOLDER, root, { recursive: true });
  return {
    outside,
    root,
    read: (file: string) => readFileSync(join(root, file), 'utf8'),
    write(file: string, content: string | Uint8Array) {
      mkdirSync(dirname(join(root, file)), { recursive: true });
      writeFileSync(join(root, file), content);
    },
    async load() {
      const assets = loadAssets(await readAssetFiles(root), [definitions, Lamp, Properties]);
      const drive = simulation(assets.prefab('Racer', definitions.Engine), {}, () => {});
      return { assets, game: protocol({ name: 'sample', ...assets, simulations: [drive] }) };
    },
  };
}
