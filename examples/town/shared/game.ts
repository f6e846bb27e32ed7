/** Everything that the server and the page must agree on. */
import { protocol, t } from 'replicore';
import { drive } from './driving.js';
import { houses } from './map.js';
import { CartPrefab, ItemPrefab, PlayerPrefab, ThrownPrefab, VillagerPrefab } from './prefabs.js';
import { NAME_BYTES } from './rules.js';
import { fly } from './throwing.js';
import { walk } from './walking.js';

export const game = protocol({
  name: 'town',
  tickRate: 30,
  space: { cell: 16, angleSteps: 1024 },
  prefabs: [VillagerPrefab, PlayerPrefab, CartPrefab, ItemPrefab, ThrownPrefab],
  simulations: [walk, drive, fly],
  maps: [houses],
  join: { name: t.string({ max: NAME_BYTES }) },
});
