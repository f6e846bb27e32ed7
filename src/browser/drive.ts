/** Runs clients and servers on real time, in a browser or in Node. */
import type { Client } from '../client/client.js';
import type { Server } from '../server/server.js';
import { Ticker } from '../session/ticker.js';

/** Frames are applied as they arrive; this timer is for pings and time-outs, and for inputs where nothing is drawn. */
const UPKEEP_MS = 100;

export function now(): number {
  return performance.now();
}

/** Ticks a server until it stops. */
export function runServer(server: Server): void {
  const ticker = new Ticker(server.world.core.protocol.tickRate, now());
  // One tick to a turn of the event loop, so that sockets are read even while catching up.
  const run = (): void => {
    try {
      if (ticker.take(now())) server.step(now());
    } catch (error) {
      // The game's own errors never get this far. After one of the engine's, the world cannot be trusted.
      server.fail(error);
    }
    if (!server.stopped) timer = setTimeout(run, ticker.waitMs(now()));
  };
  let timer = setTimeout(run, ticker.waitMs(now()));
  server.onDispose(() => clearTimeout(timer));
}

export interface Driver {
  /** Resolves when the first state is in. */
  readonly ready: Promise<Client>;
  /** Call when the client has something to apply. */
  wake(): void;
}

export function driveClient(client: Client, manual: boolean): Driver {
  let paused = false;
  const wake = (): void => void (paused || client.update());
  const { takesInput, tickRate } = client.world.core.protocol;
  let timer = setInterval(wake, takesInput ? Math.min(UPKEEP_MS, 500 / tickRate) : UPKEEP_MS);
  // Asked for before the game's own, so that it runs first and the game draws current values.
  const eachFrame = (): void => {
    if (client.closeReason) return;
    requestAnimationFrame(eachFrame);
    wake();
  };
  const ready = new Promise<Client>((resolve, reject) => {
    client.onClose((reason) => {
      clearInterval(timer);
      reject(reason);
    });
    const stop = client.onStatus((status) => {
      if (status !== 'connected') return;
      stop();
      // The code that awaits this must get to register its handlers before the next frame is applied.
      paused = true;
      resolve(client);
      if (manual) {
        // A hidden tab's game loop stands still, and its session must still be resumed in time.
        clearInterval(timer);
        if (client.resumeToken !== undefined) timer = setInterval(() => client.redial(), UPKEEP_MS);
        return;
      }
      if (typeof requestAnimationFrame === 'function') requestAnimationFrame(eachFrame);
      setTimeout(() => {
        paused = false;
        wake();
      }, 0);
    });
  });
  return { ready, wake };
}
