/** A UDP relay on 127.0.0.1, which a server advertises in place of its own port. It can lose and block datagrams. */
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';

const LOOPBACK = '127.0.0.1';

export async function udpSocket(port = 0): Promise<Socket> {
  const socket = createSocket('udp4');
  await once(socket.bind(port, LOOPBACK), 'listening');
  onTestFinished(() => void socket.close());
  return socket;
}

export class Relay {
  /** The server's port. Set it before a client joins. */
  target = 0;
  drops: () => boolean = () => false;
  dropped = 0;
  /** The size of each UDP payload, dropped or not. */
  readonly sizes = { toServer: [] as number[], toClient: [] as number[] };

  private constructor(readonly port: number) {}

  static async start(): Promise<Relay> {
    const front = createSocket('udp4');
    await once(front.bind(0, LOOPBACK), 'listening');
    const relay = new Relay(front.address().port);
    // One for each client, as a NAT has.
    const backs = new Map<string, Socket>();
    front.on('message', (bytes, { port, address }) => {
      const key = `${address} ${port}`;
      if (!backs.has(key)) {
        const back = createSocket('udp4').bind(0, LOOPBACK);
        back.on('message', (reply) => relay.passes('toClient', reply) && front.send(reply, port, address));
        backs.set(key, back);
      }
      if (relay.passes('toServer', bytes)) backs.get(key)!.send(bytes, relay.target, LOOPBACK);
    });
    onTestFinished(() => [front, ...backs.values()].forEach((socket) => socket.close()));
    return relay;
  }

  private passes(way: keyof Relay['sizes'], { length }: Buffer): boolean {
    this.sizes[way].push(length);
    const isDropped = this.drops();
    if (isDropped) this.dropped++;
    return !isDropped;
  }
}
