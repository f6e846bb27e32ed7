/** Replicore with the same entities as `replicore`, written through `world.columns`. */
import { writeColumns } from '../adapters/replicore-columns.js';
import { createAdapter, leanest } from '../adapters/replicore.js';

export const { createServer, createClient } = createAdapter(leanest, writeColumns);
