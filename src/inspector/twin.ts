/**
 * A silent second client that reads the very frames that one connection is sent. It shows what the server cannot know
 * of itself: what each bit was for, and which calls have to wait. It runs none of the game's hooks or simulations.
 */
import { Client } from '../client/client.js';
import { messageOf } from '../errors.js';
import { HEAD_BYTES, headed } from '../link/pieces.js';
import { allowsKey, keyOf } from '../recording/taps.js';
import type { Stop } from '../schema/handles.js';
import type { ConnectionImpl } from '../server/connection.js';
import type { Server } from '../server/server.js';
import { LOOSE } from '../wire/packets.js';
import { intercept } from './intercept.js';
import { ENGINE, Meter } from './meter.js';
import { Tally } from './tally.js';

const MOST_EXPIRED = 50;

export class Twin {
  readonly client: Client;
  readonly tally: Tally;
  /** It waits for a tick in which it can start from a key frame, of which the real client notices nothing. */
  state: 'waiting' | 'watching' = 'waiting';
  failure: string | undefined = undefined;
  /** Why recent calls ran without something that they waited for. */
  readonly expired: { tick: number; message: string }[] = [];
  private readonly meter: Meter;
  private readonly packets: Uint8Array[] = [];
  private readonly stops: Stop[];
  private key: Uint8Array | undefined = undefined;
  private bytesSent = 0;

  constructor(
    server: Server,
    private readonly connection: ConnectionImpl,
  ) {
    const { core, sessions, replicator } = server.workings;
    const { link } = connection;
    const limits = { ...sessions['limits'], inboxBytes: Number.MAX_SAFE_INTEGER };
    // With `host` it does not greet, and with `resume` it needs no values to join with.
    const options = { host: {}, resume: '', limits };
    const client = (this.client = new Client(core.protocol as never, { send() {}, close() {} }, options));
    client.world.core.runsHooks = false;
    for (const def of core.protocol.calls.items) if (def.to !== 'server') client.handle(def as never, () => {});
    client.onError(({ code, message }) => {
      if (code === 'WAIT_EXPIRED' && this.expired.push({ tick: core.tick, message }) > MOST_EXPIRED)
        this.expired.shift();
    });
    this.tally = new Tally(core.protocol.tickRate);
    this.meter = new Meter(client, core, this.tally);
    const tap = (): void => {
      if (this.state === 'waiting' && allowsKey(connection))
        this.guard(() => (this.key = keyOf(server.workings, connection)));
    };
    replicator.taps.add(tap);
    this.stops = [
      () => void replicator.taps.delete(tap),
      intercept(link, 'sendFrame', link.sendFrame, (send) => (frame, nowMs) => {
        if (frame) this.packets.push(frame);
        send(frame, nowMs);
      }),
      intercept(link, 'sendLooseCalls', link.sendLooseCalls, (send) => (calls) => {
        this.packets.push(headed(LOOSE, 0, HEAD_BYTES + calls.length));
        this.packets.at(-1)!.set(calls, HEAD_BYTES);
        send(calls);
      }),
      server.afterStep.add((nowMs) => this.guard(() => this.afterTick(nowMs))),
    ];
  }

  stop(): void {
    for (const stop of this.stops.splice(0).reverse()) stop();
  }

  /** A fault ends the twin, and never the game. */
  private guard(work: () => unknown): void {
    try {
      work();
    } catch (error) {
      this.failure = messageOf(error);
      this.stop();
    }
  }

  private afterTick(nowMs: number): void {
    const { connection, tally, key } = this;
    const packets = this.packets.splice(0);
    const { bytesSent } = connection.link.stats;
    let rest = bytesSent - this.bytesSent;
    this.bytesSent = bytesSent;
    if (connection.state === 'closed' || connection.state === 'left') return this.stop();
    if (key) {
      // It already has what this tick's packets bring.
      this.meter.start(key);
      [this.key, this.state] = [undefined, 'watching'];
    } else if (this.state === 'watching') {
      for (const packet of packets) {
        this.meter.apply(packet, nowMs);
        rest -= packet.length;
      }
      tally.add(tally.account(ENGINE, 'pings, datagram headers and repeats'), 8 * rest);
      tally.endTick();
    }
  }
}
