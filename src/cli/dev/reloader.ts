/** Keeps the newest code that works running: one reload at a time, and the page only after the server. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { ViteDevServer } from 'vite';
import { ReplicationError } from '../../errors.js';
import { GAME_FILE } from '../../files/declaration.js';
import type { ServeOptions } from '../../node/serve-options.js';
import { within } from '../../node/time.js';
import { QTN_FILE } from '../../qtn/find.js';
import { isModule } from '../check-modules.js';
import { counted, type Terminal } from '../terminal.js';
import type { Code } from './code.js';
import type { Faults } from './faults.js';
import { Generation, type Outcome } from './generation.js';
import type { Watcher } from './vite.js';

/** Files that are saved together are reloaded together. */
const SETTLE_MS = 80;
/** Code that never finishes must not keep its fix from being loaded. */
const STEP_MS = 60_000;

export interface Project {
  readonly vite: ViteDevServer;
  readonly serveOptions: ServeOptions;
  /** Compiles the .qtn files, and throws their problems. */
  generate(): void;
  load(): Promise<Code>;
}

async function inTime<T>(work: Promise<T>, what: string): Promise<T> {
  if (await within(STEP_MS, work)) return work;
  throw new ReplicationError('TIMEOUT', `${what} took longer than ${STEP_MS / 1000} s. Check what it awaits.`);
}

export class Reloader implements Watcher {
  current: Generation | undefined = undefined;
  failure: string | undefined = undefined;
  private project: Project | undefined = undefined;
  private working: Promise<void> | undefined = undefined;
  private readonly closing = new Set<Promise<void>>();
  private isDue = false;
  private isClosed = false;
  private wantsNewWorld = false;
  private isQtnStale = true;
  private isPageStale = false;

  constructor(
    private readonly faults: Faults,
    private readonly terminal: Terminal,
  ) {}

  /** Resolves after the first attempt, whether or not the game then runs. */
  start(project: Project): Promise<void> {
    this.project = project;
    return this.ask(0);
  }

  changed(file: string, { server, page }: { server: boolean; page: boolean }): boolean {
    const isData = GAME_FILE.test(file);
    // After a failure any module may be the one that was missing.
    if (!server && !isData && !QTN_FILE.test(file) && !(this.failure && isModule(file))) return false;
    this.isQtnStale ||= /\.(qtn|extension\.ts|field\.ts)$/i.test(file);
    this.isPageStale ||= page || isData;
    void this.ask(SETTLE_MS);
    return true;
  }

  restarted(): void {
    this.isPageStale = true;
    void this.ask(SETTLE_MS);
  }

  pageFailed(error: unknown): void {
    this.terminal.err(`${this.faults.describe(error)}\nOpen pages run on with the code that they have.\n`);
  }

  startAfresh(): void {
    this.wantsNewWorld = true;
    void this.ask(0);
  }

  private ask(waitMs: number): Promise<void> {
    this.isDue = true;
    return (this.working ??= this.work(waitMs));
  }

  private async work(waitMs: number): Promise<void> {
    do {
      await sleep(waitMs);
      this.isDue = false;
      if (this.project && !this.isClosed) await this.reload(this.project).catch((error) => this.failed(error));
    } while (this.isDue);
    this.working = undefined;
  }

  private async reload(project: Project): Promise<void> {
    const old = this.current;
    this.faults.forget();
    if (this.isQtnStale) project.generate();
    this.isQtnStale = false;
    const code = await inTime(project.load(), 'Loading the modules').catch((error: unknown) => {
      if (!this.isDue) throw error;
    });
    // Vite runs a module twice if a file changes meanwhile. Neither that code nor its errors are the project's.
    if (!code || this.isDue) return code?.close();
    const keepsWorld = !this.wantsNewWorld;
    this.wantsNewWorld = false;
    const next = new Generation(code, keepsWorld ? old : undefined);
    try {
      const started = next.start(project.serveOptions, (outcome) => {
        this.current = next;
        if (old) this.retire(old, keepsWorld);
        if (old || this.failure) this.announce(old && keepsWorld ? outcome : undefined);
      });
      await inTime(started, 'Setting up the rooms');
    } catch (error) {
      this.retire(next, true);
      throw error;
    }
  }

  private retire(generation: Generation, arePlayersKept: boolean): void {
    const closed: Promise<void> = generation
      .close(arePlayersKept)
      .catch(this.faults.report)
      .then(() => void this.closing.delete(closed));
    this.closing.add(closed);
  }

  private announce(kept: Outcome | undefined): void {
    const { client } = this.project!.vite.environments;
    if (this.isPageStale || this.failure || !kept?.isSeamless) {
      client.moduleGraph.invalidateAll();
      client.hot.send({ type: 'full-reload' });
    }
    this.isPageStale = false;
    this.failure = undefined;
    const what = kept && `${counted(kept.rooms, 'room')} and ${counted(kept.players, 'player')}`;
    this.terminal.out(what ? `Reloaded, keeping ${what}.\n` : 'Started a new world.\n');
  }

  private failed(error: unknown): void {
    const isMismatch = error instanceof ReplicationError && error.code === 'SAVE_MISMATCH';
    const advice = isMismatch
      ? 'The old game is still running. Undo the change, export a migrate function beside the room, or type r and Enter for a new world.'
      : this.current
        ? 'The old game is still running. Save a fix to reload.'
        : 'The game starts once that is fixed.';
    const message = `${this.faults.describe(error)}\n${advice}`;
    this.failure = message;
    // Or the fix, whenever it came, would drop the world.
    this.wantsNewWorld &&= this.isDue;
    this.terminal.err(`${message}\n`);
    this.project!.vite.environments.client.hot.send({ type: 'error', err: { message, stack: '' } });
  }

  /** It does not wait for a reload, whose setup may never finish. */
  async close(): Promise<void> {
    this.isClosed = true;
    if (this.current) this.retire(this.current, false);
    await Promise.all(this.closing);
  }
}
