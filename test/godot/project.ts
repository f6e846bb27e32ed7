/** A copy of godot/ with the probes of project/ laid over it. Godot's settings and caches go there too. */
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const HOMES = ['HOME', 'APPDATA', 'LOCALAPPDATA', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME', 'XDG_CACHE_HOME'];
const SEEN = /^SEEN (\w+) (.*)$/gm;

export interface Run {
  /** What each `test_` function of the probe returned, without that prefix. */
  readonly seen: Record<string, unknown>;
  /** Godot goes on after a script error, so this is where one shows. */
  readonly stderr: string;
}

export class Project {
  private readonly scratch = mkdtempSync(join(tmpdir(), 'replicore-godot-'));
  readonly folder = join(this.scratch, 'project');

  constructor() {
    for (const source of ['../../godot', 'project'])
      cpSync(fileURLToPath(new URL(source, import.meta.url)), this.folder, {
        recursive: true,
        filter: (path) => basename(path) !== '.godot',
      });
    this.write(
      'project.godot',
      this.read('project.godot').replace('plugin.cfg"', '$&, "res://addons/probe/plugin.cfg"'),
    );
  }

  read(path: string): string {
    return readFileSync(join(this.folder, path), 'utf8');
  }

  write(path: string, text: string): void {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), text);
  }

  /** This must come first, since it is the editor that lists a project's classes. */
  edit(): Promise<Run> {
    return this.run('--editor');
  }

  probe(name: string, url: string): Promise<Run> {
    return this.run('--max-fps', '60', '--script', `probes/${name}.gd`, '--', `--url=${url}`);
  }

  remove(): void {
    rmSync(this.scratch, { recursive: true, force: true });
  }

  private run(...args: string[]): Promise<Run> {
    const env = { ...process.env, ...Object.fromEntries(HOMES.map((name) => [name, this.scratch])) };
    const options = {
      env: { ...env, GODOT_SILENCE_ROOT_WARNING: '1' },
      timeout: 150_000,
      killSignal: 'SIGKILL' as const,
    };
    return new Promise((resolve, reject) => {
      const all = ['--headless', '--path', this.folder, ...args];
      execFile(process.env.GODOT ?? 'godot', all, options, (error, stdout, stderr) => {
        if (error) return reject(new Error(`${error.message}\n${stdout}`));
        const seen = Object.fromEntries([...stdout.matchAll(SEEN)].map(([, name, json]) => [name, JSON.parse(json)]));
        resolve({ seen, stderr });
      });
    });
  }
}
