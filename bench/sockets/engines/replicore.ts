/** `serve` and `connect` as they come, with the game of the `replicore` adapter. */
import { Client, room } from 'replicore';
import { connect } from 'replicore/client';
import { serve } from 'replicore/node';
import { assign, type ById, leanest, protocolFor } from '../../adapters/replicore.js';
import type { SocketEngine } from '../engine.js';
import type { Game } from '../game.js';
import { LightSocket } from '../light-socket.js';

/** From docs/wire-format.md. */
const [PING, PONG, PING_NUMBERS, PING_MS] = [4, 6, 32, 1000];
const isFrame = (kind: number) => kind % 2 === 1;

export const listen: SocketEngine['listen'] = async (info) => {
  let opening: { readonly game: Game; close?: () => void };
  const kind = room(protocolFor(info), { emptyMs: Infinity }, (server) => {
    const { game } = opening;
    const byId: ById = new Array(info.capacity).fill(undefined);
    const sink = assign(server.world, leanest(info), byId);
    game.populate(sink);
    server.onTick(() => game.tick(sink));
    server.onJoin(({ view }) => {
      const { follow, radius } = game.viewer(server.connections.length - 1);
      if (radius !== Infinity) view.follow(byId[follow]!, { radius });
    });
    opening.close = () => server.stop();
  });
  const host = await serve(kind, { port: 0 });
  return {
    port: host.port,
    async open(game) {
      opening = { game };
      const { id } = await host.rooms.create(kind);
      return { id, close: opening.close! };
    },
  };
};

export const joinReal: SocketEngine['joinReal'] = async (info, { port, roomId }) => {
  const client = await connect(protocolFor(info), `ws://127.0.0.1:${port}`, { id: roomId });
  return () => {
    if (client.closeReason) throw client.closeReason;
    return leanest(info).decode(client.world);
  };
};

let greeting: Uint8Array | undefined;

export const joinLight: SocketEngine['joinLight'] = (info, { port, roomId }, onState) =>
  new Promise((resolve, reject) => {
    if (!greeting) new Client(protocolFor(info), { send: (bytes) => (greeting = bytes), close() {} });
    let pings = 0;
    let hasJoined = false;
    const socket = new LightSocket(port, `/?id=${roomId}`, {
      open: () => socket.send(greeting!),
      message(kind, number) {
        if (kind === PING) socket.send([PONG, number]);
        if (!isFrame(kind)) return;
        if (!hasJoined) resolve(socket);
        hasJoined = true;
        onState();
      },
    });
    const timer = setInterval(() => hasJoined && socket.send([PING, pings++ % PING_NUMBERS]), PING_MS);
    void socket.closed.then((reason) => (clearInterval(timer), reject(reason)));
  });
