/** bitecs in diff mode: the library compares every visible pose with a shadow copy. */
import { createAdapter } from '../adapters/bitecs.js';

export const { createServer, createClient } = createAdapter(true);
