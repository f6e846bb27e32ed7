/** Programs that run side by side until they are stopped, each by its own process id. */
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const GRACE_MS = 2000;

export class Crew {
  isStopping = false;
  #running = new Set();

  constructor() {
    process.on('exit', () => this.#running.forEach(({ child }) => child.kill('SIGKILL')));
  }

  /**
   * `ready` resolves to whether the program printed a line that matches `sign` before it ended. That line is not shown,
   * and the others are, under its name, unless `isNews` says no.
   */
  start(name, [command, ...args], { sign, isNews = () => true, cwd }) {
    const child = spawn(command, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
    child.on('error', (error) => console.error(`Could not run ${command}: ${error.message}`));
    const ended = new Promise((resolve) => child.on('close', (code, signal) => resolve(signal ?? `exit code ${code}`)));
    const ready = new Promise((resolve) => {
      void ended.then(() => resolve(false));
      const hear = (line) => {
        if (sign.test(line)) resolve(true);
        else if (isNews(line) && !this.isStopping) console.error(`${name}: ${line}`);
      };
      for (const input of [child.stdout, child.stderr]) createInterface({ input }).on('line', hear);
    });
    const member = { child, pid: child.pid, ready, ended };
    this.#running.add(member);
    void ended.then(() => this.#running.delete(member));
    return member;
  }

  /** The first to start is the last to stop, since the others depend on it. */
  async stop() {
    this.isStopping = true;
    const [first, ...others] = this.#running;
    const stop = async ({ child, ended }) => {
      child.kill('SIGINT');
      const timer = setTimeout(() => child.kill('SIGKILL'), GRACE_MS);
      await ended;
      clearTimeout(timer);
    };
    await Promise.all(others.map(stop));
    if (first) await stop(first);
  }
}
