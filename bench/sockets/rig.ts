/** One engine's server and its clients, each in a process of its own, tried with any number of clients. */
import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { check } from '../check.js';
import type { EngineName } from './engine.js';
import { infoOf, ROOM_SEATS, seatsOf, type Setting } from './game.js';
import type { LoadApi } from './load.js';
import { type Remote, startRemote } from './remote.js';
import type { Trial } from './search.js';
import type { ServerApi } from './server.js';

const REAL_CLIENTS = 4;
/** Enough for each real client to have a room of its own. */
export const LEAST_CLIENTS = REAL_CLIENTS * ROOM_SEATS;
const MOST_DELAY_MS = 33;
/** The share of a core from which the clients' process, and not the server, may be what gave out. */
const EXHAUSTED = 0.9;
/** The two processes do not start and stop counting at the same moment. */
const SLACK_TICKS = 2;
/** How long clients get to catch up once the game stands still. */
const CHECKS = { most: 50, pauseMs: 100 };

/** One core for the server and the rest for the clients, as lists for taskset. Undefined if that cannot be done. */
export function findCores(): [string, string] | undefined {
  const { status, stdout } = spawnSync('taskset', ['--cpu-list', '--pid', `${process.pid}`], { encoding: 'utf8' });
  if (status !== 0) return undefined;
  const cores = (stdout.split(':').at(-1) ?? '').split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  });
  return cores.length > 1 ? [`${cores.pop()}`, cores.join()] : undefined;
}

export class Rig {
  /** The numbers of the real clients, who never leave. */
  private readonly real: number[];
  private readonly seats: number;
  private clients = 0;

  private constructor(
    private readonly setting: Setting,
    private readonly server: Remote<ServerApi>,
    private readonly load: Remote<LoadApi>,
  ) {
    this.seats = seatsOf(setting);
    this.real = Array.from({ length: REAL_CLIENTS }, (_, i) => (this.seats === Infinity ? i : i * this.seats));
  }

  static async start(engine: EngineName, setting: Setting, cores?: [string, string]): Promise<Rig> {
    const args = [engine, JSON.stringify(setting)];
    const server = startRemote<ServerApi>(new URL('server.ts', import.meta.url), args, cores?.[0]);
    const load = startRemote<LoadApi>(new URL('load.ts', import.meta.url), args, cores?.[1]);
    try {
      return new Rig(setting, ...(await Promise.all([server, load])));
    } catch (error) {
      await Promise.allSettled([server, load].map(async (remote) => (await remote).end()));
      throw error;
    }
  }

  async end(): Promise<void> {
    await Promise.all([this.server.end(), this.load.end()]);
  }

  /** Throws if a real client does not end up with the true state. */
  async run(clients: number, settleMs: number, measureMs: number): Promise<Trial> {
    const { server, load } = this;
    await this.seat(clients);
    await server.call('play', true);
    await sleep(settleMs);
    await Promise.all([server.call('start'), load.call('start')]);
    await sleep(measureMs);
    const [{ p99Ms, busy, ticks }, seen] = await Promise.all([server.call('stop'), load.call('stop')]);
    await server.call('play', false);
    await this.verify();
    if (seen.closed > 0) throw new Error(`The server closed ${seen.closed} of ${clients} clients`);
    const isHeld = p99Ms < MOST_DELAY_MS && seen.states >= 0.99 * ticks - SLACK_TICKS;
    const limit = seen.busy >= EXHAUSTED && seen.busy > busy ? 'generator' : 'server';
    return { clients, p99Ms, serverBusy: busy, generatorBusy: seen.busy, gaveOut: isHeld ? null : limit };
  }

  private roomOf(client: number): number {
    return Math.floor(client / this.seats);
  }

  private async seat(clients: number): Promise<void> {
    const { server, load, real } = this;
    const roomsFor = (count: number) => server.call('keepRooms', this.roomOf(count - 1) + 1);
    const { port, roomIds } = await roomsFor(Math.max(clients, this.clients));
    const seats = Array.from({ length: clients }, (_, client) => ({ port, roomId: roomIds[this.roomOf(client)] }));
    if (this.clients === 0) for (const client of real) await load.call('addReal', seats[client]);
    const light = seats.filter((_, client) => !real.includes(client));
    await load.call('keepLight', light);
    await roomsFor((this.clients = clients));
  }

  private async verify(): Promise<void> {
    const { radius } = infoOf(this.setting);
    const expected = [];
    for (const room of new Set(this.real.map((client) => this.roomOf(client)))) {
      const seats = this.real.filter((client) => this.roomOf(client) === room).map((client) => client % this.seats);
      const { entities, follows } = await this.server.call('truthOf', room, seats);
      const state = new Map(entities.map((entity) => [entity.id, entity]));
      expected.push(...follows.map((follow) => ({ state, viewer: { follow, radius } })));
    }
    for (let left = CHECKS.most; ; left--) {
      await sleep(CHECKS.pauseMs);
      const held = await this.load.call('held');
      try {
        return expected.forEach(({ state, viewer }, i) => check(state, viewer, held[i]));
      } catch (error) {
        if (left === 1) throw error;
      }
    }
  }
}
