/** @colyseus/schema with entities in a collection, which has no keys to send. */
import { createAdapter } from '../adapters/colyseus.js';

export const { createServer, createClient } = createAdapter('collection');
