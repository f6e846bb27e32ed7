/** Finds what some work allocates on V8's heap, whether or not it is collected meanwhile. */
import type { HeapProfiler, Runtime } from 'node:inspector';
import { Session } from 'node:inspector/promises';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';

export interface Site {
  /** The innermost function that is not built in, its file and line, and the built-in that it called, if any. */
  readonly place: string;
  /** False for the benchmark's own code, which stands for the game. */
  readonly isEngine: boolean;
  readonly bytes: number;
}

/** On average, one allocation is noted for each this many bytes. */
const SAMPLE_BYTES = 64;
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const pathOf = ({ url }: Runtime.CallFrame) => relative(ROOT, url.startsWith('file:') ? fileURLToPath(url) : url);
const isBuiltIn = ({ url }: Runtime.CallFrame) => url === '' || url.startsWith('node:');

/** Its name on a stack tells the work from the profiler's own allocations. */
function sampledWork(work: () => void): void {
  work();
}

/** @param stack From the work inwards; undefined outside it. */
function* sitesOf(node: HeapProfiler.SamplingHeapProfileNode, stack?: Runtime.CallFrame[]): Generator<Site> {
  if (stack || node.callFrame.functionName === sampledWork.name) stack = [...(stack ?? []), node.callFrame];
  if (stack && node.selfSize > 0) {
    const at = stack.findLastIndex((frame) => !isBuiltIn(frame));
    const [frame, callee] = [stack[at], stack[at + 1]];
    const path = pathOf(frame).replaceAll('\\', '/');
    const isEngine = !path.startsWith('bench/');
    // tsx puts a whole file on one line.
    const line = path.endsWith('.ts') ? '' : `:${frame.lineNumber + 1}`;
    const place = `${frame.functionName || '(anonymous)'} ${path}${line}${callee ? ` > ${callee.functionName}` : ''}`;
    yield { place, isEngine, bytes: node.selfSize };
  }
  for (const child of node.children) yield* sitesOf(child, stack);
}

/** The largest first. What the compiler has inlined counts for its caller. */
export async function sampleAllocations(work: () => void): Promise<Site[]> {
  const session = new Session();
  session.connect();
  const collected = { includeObjectsCollectedByMajorGC: true, includeObjectsCollectedByMinorGC: true };
  await session.post('HeapProfiler.startSampling', { samplingInterval: SAMPLE_BYTES, ...collected });
  sampledWork(work);
  const { profile } = await session.post('HeapProfiler.stopSampling');
  session.disconnect();
  const sites = new Map<string, Site>();
  for (const site of sitesOf(profile.head)) {
    sites.set(site.place, { ...site, bytes: site.bytes + (sites.get(site.place)?.bytes ?? 0) });
  }
  return [...sites.values()].sort((a, b) => b.bytes - a.bytes);
}
