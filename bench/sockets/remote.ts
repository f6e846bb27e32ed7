/** Calls the functions of a child process, one at a time. */
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { NODE_ARGS, NODE_ENV } from '../apart.js';

type Api = Record<string, (...args: never[]) => unknown>;
type Reply = { readonly result: unknown } | { readonly error: string };

export interface Remote<A extends Api> {
  call<Name extends keyof A>(name: Name, ...args: Parameters<A[Name]>): Promise<Awaited<ReturnType<A[Name]>>>;
  /** Resolves when the process is gone. A call that is under way rejects. */
  end(): Promise<void>;
}

/** @param cores For taskset; undefined to run anywhere. */
export async function startRemote<A extends Api>(script: URL, args: string[], cores?: string): Promise<Remote<A>> {
  const node = [process.execPath, ...NODE_ARGS, fileURLToPath(script), ...args];
  const [command, ...rest] = cores === undefined ? node : ['taskset', '--cpu-list', cores, ...node];
  const child = spawn(command, rest, { stdio: ['ignore', 'ignore', 'inherit', 'ipc'], env: NODE_ENV });
  const exited = new Promise<void>((resolve) => child.once('close', () => resolve()));
  async function answer(): Promise<never> {
    const reply = await Promise.race([new Promise<Reply>((resolve) => child.once('message', resolve)), exited]);
    if (!reply) throw new Error(`${script.pathname.split('/').at(-1)} has ended`);
    if ('error' in reply) throw new Error(reply.error);
    return reply.result as never;
  }
  await answer();
  return {
    call(name, ...values) {
      child.send([name, values], () => {});
      return answer();
    },
    end() {
      child.kill('SIGKILL');
      return exited;
    },
  };
}

/** The child's side. It ends with its parent. */
export function offer(api: Api): void {
  const reply = (message: Reply) => process.send!(message);
  process.once('disconnect', () => process.exit());
  process.on('message', async ([name, args]: [string, never[]]) => {
    try {
      reply({ result: await api[name](...args) });
    } catch (error) {
      reply({ error: (error as Error).message });
    }
  });
  reply({ result: 'ready' });
}

/** @returns A way to read the share of a core that this process has used since. */
export function watchCore(): () => number {
  const [startMs, before] = [performance.now(), process.cpuUsage()];
  return () => {
    const { user, system } = process.cpuUsage(before);
    return (user + system) / 1000 / (performance.now() - startMs);
  };
}
