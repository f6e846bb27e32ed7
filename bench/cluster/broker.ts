/** A real nats-server on loopback, with a store of its own that goes with it. */
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const DEBIAN_PATH = '/usr/sbin/nats-server';

/** `npm test` and `npm run bench` set the variable. */
const PROGRAM = process.env.NATS_SERVER ?? (existsSync(DEBIAN_PATH) ? DEBIAN_PATH : 'nats-server');

export async function kill(child: ChildProcess | undefined): Promise<void> {
  if (child?.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  const exited = once(child, 'exit');
  child.kill('SIGKILL');
  await exited;
}

export class Broker {
  child: ChildProcess | undefined = undefined;
  /** The first start picks a free one. */
  private port = -1;
  private readonly folder = mkdtempSync(join(tmpdir(), 'replicore-nats-'));
  private readonly store = join(this.folder, 'store');

  constructor(private readonly config = 'jetstream {}') {}

  get url(): string {
    return `nats://127.0.0.1:${this.port}`;
  }

  start(): Promise<this> {
    const file = join(this.folder, 'nats.conf');
    writeFileSync(file, this.config.replace('jetstream {', `jetstream { store_dir: ${JSON.stringify(this.store)}\n`));
    const args = ['--config', file, '--addr', '127.0.0.1', '--port', `${this.port}`];
    const child = (this.child = spawn(PROGRAM, args, { stdio: ['ignore', 'ignore', 'pipe'] }));
    return new Promise((resolve, reject) => {
      let log = '';
      child.on('error', ({ message }) => reject(new Error(`${message}. Install nats-server, or set NATS_SERVER.`)));
      child.on('exit', () => reject(new Error(`nats-server ended:\n${log}`)));
      child.stderr.on('data', (text: Buffer) => {
        if (log.includes('Server is ready') || !(log += text.toString()).includes('Server is ready')) return;
        this.port = Number(/client connections on 127\.0\.0\.1:(\d+)/.exec(log)![1]);
        resolve(this);
      });
    });
  }

  kill(): Promise<void> {
    return kill(this.child);
  }

  loseStore(): void {
    rmSync(this.store, { recursive: true });
  }

  async close(): Promise<void> {
    await this.kill();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
