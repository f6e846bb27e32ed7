/** Everything that the server and the page must agree on. */
import { protocol, t } from 'replicore';
import { assets } from './assets.js';
import { NAME_BYTES } from './rules.js';
import { fly } from './throwing.js';
import { drive } from './vehicle/driving.js';
import { walk } from './walking.js';

export const game = protocol({
  name: 'town',
  tickRate: 30,
  space: { cell: 16, angleSteps: 1024 },
  ...assets,
  simulations: [walk, drive, fly],
  join: { name: t.string({ max: NAME_BYTES }) },
});
