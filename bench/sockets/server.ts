/** The server's process. */
import { percentile } from '../stats.js';
import { type BenchHost, loadEngine } from './engine.js';
import { Game, infoOf, type Setting, workloadOf } from './game.js';
import { offer, watchCore } from './remote.js';
import { TickMeter } from './tick-meter.js';

const setting = JSON.parse(process.argv[3]) as Setting;
const host = await (await loadEngine(process.argv[2])).listen(infoOf(setting));
const workload = workloadOf(setting);
const meter = new TickMeter();
const rooms: (Awaited<ReturnType<BenchHost['open']>> & { game: Game })[] = [];
let busy = watchCore();

const api = {
  async keepRooms(count: number) {
    while (rooms.length > count) await rooms.pop()!.close();
    while (rooms.length < count) {
      const game = new Game(workload, meter);
      rooms.push({ ...(await host.open(game)), game });
    }
    return { port: host.port, roomIds: rooms.map(({ id }) => id) };
  },
  play(isPlaying: boolean) {
    for (const { game } of rooms) game.isPlaying = isPlaying;
  },
  start() {
    meter.start(rooms.map(({ game }) => game));
    busy = watchCore();
  },
  stop() {
    const share = busy();
    const delays = meter.stop();
    return { busy: share, p99Ms: percentile(delays, 0.99), ticks: delays.length / rooms.length };
  },
  truthOf(room: number, seats: number[]) {
    const { game } = rooms[room];
    return { entities: game.entities(), follows: seats.map((seat) => game.viewer(seat).follow) };
  },
};

export type ServerApi = typeof api;
offer(api);
