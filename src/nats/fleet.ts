/** One host's connection to its cluster. */
import { randomBytes } from 'node:crypto';
import { type Bus, tokenOf } from '../cluster/bus.js';
import { Member } from '../cluster/member.js';
import { badArgument, messageOf, ReplicationError } from '../errors.js';
import type { Entry } from '../node/directory.js';
import type { Fleet, Home, Membership } from '../node/fleet.js';
import type { Stop } from '../schema/handles.js';
import type { SeatOptions } from '../server/rooms.js';
import type { Server } from '../server/server.js';
import { NatsBus } from './bus.js';
import { Clerk } from './clerk.js';
import { dial } from './dial.js';
import { Herald } from './herald.js';
import { Mirror } from './mirror.js';
import { get, put, WORLD_IDS } from './notices.js';
import type { AllSettings } from './options.js';

const ID_BYTES = 12;

const newId = (): string => randomBytes(ID_BYTES).toString('base64url');

/** The same bus, whose subscriptions and watches can be ended together. */
function lend(bus: Bus): Bus & { close: Stop } {
  const stops = new Set<Stop>();
  const kept = (stop: Stop): Stop => (stops.add(stop), () => void (stops.delete(stop) && stop()));
  return {
    maxBytes: bus.maxBytes,
    publish: (subject, bytes) => bus.publish(subject, bytes),
    subscribe: (...args) => kept(bus.subscribe(...args)),
    get: (...args) => bus.get(...args),
    put: (...args) => bus.put(...args),
    remove: (...args) => bus.remove(...args),
    watch: (...args) => kept(bus.watch(...args)),
    close: () => stops.forEach((stop) => stops.delete(stop) && stop()),
  };
}

export class NatsFleet implements Fleet {
  readonly id = newId();
  readonly name: string;
  private readonly mirror: Mirror;
  private readonly herald: Herald;
  private readonly clerk: Clerk;

  private constructor(
    private readonly bus: NatsBus,
    private readonly settings: AllSettings,
    home: Home,
    address: string | undefined,
  ) {
    const { name, leaseMs } = settings.world;
    this.name = name;
    this.mirror = new Mirror(bus, this.id, leaseMs);
    this.herald = new Herald(bus, this.id, home, address, leaseMs, this.mirror);
    this.clerk = new Clerk(bus, this.id, home);
  }

  static async open(settings: AllSettings, home: Home): Promise<Fleet> {
    const address = settings.address ?? home.url;
    if (address === undefined && home.hasPassingRooms) {
      const cause =
        'Clients are sent on to the server that has their room, and serve cannot know how they reach this one';
      throw badArgument(`${cause}. Give cluster an address, such as 'wss://eu1.example.com/play'.`);
    }
    const bus = new NatsBus(await dial(settings.broker), home.report);
    const fleet = new NatsFleet(bus, settings, home, address);
    try {
      await fleet.mirror.current();
    } catch (error) {
      await fleet.close();
      throw error;
    }
    return fleet;
  }

  /** It is not made from the name, since a private room is as secret as its id. */
  async idOfWorld(kind: string): Promise<string> {
    const key = `${WORLD_IDS}.${tokenOf(kind)}`;
    await put(this.bus, key, newId(), 0);
    const id = await get<string>(this.bus, key);
    if (typeof id === 'string') return id;
    throw new ReplicationError('SERVICE_FAILURE', `The broker gave no id for ${kind}: ${messageOf(id)}`, { cause: id });
  }

  join(server: Server, kind: string): Membership {
    const { world } = this.settings;
    const bus = lend(this.bus);
    // A store that was lost has lost this too, and servers that start later must get the same.
    void put(bus, `${WORLD_IDS}.${tokenOf(kind)}`, server.id, 0);
    try {
      const member = new Member(server, bus, kind, world);
      return { member, leaseMs: world.leaseMs, isConnected: () => this.bus.isConnected, close: bus.close };
    } catch (error) {
      bus.close();
      throw error;
    }
  }

  addressOfHost(id: string): string | undefined {
    return this.mirror.hostOf(id)?.address;
  }

  async addressOfRoom(id: string): Promise<string | undefined> {
    return this.addressOfHost((await this.mirror.locate(id)) ?? '');
  }

  addressToMatch(kind: string, key: string, mayCreate: boolean): string | undefined {
    const host = this.mirror.match(key) ?? (mayCreate ? this.mirror.founder(key, kind) : undefined);
    return host === undefined ? undefined : this.addressOfHost(host);
  }

  merged(own: Iterable<Entry>): Iterable<Entry> {
    return [...own, ...this.mirror.entries()].sort((a, b) => a.bornMs - b.bornMs);
  }

  async reserve(id: string, options: SeatOptions): Promise<string | undefined> {
    const host = await this.mirror.locate(id);
    return host !== undefined && this.mirror.hostOf(host) ? this.clerk.reserve(host, id, options) : undefined;
  }

  announce(entry: Entry): Promise<void> {
    return this.herald.announce(entry);
  }

  renew(): Promise<void> {
    return this.herald.renew();
  }

  async close(): Promise<void> {
    this.clerk.close();
    this.mirror.close();
    await this.herald.close();
    await this.bus.close();
  }
}
