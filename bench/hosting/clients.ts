/** Players that check each tick off, and three clients that misbehave and come back whenever they are closed. */
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from 'replicore';
import { connect } from 'replicore/client';
import { WebSocket } from 'ws';
import { Clock, game, Poke } from './game.js';

type Role = 'stalled' | 'flooding' | 'garbage';

const PAUSE_MS = 10;
const MOST_BUFFERED = 1024 * 1024;

interface Players {
  onDatagrams(): number;
  readonly seen: { ticks: number; missed: number; closed: number };
  readonly close: () => void;
}

export async function players(url: string, count: number): Promise<Players> {
  const seen = { ticks: 0, missed: 0, closed: 0 };
  const clients = await Promise.all(Array.from({ length: count }, () => connect(game, url)));
  for (const client of clients) {
    client.onClose(() => seen.closed++);
    client.world.onChange(Clock, 'tick', (_, tick, before) => {
      seen.ticks++;
      seen.missed += tick - before - 1;
    });
  }
  const onDatagrams = (): number => clients.filter(({ stats }) => stats.lane === 'datagrams').length;
  return { seen, onDatagrams, close: () => clients.forEach((client) => client.close()) };
}

/** Bytes that differ from packet to packet and from visit to visit, and are the same in every run. */
function garbage(seed: number): Uint8Array {
  return Uint8Array.from({ length: 1 + ((seed * 7919) % 2000) }, (_, i) => Math.imul(seed + i * i, 2654435761) >>> 24);
}

async function visit(url: string, role: Role, number: number, signal: AbortSignal): Promise<void> {
  const socket = new WebSocket(url).on('error', () => {});
  await once(socket, 'open');
  const client = new Client(game, { send: (bytes) => socket.send(bytes), close() {} }, { join: { role } });
  socket.on('message', (bytes: Buffer) => client.receive(bytes, performance.now()));
  for (; client.status === 'connecting' && socket.readyState === socket.OPEN; await sleep(PAUSE_MS))
    client.update(performance.now());
  if (role === 'stalled') socket.pause();
  const data = new Uint8Array(role === 'flooding' && number % 2 ? 20_000 : 0);
  for (let round = 0; socket.readyState === socket.OPEN && !signal.aborted; round++) {
    if (role === 'garbage') socket.send(garbage(1000 * number + round));
    // One that does not read still talks, or it would merely time out.
    const calls = { stalled: round % 10 ? 0 : 1, flooding: 1000, garbage: 0 }[role];
    for (let i = 0; i < calls && socket.bufferedAmount < MOST_BUFFERED; i++) client.send(Poke, { data });
    await sleep(PAUSE_MS);
  }
  socket.terminate();
}

export async function misbehave(url: string, signal: AbortSignal): Promise<void> {
  const roles: Role[] = ['stalled', 'flooding', 'garbage'];
  await Promise.all(
    roles.map(async (role) => {
      for (let number = 0; !signal.aborted; number++) await visit(url, role, number, signal);
    }),
  );
}
