/** The clients' process: a few real ones, and as many light ones as are asked for. */
import type { DecodedEntity } from '../adapter.js';
import { loadEngine, type Seat } from './engine.js';
import { infoOf, type Setting } from './game.js';
import type { LightSocket } from './light-socket.js';
import { offer, watchCore } from './remote.js';

const JOINS_AT_ONCE = 32;

const engine = await loadEngine(process.argv[2]);
const info = infoOf(JSON.parse(process.argv[3]) as Setting);
const real: (() => Iterable<DecodedEntity>)[] = [];
const light: LightSocket[] = [];
let states = 0;
let busy = watchCore();

const countState = () => void states++;

const api = {
  async addReal(seat: Seat) {
    real.push(await engine.joinReal(info, seat));
  },
  /** The seats that are taken must be the first of these. */
  async keepLight(seats: Seat[]) {
    await Promise.all(light.splice(seats.length).map((socket) => socket.close()));
    let next = light.length;
    async function join(): Promise<void> {
      for (let at = next++; at < seats.length; at = next++)
        light[at] = await engine.joinLight(info, seats[at], countState);
    }
    await Promise.all(Array.from({ length: JOINS_AT_ONCE }, join));
  },
  start() {
    states = 0;
    busy = watchCore();
  },
  stop: () => ({
    busy: busy(),
    states: states / light.length,
    closed: light.filter(({ isClosed }) => isClosed).length,
  }),
  held: () => real.map((entities) => [...entities()]),
};

export type LoadApi = typeof api;
offer(api);
