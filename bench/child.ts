/** One measurement in a process of its own, so that engines share no heap and no compiled code. Prints JSON. */
import { pathToFileURL } from 'node:url';
import type { Adapter } from './adapter.js';
import { measure } from './measure.js';
import { createWorkload, type WorkloadOptions } from './workloads/index.js';

const [adapterFile, workloadName, options] = process.argv.slice(2);
const loaded = await import(pathToFileURL(adapterFile).href);
// A .ts or .js file outside an ES package loads as CommonJS.
const adapter: Adapter = loaded.createServer ? loaded : (loaded.default ?? loaded);

if (typeof adapter.createServer === 'function' && typeof adapter.createClient === 'function') {
  const workload = createWorkload(workloadName, JSON.parse(options) as WorkloadOptions);
  console.log(JSON.stringify(await measure(adapter, workload)));
} else {
  console.error(`${adapterFile} is not an adapter. Export createServer and createClient, as in bench/adapter.ts.`);
  process.exitCode = 1;
}
