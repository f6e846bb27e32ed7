/** @colyseus/schema with entities in a map, which is fastest when entities come and go. */
import { createAdapter } from '../adapters/colyseus.js';

export { rich } from '../adapters/colyseus-rich.js';
export const { createServer, createClient } = createAdapter('map');
