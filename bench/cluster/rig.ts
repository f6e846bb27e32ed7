/** Real servers on a real broker, and the books that say which of them stepped each runner in each tick. */
import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import type { Client } from 'replicore';
import { connect } from 'replicore/client';
import { Broker, kill } from './broker.js';
import { type Census, game, type Plan, type Span } from './game.js';
import type { Orders } from './server.js';

interface News {
  readonly serial?: number;
  readonly answer?: unknown;
  readonly spans?: Span[];
  readonly error?: { readonly code: string; readonly message: string };
}

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export async function until(what: string, isSo: () => unknown, mostMs = 45_000): Promise<void> {
  for (const endMs = performance.now() + mostMs; !(await isSo()); await sleep(20))
    if (performance.now() > endMs) throw new Error(`Waited ${mostMs} ms in vain until ${what}.`);
}

export class Node {
  url = '';
  readonly child: ChildProcess;
  readonly exited: Promise<unknown>;
  readonly errors: NonNullable<News['error']>[] = [];
  private readonly answers: ((answer: never) => void)[] = [];

  constructor(
    readonly name: string,
    broker: string | undefined,
    plan: Plan,
    stepped: (node: Node, spans: Span[]) => void,
  ) {
    const env = { ...process.env, TSX_TSCONFIG_PATH: here('../tsconfig.json') };
    const options = { execArgv: ['--import', 'tsx'], cwd: here('.'), env };
    this.child = fork(here('server.ts'), [JSON.stringify({ name, broker, plan })], options);
    this.exited = once(this.child, 'exit');
    this.child.on('message', ({ serial, answer, spans, error }: News) => {
      if (spans) stepped(this, spans);
      else if (error) this.errors.push(error);
      else this.answers[serial!](answer as never);
    });
  }

  answer<T>(): Promise<T> {
    const ended = this.exited.then(() => Promise.reject(new Error(`The server ${this.name} ended.`)));
    return Promise.race([new Promise<T>((resolve) => this.answers.push(resolve)), ended]);
  }

  ask<K extends keyof Orders>(order: K, argument?: Parameters<Orders[K]>[0]): Promise<Awaited<ReturnType<Orders[K]>>> {
    this.child.send({ serial: this.answers.length, order, argument }, () => {});
    return this.answer();
  }

  async health(): Promise<string> {
    const response = await fetch(`${this.url.replace('ws:', 'http:')}/health`);
    return ((await response.json()) as { status: string }).status;
  }
}

export interface Audit {
  readonly runners: number;
  /** Runners that no server has, and that several have. */
  readonly lost: number;
  readonly doubled: number;
  /** Times that two servers stepped one runner in the same tick. */
  readonly overlaps: number;
  /** Runners whose counters differ from the steps that the servers reported, and the most that one lacks. */
  readonly inexact: number;
  readonly mostMissing: number;
  /** Times that a runner's next step was on another server. */
  readonly crossings: number;
}

export class Rig {
  readonly broker = new Broker();
  readonly nodes: Node[] = [];
  private readonly clients: Client[] = [];
  private readonly books = new Map<number, { node: Node; first: number; last: number }[]>();

  constructor(readonly plan: Plan) {}

  /** Without names, one server that is in no cluster. */
  async start(...names: string[]): Promise<Node[]> {
    if (names.length > 0 && !this.broker.child) await this.broker.start();
    const broker = names.length > 0 ? this.broker.url : undefined;
    const nodes = (broker ? names : ['alone']).map((name) => new Node(name, broker, this.plan, this.stepped));
    this.nodes.push(...nodes);
    await Promise.all(nodes.map(async (node) => (node.url = await node.answer())));
    return nodes;
  }

  private readonly stepped = (node: Node, spans: Span[]): void => {
    for (const [id, first, last] of spans) {
      const book = this.books.get(id) ?? [];
      const before = book.at(-1);
      if (before?.node === node && before.last === first - 1) before.last = last;
      else this.books.set(id, (book.push({ node, first, last }), book));
    }
  };

  async join(nodes: readonly Node[], x: number, y: number): Promise<Client> {
    const urls = nodes.map(({ url }) => url);
    return this.clients[this.clients.push(await connect(game, urls, { join: { x, y } })) - 1];
  }

  async handovers(nodes: readonly Node[]): Promise<number> {
    const usages = await Promise.all(nodes.map((node) => node.ask('usage')));
    return usages.reduce((sum, { stats }) => sum + stats!.handovers, 0);
  }

  /** Waits until these servers have handed over this many more. */
  async cross(nodes: readonly Node[], count: number, mostMs?: number): Promise<void> {
    const goal = (await this.handovers(nodes)) + count;
    await until(`${count} runners have crossed`, async () => (await this.handovers(nodes)) >= goal, mostMs);
  }

  /** Whether these servers have stepped every runner since a tick. */
  hasSteppedAll(nodes: readonly Node[], sinceTick: number): boolean {
    const isStepped = [...this.books.values()].map((book) =>
      book.some(({ node, last }) => last > sinceTick && nodes.includes(node)),
    );
    return isStepped.length >= this.plan.runners && isStepped.every(Boolean);
  }

  /** Halts the runners on these servers, waits for those that are between two, and holds them against the books. */
  async audit(nodes: readonly Node[]): Promise<Audit> {
    await Promise.all(nodes.map((node) => node.ask('set', { halt: true })));
    let found: Census['runners'] = [];
    const distinct = (): number => new Set(found.map(([id]) => id)).size;
    const isWhole = async (): Promise<boolean> => {
      found = (await Promise.all(nodes.map((node) => node.ask('census')))).flatMap(({ runners }) => runners);
      return found.length === this.plan.runners && distinct() === found.length;
    };
    // If it never is, the figures say how.
    await until('the world is whole', isWhole, 15_000).catch(() => {});
    let [overlaps, crossings] = [0, 0];
    for (const book of this.books.values()) {
      book.sort((a, b) => a.first - b.first);
      overlaps += book.filter(({ first }, i) => i > 0 && first <= book[i - 1].last).length;
      crossings += book.filter(({ node }, i) => i > 0 && node !== book[i - 1].node).length;
    }
    const missing = found.map(([id, ...counters]) => {
      const steps = (this.books.get(id) ?? []).reduce((sum, { first, last }) => sum + last - first + 1, 0);
      return counters.map((counter) => steps - counter);
    });
    return {
      runners: this.books.size,
      lost: [...this.books.keys()].filter((id) => !found.some(([other]) => other === id)).length,
      doubled: found.length - distinct(),
      overlaps,
      inexact: missing.filter((counts) => counts.some((count) => count !== 0)).length,
      mostMissing: Math.max(0, ...missing.flat()),
      crossings,
    };
  }

  async close(): Promise<void> {
    for (const client of this.clients) client.close();
    await Promise.all(this.nodes.map(({ child }) => kill(child)));
    await this.broker.close();
  }
}
