/** A host's one UDP port, which the data channels of all its clients share. */
import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import type { Server as HttpServer } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { now } from '../browser/drive.js';
import { badArgument } from '../errors.js';
import { type Invitation, MOST_ADDRESSES } from '../link/signals.js';
import { isLoopback, plainAddress } from './addresses.js';
import { type DatagramOptions, isAnyAddress } from './datagram-options.js';
import { DEFAULT_PORT, listenFailure } from './listen.js';
import { type Library, NodePeer, type PeerEvents } from './peer.js';
import type { ServeOptions } from './serve-options.js';

const [CLOSE_WAIT_MS, CLOSE_CHECK_MS] = [3000, 10];

/** The library says only that it failed, and cannot pick a port. @returns The address and port that were free. */
async function tryPort(port: number, host: string): Promise<AddressInfo> {
  const { address, family } = await lookup(host);
  const socket = createSocket(family === 6 ? 'udp6' : 'udp4');
  try {
    await once(socket.bind({ port, address, exclusive: true }), 'listening');
    return socket.address();
  } finally {
    await once(socket.close(), 'close');
  }
}

function machineAddresses(withIPv6: boolean): string[] {
  const all = Object.values(networkInterfaces()).flatMap((entries) => entries ?? []);
  const usable = all.filter(
    ({ internal, family, scopeid }) => !internal && !scopeid && (withIPv6 || family === 'IPv4'),
  );
  return usable.map(({ address }) => address);
}

export class DatagramPort {
  /** How many peers there are, open or not. */
  peers = 0;
  /** A peer that never connects keeps the port bound. The library's own listener may never let go of it again. */
  private readonly anchor: NodePeer;
  private readonly machine: readonly string[];

  private constructor(
    private readonly library: Library,
    private readonly options: DatagramOptions,
    private readonly address: string,
    readonly port: number,
  ) {
    this.machine = isAnyAddress(address) && !options.publicAddress ? machineAddresses(isIPv6(address)) : [];
    this.anchor = this.openPeer({ receive: () => {} });
  }

  /** Call when `http` listens, if `serve` is to make it. */
  static async open(library: Library, serving: ServeOptions, http: HttpServer): Promise<DatagramPort> {
    const options = typeof serving.datagrams === 'object' ? serving.datagrams : {};
    const bound = http.address();
    const stream = typeof bound === 'object' ? bound : null;
    if (stream && !isLoopback(stream.address) && serving.host === undefined && options.host === undefined) {
      const cause = `serve: your server listens on ${stream.address}, but datagrams would bind to 127.0.0.1`;
      throw badArgument(`${cause}. Say which you want, as in datagrams: { host: '${stream.address}' }.`);
    }
    const host = options.host ?? stream?.address ?? '127.0.0.1';
    const port = options.port ?? stream?.port ?? DEFAULT_PORT;
    let made: DatagramPort | undefined;
    try {
      const free = await tryPort(port, host).catch((error: unknown) => {
        // Any port was asked for, and the WebSocket's number is only the first choice.
        if (options.port === undefined && serving.port === 0) return tryPort(0, host);
        throw error;
      });
      made = new DatagramPort(library, options, free.address, free.port);
      await made.anchor.offer();
      return made;
    } catch (error) {
      made?.anchor.close();
      throw listenFailure(error as Error, port, host, 'UDP port');
    }
  }

  /** @param localAddress Where this client's WebSocket came in. */
  invitationAt(localAddress = '127.0.0.1'): Invitation {
    const { publicAddress, publicPort = this.port } = this.options;
    return { port: publicPort, addresses: publicAddress ? [publicAddress].flat() : this.addressesAt(localAddress) };
  }

  private addressesAt(localAddress: string): string[] {
    if (!isAnyAddress(this.address)) return [this.address];
    const local = plainAddress(localAddress);
    const fits = !local.includes('%') && (isIPv6(this.address) || !isIPv6(local));
    if (fits && !isLoopback(local)) return [local];
    // It may have come through a proxy on this machine, from anywhere.
    return [...this.machine.slice(0, MOST_ADDRESSES - 1), '127.0.0.1'];
  }

  openPeer(events: PeerEvents): NodePeer {
    return new NodePeer(this.library, events, this.address, this.port);
  }

  /** Call once every socket is closed. The library lets go of their peers on its own threads, and says nothing. */
  async close(): Promise<void> {
    this.anchor.close();
    const endMs = now() + CLOSE_WAIT_MS;
    while (now() < endMs && !(await tryPort(this.port, this.address).catch(() => false))) await sleep(CLOSE_CHECK_MS);
  }
}
