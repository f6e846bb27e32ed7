/** Records what each end of a short match is given, so that it can be given the same again, damaged. */
import { type Client, type Endpoint, protocol, type Transport } from 'replicore';
import { Random } from '../properties/random.js';
import { Host } from './host.js';
import { Player } from './player.js';

export type Event =
  | { readonly type: 'packet'; readonly port: number; readonly nowMs: number; readonly bytes: Uint8Array }
  | { readonly type: 'open' | 'close' | 'step' | 'act'; readonly port: number; readonly nowMs: number };

export interface Recording {
  readonly server: Event[];
  readonly clients: { readonly events: Event[]; readonly seed: number }[];
}

const TICKS = 36;
const PLAYERS = 6;

function tap(end: Pick<Endpoint, 'receive' | 'closed'>, events: Event[], port: number): typeof end {
  const [receive, closed] = [end.receive.bind(end), end.closed.bind(end)];
  return {
    receive: (bytes, nowMs) => (events.push({ type: 'packet', port, nowMs, bytes }), receive(bytes, nowMs)),
    closed: () => (events.push({ type: 'close', port, nowMs: 0 }), closed()),
  };
}

/** A transport that leads nowhere. */
export function nowhere(): Transport {
  return { send() {}, close() {}, datagrams: { send() {} }, redial: nowhere };
}

export function record(seed: number): Recording {
  const random = new Random(~seed);
  const { net } = new Host(seed);
  const { server } = net;
  const recording: Recording = { server: [], clients: [] };
  const accept = server.acceptConnection.bind(server);
  let ports = 0;
  server.acceptConnection = (transport) => {
    const { endpoint, connection } = accept(transport);
    recording.server.push({ type: 'open', port: ports, nowMs: 0 });
    return { endpoint: tap(endpoint, recording.server, ports++), connection };
  };
  server.onTick(() => recording.server.push({ type: 'step', port: 0, nowMs: net.nowMs }));

  function watch(client: Client) {
    const [events, update] = [[] as Event[], client.update.bind(client)];
    Object.assign(client, tap(client, events, 0));
    client.update = (nowMs) => (events.push({ type: 'step', port: 0, nowMs: nowMs! }), update(nowMs));
    const entry = { events, seed: seed * 8 + recording.clients.length };
    recording.clients.push(entry);
    return { client, ...entry };
  }
  const seats = Array.from({ length: PLAYERS }, (_, i) => {
    const link = { datagrams: i % 2 === 0, latencyMs: random.pick([0, 40]), loss: i === 4 ? 0.1 : 0 };
    const seat = watch(net.join({ link, token: 'key', join: { name: `p${i}` } }));
    return { ...seat, player: new Player(seat.client, seat.seed) };
  });
  watch(net.join({ protocol: protocol({ name: 'other', prefabs: [] }) }));

  // Each of these brings out kinds of packet that a quiet match has none of.
  const [blocked, dropped, hidden, kicked, leaver] = seats.map(({ client }) => client);
  const script = new Map<number, () => void>([
    [5, () => net.setHidden(hidden, true)],
    [8, () => net.drop(dropped)],
    [12, () => net.setLink(blocked, { blocked: 'datagrams' })],
    [20, () => net.setHidden(hidden, false)],
    [28, () => net.connectionOf(kicked).kick('Enough.')],
    [30, () => leaver.close()],
  ]);
  for (let tick = 0; tick < TICKS; tick++) {
    script.get(tick)?.();
    for (const { player, events } of seats) {
      events.push({ type: 'act', port: 0, nowMs: 0 });
      player.act();
    }
    net.step();
  }
  return recording;
}
