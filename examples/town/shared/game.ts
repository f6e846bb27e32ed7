/** Everything that the server and the page must agree on. */
import { protocol, t } from 'replicore';
import { assets } from './assets.js';
import { Welcome } from './components.js';
import { CELL } from './grid.js';
import { NAME_BYTES } from './rules.js';
import { fly } from './throwing.js';
import { drive } from './vehicle/driving.js';
import { walk } from './walking.js';

export const TICK_RATE = 30;

export const game = protocol({
  name: 'town',
  tickRate: TICK_RATE,
  space: { cell: CELL, angleSteps: 1024 },
  ...assets,
  messages: [Welcome],
  simulations: [walk, drive, fly],
  join: { name: t.string({ max: NAME_BYTES, default: '' }) },
});
