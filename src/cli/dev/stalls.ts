/** An endless loop in the game's code would be silent, and our signal handlers, which then never run, would disarm Ctrl+C. */
import { url as debuggerUrl } from 'node:inspector';
import { Worker } from 'node:worker_threads';
import { SIGNALS, type Terminal } from '../terminal.js';
import type { Faults } from './faults.js';

/** What the watchdog's thread is given. */
export interface Watch {
  /** Counts up for as long as the event loop turns. */
  readonly beats: Int32Array;
  readonly beatMs: number;
  readonly mostMissed: number;
  /** To evaluate in the midst of the code that does not return. */
  readonly expression: string;
}

const BEAT_MS = 500;
const STALL_MS = 5000;
const HOOK = 'replicore.stalled';

/** Says where the process is stuck, and until it goes on, lets a signal end it outright. */
export function watchForStalls(faults: Faults, terminal: Terminal): void {
  function stalled(): void {
    // A breakpoint is no fault.
    if (debuggerUrl()) return;
    for (const name of SIGNALS) {
      const listeners = process.rawListeners(name) as NodeJS.SignalsListener[];
      process.removeAllListeners(name);
      setImmediate(() => listeners.forEach((listener) => process.on(name, listener)));
    }
    const error = new Error(`Code has run for ${STALL_MS / 1000} s without returning. Is it an endless loop?`);
    terminal.err(`${faults.describe(error)}\nNothing is served until it returns. Ctrl+C stops replicore dev.\n`);
  }
  Object.defineProperty(globalThis, Symbol.for(HOOK), { value: stalled, configurable: true });

  const beats = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  setInterval(() => Atomics.add(beats, 0, 1), BEAT_MS).unref();
  const expression = `globalThis[Symbol.for('${HOOK}')]()`;
  const workerData: Watch = { beats, beatMs: BEAT_MS, mostMissed: STALL_MS / BEAT_MS, expression };
  new Worker(new URL('./watchdog.js', import.meta.url), { workerData }).on('error', faults.report).unref();
}
