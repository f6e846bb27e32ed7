/**
 * A silent second client that reads the very frames that one connection is sent. It shows what the server cannot know
 * of itself: what each bit was for, and which calls have to wait. It runs none of the game's hooks or simulations.
 */
import { Client } from '../client/client.js';
import { messageOf } from '../errors.js';
import { HEAD_BYTES, headed } from '../link/pieces.js';
import type { Stop } from '../schema/handles.js';
import type { ConnectionImpl } from '../server/connection.js';
import type { Server } from '../server/server.js';
import { LOOSE, OPENING } from '../wire/packets.js';
import { intercept } from './intercept.js';
import { ENGINE, Meter } from './meter.js';
import { Tally } from './tally.js';

const MOST_EXPIRED = 50;

export class Twin {
  readonly client: Client;
  readonly tally: Tally;
  /** It waits until the connection can be given a catch-up, which it needs to start from, and then for that. */
  state: 'waiting' | 'loading' | 'watching' = 'waiting';
  failure: string | undefined = undefined;
  /** Why recent calls ran without something that they waited for. */
  readonly expired: { tick: number; message: string }[] = [];
  private readonly meter: Meter;
  private readonly packets: Uint8Array[] = [];
  private readonly stops: Stop[];
  private bytesSent = 0;

  constructor(
    private readonly server: Server,
    private readonly connection: ConnectionImpl,
  ) {
    const { core, sessions } = server.workings;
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
    this.stops = [
      intercept(link, 'sendFrame', link.sendFrame, (send) => (frame, nowMs) => {
        if (frame) this.packets.push(frame);
        send(frame, nowMs);
      }),
      intercept(link, 'sendLooseCalls', link.sendLooseCalls, (send) => (calls) => {
        this.packets.push(headed(LOOSE, 0, HEAD_BYTES + calls.length));
        this.packets.at(-1)!.set(calls, HEAD_BYTES);
        send(calls);
      }),
      server.afterStep.add((nowMs) => this.afterTick(nowMs)),
    ];
  }

  stop(): void {
    for (const stop of this.stops.splice(0).reverse()) stop();
  }

  private afterTick(nowMs: number): void {
    const { connection } = this;
    const packets = this.packets.splice(0);
    try {
      if (connection.state === 'closed' || connection.state === 'left') this.stop();
      else if (this.state !== 'waiting') this.read(packets, nowMs);
      else if (connection.frames > 0 && !connection.isBehind && !connection.view.load) {
        this.server.workings.sessions['flow'].hold(connection);
        this.state = 'loading';
      }
    } catch (error) {
      this.failure = messageOf(error);
      this.stop();
    }
  }

  private read(packets: readonly Uint8Array[], nowMs: number): void {
    const { tally, client } = this;
    const { bytesSent } = this.connection.link.stats;
    let rest = bytesSent - this.bytesSent;
    this.bytesSent = bytesSent;
    for (const packet of packets) {
      if (client.identity !== 0 || (packet[0] !== LOOSE && packet[0] & OPENING)) this.meter.apply(packet, nowMs);
      rest -= packet.length;
    }
    if (this.state === 'watching') {
      tally.add(tally.account(ENGINE, 'pings, datagram headers and repeats'), 8 * rest);
      return tally.endTick();
    }
    // The catch-up was the inspector's doing, and says nothing about the game.
    tally.discard();
    if (client.identity !== 0 && !this.connection.view.load) this.state = 'watching';
  }
}
