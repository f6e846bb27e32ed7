/** Puts a connection under bad conditions, from the server's side, so that it works on a client of any kind. */
import { checkNumber } from '../checks.js';
import { ReplicationError } from '../errors.js';
import type { Lane, Transport } from '../link/transport.js';
import type { ConnectionImpl } from '../server/connection.js';
import type { Sessions } from '../server/sessions.js';
import { LinkConditioner } from '../testing/conditioner.js';
import { CLEAR, type LinkConditions } from '../testing/conditions.js';
import { mayBeDatagram } from '../wire/packets.js';
import type { Inspected } from './inspected.js';
import { intercept } from './intercept.js';

const MOST_DELAY_MS = 5000;

type Carrier = (bytes?: Uint8Array) => void;

/** One transport behind a conditioner. It stays there when the conditions are cleared, or packets could overtake. */
class Detour implements Transport {
  private readonly down: Record<Lane, Carrier>;
  private readonly up: Record<Lane, Carrier>;
  private readonly channel = { send: (bytes: Uint8Array): void => this.down.datagrams(bytes) };

  constructor(
    private readonly real: Transport,
    conditioner: LinkConditioner,
    receive: (bytes: Uint8Array) => void,
  ) {
    const carry = (lane: Lane, deliver: Carrier): Carrier =>
      conditioner.carry(lane, 'client', (bytes) => {
        try {
          deliver(bytes);
        } catch {
          // It broke while the packet was on its way, and its host tells the server.
        }
      });
    this.down = {
      stream: carry('stream', (bytes) => (bytes ? real.send(bytes) : real.close())),
      datagrams: carry('datagrams', (bytes) => bytes && real.datagrams?.send(bytes)),
    };
    const arrive: Carrier = (bytes) => bytes && receive(bytes);
    this.up = {
      stream: conditioner.carry('stream', 'server', arrive),
      datagrams: conditioner.carry('datagrams', 'server', arrive),
    };
  }

  get queuedBytes(): number | undefined {
    return this.real.queuedBytes;
  }

  get full(): boolean | undefined {
    return this.real.full;
  }

  get datagrams(): Transport['datagrams'] {
    return this.real.datagrams && this.channel;
  }

  send(bytes: Uint8Array): void {
    this.down.stream(bytes);
  }

  close(): void {
    this.down.stream();
    // Later, since this delivers what is on its way, and the server is in the middle of something.
    queueMicrotask(() => this.up.stream());
  }

  /** Without bytes, the client's end has closed. */
  arrived(lane: Lane, bytes?: Uint8Array): void {
    this.up[lane](bytes);
  }
}

/** The conditioned connections of one room. A resumed connection keeps its conditions on its new transport. */
class Links {
  private readonly conditioners = new WeakMap<ConnectionImpl, LinkConditioner>();
  private readonly receive: Sessions['receive'];

  constructor(sessions: Sessions) {
    this.receive = sessions.receive.bind(sessions);
    intercept(sessions, 'receive', sessions.receive, (receive) => (port, bytes, nowMs) => {
      const detour = this.detourOf(port);
      const isDatagram = mayBeDatagram(bytes[0]) && detour?.datagrams !== undefined;
      if (detour) detour.arrived(isDatagram ? 'datagrams' : 'stream', bytes);
      else receive(port, bytes, nowMs);
    });
    intercept(sessions, 'closed', sessions.closed, (closed) => (port, reason) => {
      this.detourOf(port)?.arrived('stream');
      closed(port, reason);
    });
  }

  private detourOf(port: ConnectionImpl): Detour | undefined {
    const { port: current, link } = port.heir ?? port;
    return current === port && link.transport instanceof Detour ? link.transport : undefined;
  }

  conditionsOf(connection: ConnectionImpl): Required<LinkConditions> {
    return this.conditioners.get(connection)?.conditions ?? CLEAR;
  }

  set(connection: ConnectionImpl, conditions: LinkConditions): void {
    if (this.conditioners.has(connection)) return this.conditioners.get(connection)!.set(conditions);
    const conditioner = new LinkConditioner(conditions);
    const { link } = connection;
    const divert = (transport: Transport): Transport => {
      const detour: Detour = new Detour(transport, conditioner, (bytes) => {
        if (link.transport === detour && connection.port) this.receive(connection.port, bytes, performance.now());
      });
      return detour;
    };
    this.conditioners.set(connection, conditioner);
    link.transport = divert(link.transport);
    intercept(link, 'attach', link.attach, (attach) => (transport) => attach(divert(transport)));
  }
}

export function linkRequests(host: Inspected) {
  const all = new WeakMap<Sessions, Links>();
  return {
    /** The connections whose conditions have been set. */
    'links.list': ({ room }: { room: string }) => {
      const { sessions } = host.room(room).server.workings;
      return sessions.joined
        .map((one) => ({ connection: one.id, conditions: all.get(sessions)?.conditionsOf(one) ?? CLEAR }))
        .filter(({ conditions }) => conditions !== CLEAR);
    },

    /** As a network would: a client that can resume its session does. */
    'links.drop': ({ room, connection }: { room: string; connection: number }) =>
      host
        .room(room)
        .server.workings.sessions.resumption.lose(
          host.connection(room, connection),
          new ReplicationError('DISCONNECTION', 'The connection was dropped from the inspector.'),
        ),

    'links.set': (args: { room: string; connection: number; conditions: LinkConditions }) => {
      const { sessions } = host.room(args.room).server.workings;
      const connection = host.connection(args.room, args.connection);
      for (const key of ['latencyMs', 'jitterMs'] as const)
        checkNumber(args.conditions?.[key] ?? 0, 0, MOST_DELAY_MS, key);
      if (!all.has(sessions)) all.set(sessions, new Links(sessions));
      all.get(sessions)!.set(connection, args.conditions);
    },
  };
}
