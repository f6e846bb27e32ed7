/** Servers of one world and their clients, on a broker in memory. No real time passes, and a seed repeats a run. */
import { type ReplicationError, type Room, Server } from 'replicore';
import { expect, onTestFinished } from 'vitest';

import { Client } from '../../src/client/client.js';
import { Member } from '../../src/cluster/member.js';
import type { WorldOptions } from '../../src/cluster/options.js';
import { conditionsOf, type LinkOptions, PERFECT } from '../../src/testing/conditions.js';
import { seededRandom } from '../../src/testing/pipe.js';
import { type Ether, Seat } from '../../src/testing/seat.js';
import { Broker, Port } from './broker.js';

const STEP_MS = 1000 / 240;
const STEPS_PER_FRAME = 4;

export interface Node {
  readonly name: string;
  readonly server: Server;
  readonly member: Member;
  readonly port: Port;
  /** As by SIGSTOP. */
  isPaused: boolean;
}

export interface SimOptions extends Omit<WorldOptions, 'name'> {
  readonly seed?: number;
  readonly maxBytes?: number;
}

export class Sim {
  nodes: Node[] = [];
  readonly broker: Broker;
  readonly random: () => number;
  /** A test that expects errors takes them out. */
  readonly errors: ReplicationError[] = [];
  /** Runs after each step. */
  check: () => void = () => {};
  private readonly options: Omit<WorldOptions, 'name'>;
  private readonly seats = new Map<Client, { seat: Seat; ether: Ether; at: () => Node }>();
  private steps = 0;

  constructor(
    private readonly game: Room,
    { seed = 1, maxBytes, ...options }: SimOptions = {},
  ) {
    this.options = options;
    this.random = seededRandom(seed);
    this.broker = new Broker(this.random, maxBytes);
    onTestFinished(() =>
      expect(this.errors.map(({ stack, cause }) => `${stack} ${(cause as Error)?.stack}`)).toEqual([]),
    );
  }

  get nowMs(): number {
    return this.broker.nowMs;
  }

  node(name: string): Node {
    return this.nodes.find((node) => node.name === name)!;
  }

  add(name: string, game = this.game): Node {
    const entropy = (bytes: Uint8Array): void => bytes.forEach((_, i) => (bytes[i] = 256 * this.random()));
    const server = new Server(game, { simulated: { entropy, firstCount: 0 } });
    const port = new Port(this.broker);
    server.onError((error) => this.errors.push(error));
    server.start();
    const member = new Member(server, port, 'the world', { ...this.options, name });
    this.nodes.push({ name, server, member, port, isPaused: false });
    return this.nodes.at(-1)!;
  }

  /** Adds servers, and waits until they take players. */
  start(...names: string[]): Node[] {
    const nodes = names.map((name) => this.add(name));
    this.until(() => nodes.every(({ member }) => member.state === 'ready'));
    return nodes;
  }

  /** As by SIGKILL. */
  kill(node: Node): void {
    node.port.close();
    this.nodes = this.nodes.filter((other) => other !== node);
    for (const { seat, at } of this.seats.values())
      if (at() === node) seat.cable.sever({ client: this.nowMs, server: Infinity });
  }

  /** Adds a client, which comes back to any server that takes players. */
  join(first: Node, link: LinkOptions = {}): Client {
    let [at, isFirst] = [first, true];
    const pick = (): Server => {
      const open = this.nodes.filter(({ member, isPaused }) => member.state === 'ready' && !isPaused);
      if (!isFirst && open.length === 0) throw new Error('No server takes players.');
      if (!isFirst) at = open[Math.floor(this.random() * open.length)];
      isFirst = false;
      return at.server;
    };
    const ether: Ether = {
      get server() {
        return pick();
      },
      nowMs: this.nowMs,
      random: () => seededRandom(this.random() * 2 ** 32),
      sending: () => true,
    };
    const seat = new Seat(ether, conditionsOf(link, PERFECT));
    const { transport, accept } = seat.dial();
    const { protocol } = first.server.world.core;
    const client = new Client(protocol as never, transport, { host: { clock: () => ether.nowMs, firstCount: 0 } });
    this.seats.set((seat.client = client), { seat, ether, at: () => at });
    client.onError((error) => this.errors.push(error));
    accept();
    client.greet();
    return client;
  }

  nodeOf(client: Client): Node {
    return this.seats.get(client)!.at();
  }

  run(ms: number): void {
    for (let left = Math.round(ms / STEP_MS); left > 0; left--) this.step();
  }

  /** @returns How long it took. */
  until(isDone: () => unknown, mostMs = 20_000): number {
    const startMs = this.nowMs;
    while (!isDone()) {
      if (this.nowMs - startMs > mostMs) throw new Error(`Still not so after ${mostMs} ms: ${isDone}`);
      this.step();
    }
    return this.nowMs - startMs;
  }

  private step(): void {
    const nowMs = (this.broker.nowMs = ++this.steps * STEP_MS);
    for (const { seat, ether } of this.seats.values()) {
      while (seat.deliver(nowMs));
      ether.nowMs = nowMs;
    }
    for (const node of this.nodes) {
      if (node.isPaused) continue;
      node.port.deliver();
      while (node.member.advance(nowMs, nowMs) === 0);
      if (node.member.state !== 'left' && node.member.state !== 'expelled') continue;
      this.kill(node);
      if (node.member.state === 'expelled') this.add(node.name);
    }
    if (this.steps % STEPS_PER_FRAME === 0) for (const client of this.seats.keys()) client.update(nowMs);
    this.check();
  }
}
