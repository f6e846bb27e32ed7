/** Starts an HTTP server, and says plainly why when that fails. */
import { writeSync } from 'node:fs';
import type { Server as HttpServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { isMainThread } from 'node:worker_threads';
import { ReplicationError } from '../errors.js';

export const DEFAULT_PORT = 2567;
const STDERR = 2;

/** Node would bury the one sentence under a line of our source. This acts only when the process is about to die. */
function exitPlainly(error: unknown): void {
  if (!(error instanceof ReplicationError) || error.code !== 'LISTEN_FAILED' || !isMainThread) return;
  if (process.listenerCount('uncaughtException') > 0 || process.hasUncaughtExceptionCaptureCallback()) return;
  writeSync(STDERR, `${error.message}\n`);
  process.exit(1);
}

export function listenFailure(
  error: NodeJS.ErrnoException,
  port: number,
  host: string,
  what = 'Port',
): ReplicationError {
  // Once, and after the program's own monitors.
  process.off('uncaughtExceptionMonitor', exitPlainly).on('uncaughtExceptionMonitor', exitPlainly);
  const messages: Record<string, string> = {
    EADDRINUSE: `${what} ${port} on ${host} is in use. Stop the program that has it, or choose another port.`,
    EACCES: `${what} ${port} on ${host} needs more rights than this process has. Choose a port above 1023.`,
    EADDRNOTAVAIL: `This machine has no address ${host}. Use 127.0.0.1, or 0.0.0.0 for every address.`,
  };
  const message = messages[error.code ?? ''] ?? `Could not listen on port ${port} of ${host}: ${error.message}.`;
  const failed = new ReplicationError('LISTEN_FAILED', message);
  // The stack would only show Node's own insides.
  failed.stack = `${failed.name}: ${message}`;
  return failed;
}

export function listen(http: HttpServer, port: number, host: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const fail = (error: Error): void => reject(listenFailure(error, port, host));
    http.once('error', fail);
    http.listen(port, host, () => {
      http.off('error', fail);
      resolve();
    });
  });
}

/** The address that a client on this machine would use. */
export function addressOf(http: HttpServer): { host: string; port: number } {
  const address = http.address() as AddressInfo | string | null;
  if (address === null || typeof address === 'string') return { host: 'localhost', port: 0 };
  const isAny = address.address === '0.0.0.0' || address.address === '::';
  return {
    host: isAny ? 'localhost' : address.family === 'IPv6' ? `[${address.address}]` : address.address,
    port: address.port,
  };
}
