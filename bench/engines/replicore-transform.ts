/** Replicore with Transform3D on every workload, to show what its quaternion costs. */
import { createAdapter, transform } from '../adapters/replicore.js';

export const { createServer, createClient } = createAdapter(() => transform);
