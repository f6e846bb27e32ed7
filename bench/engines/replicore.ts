/** Replicore with a position and an angle, or with Transform3D where a grid needs it. */
import { createAdapter, leanest } from '../adapters/replicore.js';

export const { createServer, createClient } = createAdapter(leanest);
export { rich } from '../adapters/replicore-rich.js';
