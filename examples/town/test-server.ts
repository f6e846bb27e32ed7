/** Runs the town's real server in a process of its own, for tests. It uses the built package, as a game does. */
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export interface Ending {
  readonly code: number | null;
  readonly stderr: string;
}

export interface ServerProcess {
  /** The address that it printed. It rejects if the server ends first. */
  url(): Promise<string>;
  readonly ended: Promise<Ending>;
  stop(signal?: NodeJS.Signals): Promise<Ending>;
}

export function startServer(args: readonly string[], env: NodeJS.ProcessEnv = {}): ServerProcess {
  const child = spawn(process.execPath, ['--import', 'tsx', 'server/main.ts', ...args], {
    cwd: fileURLToPath(new URL('.', import.meta.url)),
    env: { ...process.env, NODE_NO_WARNINGS: '1', ...env },
  });
  let [stdout, stderr] = ['', ''];
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const printed = new Promise<string>((resolve) => {
    child.stdout.on('data', (chunk) => {
      const match = /(http:\S+) /.exec((stdout += chunk));
      if (match) resolve(match[1]);
    });
  });
  const ended = new Promise<Ending>((resolve) => child.on('close', (code) => resolve({ code, stderr })));
  return {
    url: () => Promise.race([printed, ended.then(() => Promise.reject(new Error(`The server ended: ${stderr}`)))]),
    ended,
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return ended;
    },
  };
}
