/** All that the server and the page must agree on. A page that was built from other definitions cannot join. */
import { protocol } from 'replicore';
import { run } from './movement.js';
import { assets } from './prefabs.js';

export const game = protocol({ name: 'gems', ...assets, simulations: [run] });
