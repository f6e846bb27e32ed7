/** Replicore with a position and an angle, or with Transform3D where a grid needs it. */
import { angle, createAdapter, transform } from '../adapters/replicore.js';

export const { createServer, createClient } = createAdapter(({ radius }) => (radius === Infinity ? angle : transform));
export { rich } from '../adapters/replicore-rich.js';
