/** The arena's server: it plays at random, and keeps a ledger of the calls of each connection. */
import { type Connection, type Entity, type Limits, room, type Server, Transform2D } from 'replicore';
import { TestNet } from 'replicore/testing';
import { Random } from '../properties/random.js';
import { arena, Blip, Cargo, Parcel, Pilot, reef, Rock, Ship, SIGHT, someGoods } from './arena.js';
import { Ledger } from './ledger.js';

const RECONNECT_MS = 600_000;

export class Host {
  readonly net: TestNet<unknown, { name: string }>;
  readonly errors: unknown[] = [];
  readonly guests = new Map<number, { ship: Entity<typeof Pilot>; ledger: Ledger }>();
  isPlaying = true;
  private readonly random: Random;
  private readonly rocks: { rock: Entity<typeof Transform2D>; speed: number }[] = [];

  constructor(seed: number, limits: Partial<Limits> = {}) {
    this.random = new Random(seed);
    const game = room(arena, { reconnectMs: RECONNECT_MS }, () => {});
    // Two runs in three spread even the smallest snapshots over ticks, and give some clients a budget.
    const isSqueezed = seed % 3 !== 0;
    if (isSqueezed) limits = { ...limits, ...this.random.pick([{ snapshotEntities: 2 }, { snapshotBytes: 40 }]) };
    this.net = new TestNet(game, { seed, nearWrap: seed % 2 === 0, limits });
    const { server } = this.net;
    const ledgerOf = (from: Connection | null) => this.guests.get(from!.id)!.ledger;
    server.onError((error) => this.errors.push(error));
    server.world.load(reef);
    this.random.several(3, 16, () => this.addRock());
    server.onJoin((owner) => {
      const ship = server.world.spawn(Ship, { owner, with: { Pilot: { secret: owner.id } } });
      if (isSqueezed) owner.bytesPerSecond = this.random.pick([300, 1000, Infinity]);
      owner.view.follow(ship, { radius: SIGHT });
      this.guests.set(owner.id, { ship, ledger: new Ledger() });
    });
    server.handle(Pilot.rpcs.up, (_, { serial }, from) => (ledgerOf(from).heard.push(serial), serial));
    server.handle(Parcel, ({ serial }, from) => ledgerOf(from).heard.push(serial));
    server.handle(Blip, ({ serial }, from) => ledgerOf(from).blips.push(serial));
    server.onTick(() => this.isPlaying && this.play(server));
  }

  private addRock(): void {
    const { random } = this;
    const position = { x: random.between(-60, 60), y: random.between(-30, 30) };
    const rock = this.net.server.world.spawn(Rock, { with: { Transform2D: { position } } });
    this.rocks.push({ rock, speed: random.pick([0, 0.5, 3]) });
  }

  private play(server: Server): void {
    const { random, rocks } = this;
    for (const { rock, speed } of rocks) {
      const { position } = rock.get(Transform2D);
      position.x = position.x > 60 ? -60 : position.x + speed * random.next();
    }
    if (random.chance(0.05)) {
      rocks.shift()!.rock.despawn();
      this.addRock();
    }
    const { rock } = random.pick(rocks);
    const cargo = (rock as Entity).get(Cargo);
    if (random.chance(0.2)) {
      if (!cargo) rock.add(Cargo, someGoods(random));
      else if (random.chance(0.1)) rock.remove(Cargo);
      else if (random.chance(0.5)) Object.assign(cargo, someGoods(random));
      else cargo.stock.set(`k${random.int(0, 3)}`, [server.tick]);
    }
    for (const connection of server.connections) {
      const { ship, ledger } = this.guests.get(connection.id)!;
      if (random.chance(0.15)) ship.call(Pilot.rpcs.down, { serial: ledger.sent++ });
      if (random.chance(0.15)) server.send(Parcel, ledger.parcel(random), connection);
      if (random.chance(0.1)) server.send(Blip, { serial: server.tick }, connection);
    }
  }
}
