/** bitecs without diff mode: the game keeps dirty lists, which is faster and smaller here. */
import { createAdapter } from '../adapters/bitecs.js';

export const { createServer, createClient } = createAdapter(false);
