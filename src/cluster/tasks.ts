/** Work that waits for the store, written as generators. It goes on only when its server runs it, never in between. */
import { decode, encode } from '../storage/save/encoding.js';
import { type Bus, CONFLICT, type Stored, type Written } from './bus.js';

/** It yields what it waits for. */
export type Task<T = void> = Generator<() => boolean, T, void>;

const RETRY_MS = 200;

export class Tasks {
  nowMs = 0;
  private running: { readonly task: Task; isReady: () => boolean }[] = [];

  constructor(
    private readonly bus: Bus,
    private readonly prefix: string,
  ) {}

  start(task: Task): void {
    this.running.push({ task, isReady: () => true });
  }

  run(nowMs: number): void {
    this.nowMs = nowMs;
    const finished = new Set<unknown>();
    for (const one of this.running) {
      while (!finished.has(one) && one.isReady()) {
        const next = one.task.next();
        if (next.done) finished.add(one);
        else one.isReady = next.value;
      }
    }
    if (finished.size > 0) this.running = this.running.filter((one) => !finished.has(one));
  }

  *sleep(ms: number): Task {
    const endMs = this.nowMs + ms;
    yield () => this.nowMs >= endMs;
  }

  /** Asks until the store answers. */
  private *ask<T>(request: (done: (answer: T | Error) => void) => void): Task<T> {
    for (;;) {
      const answers: (T | Error)[] = [];
      request((answer) => answers.push(answer));
      yield () => answers.length > 0;
      if (!(answers[0] instanceof Error)) return answers[0];
      yield* this.sleep(RETRY_MS);
    }
  }

  getBytes(key: string): Task<Stored | undefined> {
    return this.ask((done) => this.bus.get(`${this.prefix}.${key}`, done));
  }

  *get<T>(key: string): Task<{ value: T; revision: number } | undefined> {
    const stored = yield* this.getBytes(key);
    return stored && { value: decode(stored.bytes) as T, revision: stored.revision };
  }

  /** The keys below a prefix whose values are wanted. */
  *search<T>(prefix: string, isWanted: (value: T) => boolean): Task<Map<string, T>> {
    const found = new Map<string, T>();
    let isCurrent = false;
    const hear = (key: string, stored: Stored | undefined): void => {
      const value = stored && (decode(stored.bytes) as T);
      if (value !== undefined && isWanted(value)) found.set(key.slice(this.prefix.length + 1), value);
    };
    const stop = this.bus.watch(`${this.prefix}.${prefix}`, hear, () => (isCurrent = true));
    yield () => isCurrent;
    stop();
    return found;
  }

  /** @returns False after a conflict, which may be with an earlier try of this very write. */
  *putBytes(key: string, bytes: Uint8Array, revision?: number): Task<boolean> {
    return (
      (yield* this.ask<Written>((done) => this.bus.put(`${this.prefix}.${key}`, bytes, revision, done))) !== CONFLICT
    );
  }

  put(key: string, value: unknown, revision?: number): Task<boolean> {
    return this.putBytes(key, encode(value), revision);
  }

  *remove(key: string, revision?: number): Task<boolean> {
    return (yield* this.ask<Written>((done) => this.bus.remove(`${this.prefix}.${key}`, revision, done))) !== CONFLICT;
  }
}
