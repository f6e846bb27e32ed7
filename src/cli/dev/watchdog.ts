/** The thread that notices a stall. Only the debugger's protocol can run code on a thread that is busy. */
import { Session } from 'node:inspector';
import { workerData } from 'node:worker_threads';
import type { Watch } from './stalls.js';

const { beats, beatMs, mostMissed, expression } = workerData as Watch;
let [last, missed] = [0, 0];

// Beats are counted instead of time, which also passes while the machine sleeps.
setInterval(() => {
  const count = Atomics.load(beats, 0);
  missed = count === last ? missed + 1 : 0;
  last = count;
  if (missed !== mostMissed) return;
  const session = new Session();
  session.connectToMainThread();
  session.post('Runtime.evaluate', { expression }, () => session.disconnect());
}, beatMs);
