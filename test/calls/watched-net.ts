/** A TestNet that fails the test on any error, or closed client, that the test does not take. */
import type { Client, DroppedCall, Entity, Protocol, ReplicationError } from 'replicore';
import { type JoinOptions, TestNet, type TestNetOptions } from 'replicore/testing';
import { expect, onTestFinished } from 'vitest';

export const BAD_LINK = { latencyMs: 90, jitterMs: 40, loss: 0.15 };

export const LINKS: [string, TestNetOptions][] = [
  ['a perfect link', {}],
  ['a bad link, seed 7', { seed: 7, link: BAD_LINK }],
];

export class WatchedNet extends TestNet {
  /** From both sides. */
  readonly dropped: DroppedCall[] = [];
  private readonly errors: ReplicationError[] = [];
  private readonly clients = new Set<Client>();

  constructor(game: Protocol, options?: TestNetOptions) {
    super(game, options);
    this.server.onError((error) => this.errors.push(error));
    this.server.onDroppedCall((call) => this.dropped.push(call));
    onTestFinished(() => {
      expect(this.errors).toEqual([]);
      for (const client of this.clients) expect(client.closeReason).toBeUndefined();
    });
  }

  override join(options?: JoinOptions): Client {
    const client = super.join(options);
    client.onError((error) => this.errors.push(error));
    client.onDroppedCall((call) => this.dropped.push(call));
    this.clients.add(client);
    return client;
  }

  /** Joins, and gives both ends. */
  seat(options?: JoinOptions) {
    const client = this.join(options);
    const connection = this.connectionOf(client);
    return { client, connection, view: connection.view, world: client.world };
  }

  takeErrors(): ReplicationError[] {
    return this.errors.splice(0);
  }

  mayClose(client: Client): void {
    this.clients.delete(client);
  }
}

export function holds(client: Client, entity: Entity): boolean {
  return client.world.byId(entity.id) !== undefined;
}

/** The client's own handle to a server's entity. */
export function proxyOf<E extends Entity>(client: Client, entity: E): E {
  const proxy = client.world.byId(entity.id);
  if (!proxy) throw new Error(`The client does not hold ${entity.name}.`);
  return proxy as E;
}

/** Logs '+name' for each spawn and '-name' for each despawn. */
export function lifeLog(client: Client): string[] {
  const log: string[] = [];
  client.world.onSpawn(({ name }) => void log.push(`+${name}`));
  client.world.onDespawn(({ name }) => void log.push(`-${name}`));
  return log;
}

/** Collects what a client is sent from now on. */
export function packetsTo(net: TestNet, client: Client): Uint8Array[] {
  const packets: Uint8Array[] = [];
  net.onPacket((packet) => packet.client === client && packet.to === 'client' && packets.push(packet.bytes.slice()));
  return packets;
}

/** Whether ASCII text is in any packet, at any bit offset, with 7 or 8 bits to a character. */
export function carries(packets: readonly Uint8Array[], text: string): boolean {
  const bits = (units: Uint8Array, width: number): string =>
    Array.from(units, (unit) => [...unit.toString(2).padStart(width, '0')].reverse().join('')).join('');
  const wanted = [7, 8].map((width) => bits(new TextEncoder().encode(text), width));
  return packets.some((packet) => wanted.some((pattern) => bits(packet, 8).includes(pattern)));
}

export function withCode(code: string, message: string | RegExp = ''): Error {
  return expect.objectContaining({
    code,
    message: typeof message === 'string' ? expect.stringContaining(message) : expect.stringMatching(message),
  }) as Error;
}
