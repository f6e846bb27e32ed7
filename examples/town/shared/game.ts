/** Everything that the server and the page must agree on. */
import { protocol, t } from 'replicore';
import { houses } from './map.js';
import { CartPrefab, ItemPrefab, PlayerPrefab, VillagerPrefab } from './prefabs.js';
import { NAME_BYTES } from './rules.js';

export const game = protocol({
  name: 'town',
  tickRate: 30,
  space: { cell: 16, angleSteps: 1024 },
  prefabs: [VillagerPrefab, PlayerPrefab, CartPrefab, ItemPrefab],
  maps: [houses],
  join: { name: t.string({ max: NAME_BYTES }) },
});
