/**
 * A Colyseus server on its `ws` transport, with the game of the `colyseus-collection` adapter, and its SDK. Its packages
 * are not installed with the project's, so the little that is used of them is typed here.
 */
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { StateView } from '@colyseus/schema';
import { type Connection, createGame, defineState, sizeBuffers, type State } from '../../adapters/colyseus.js';
import { fromWire } from '../../adapters/units.js';
import type { SocketEngine } from '../engine.js';
import type { Game } from '../game.js';
import { LightSocket } from '../light-socket.js';
import { TICK_MS } from '../tick-meter.js';

interface Player {
  view?: StateView;
}

interface Room {
  state: State;
  autoDispose: boolean;
  patchRate: number | null;
  setTimestep(callback: () => void, ms: number): void;
  broadcastPatch(): void;
  disconnect(): Promise<unknown>;
}

interface Packages {
  Room: new () => Room;
  Server: new (options: object) => {
    define(name: string, room: unknown): void;
    listen(port: number, host: string): Promise<void>;
  };
  WebSocketTransport: new (options: object) => unknown;
  matchMaker: {
    createRoom(name: string, options: object): Promise<{ roomId: string }>;
    getLocalRoomById(id: string): Room;
  };
  Client: new (url: string) => { joinById(id: string): Promise<{ state: State; connection: { isOpen: boolean } }> };
}

const packages: Packages = await import(new URL('../colyseus/index.js', import.meta.url).href);
const { Client, matchMaker, Room, Server, WebSocketTransport } = packages;

const [JOIN_ROOM, ROOM_STATE, ROOM_STATE_PATCH] = [10, 14, 15];
const SPARE_TIMER_MS = 2 ** 30;
const GOLDEN = (Math.sqrt(5) - 1) / 2;
let timers = 0;

/** Colyseus's own timer drifts, which would count as lateness. This one does not, and spreads rooms over the tick. */
function everyTick(step: () => void): () => void {
  let dueMs = (Math.ceil(performance.now() / TICK_MS) + ((timers++ * GOLDEN) % 1)) * TICK_MS;
  function run(): void {
    step();
    dueMs = Math.max(dueMs, performance.now() - 250) + TICK_MS;
    timer = setTimeout(run, Math.max(1, Math.round(dueMs - performance.now())));
  }
  let timer = setTimeout(run, dueMs - performance.now());
  return () => clearTimeout(timer);
}

export const listen: SocketEngine['listen'] = async (info) => {
  const createState = defineState('collection');
  let opening: Game;
  sizeBuffers(info);

  class BenchRoom extends Room {
    private readonly game = opening;
    private readonly connections = new Map<Player, Connection>();
    private stopTicking!: () => void;

    onCreate(): void {
      this.autoDispose = false;
      // A room without a timestep and a patch rate would run a 60 Hz timer for its clock.
      this.setTimestep(() => {}, SPARE_TIMER_MS);
      this.patchRate = null;
      this.state = createState(info);
      const { sink, interest, refresh } = createGame(this.state, 'collection', info);
      this.game.populate(sink);
      this.stopTicking = everyTick(() => {
        this.game.tick(sink);
        interest?.sort();
        this.connections.forEach(refresh);
        this.broadcastPatch();
      });
    }

    onJoin(player: Player): void {
      if (info.radius === Infinity) return;
      const view = (player.view = new StateView());
      this.connections.set(player, { viewer: this.game.viewer(this.connections.size), view, visible: [] });
    }

    onLeave(player: Player): void {
      this.connections.delete(player);
    }

    onDispose(): void {
      this.stopTicking();
    }
  }

  const http = createServer();
  const transport = new WebSocketTransport({ server: http });
  const server = new Server({ transport, greet: false, gracefullyShutdown: false });
  server.define('bench', BenchRoom);
  await server.listen(0, '127.0.0.1');
  return {
    port: (http.address() as AddressInfo).port,
    async open(game) {
      opening = game;
      const { roomId } = await matchMaker.createRoom('bench', {});
      return { id: roomId, close: () => matchMaker.getLocalRoomById(roomId).disconnect() };
    },
  };
};

export const joinReal: SocketEngine['joinReal'] = async (_, { port, roomId }) => {
  const room = await new Client(`ws://127.0.0.1:${port}`).joinById(roomId);
  return () => {
    if (!room.connection.isOpen) throw new Error('The server closed a real client');
    return Array.from(room.state.entities?.values() ?? [], fromWire);
  };
};

export const joinLight: SocketEngine['joinLight'] = async (_, { port, roomId }, onState) => {
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{}' };
  const response = await fetch(`http://127.0.0.1:${port}/matchmake/joinById/${roomId}`, request);
  if (!response.ok) throw new Error(`The server refused a seat: ${await response.text()}`);
  const { processId, sessionId } = (await response.json()) as Record<string, string>;
  return new Promise((resolve, reject) => {
    const socket = new LightSocket(port, `/${processId}/${roomId}?sessionId=${sessionId}`, {
      open() {},
      message(kind) {
        if (kind === ROOM_STATE_PATCH) onState();
        else if (kind === JOIN_ROOM) socket.send([JOIN_ROOM]);
        else if (kind === ROOM_STATE) resolve(socket);
      },
    });
    void socket.closed.then(reject);
  });
};
