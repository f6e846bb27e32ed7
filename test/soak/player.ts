/** Plays the arena at random on one client. */
import type { Client, Entity } from 'replicore';
import { Random } from '../properties/random.js';
import { Blip, fly, Parcel, Pilot } from './arena.js';
import { Ledger } from './ledger.js';

export class Player {
  readonly ledger = new Ledger();
  readonly errors: unknown[] = [];
  /** The tick for which each press was sampled. */
  readonly presses: number[] = [];
  /** The calls with a result that have had none, or a wrong one. */
  readonly unanswered = new Set<number>();
  motto = '';
  isPlaying = true;
  private readonly random: Random;
  private blips = 0;

  constructor(
    readonly client: Client,
    seed: number,
  ) {
    const random = (this.random = new Random(seed));
    const { ledger } = this;
    client.onError((error) => this.errors.push(error));
    client.handle(Pilot.rpcs.down, (_, { serial }) => ledger.heard.push(serial));
    client.handle(Parcel, ({ serial }) => ledger.heard.push(serial));
    client.handle(Blip, ({ serial }) => ledger.blips.push(serial));
    client.input(fly, () => {
      if (!this.isPlaying || !this.ship) return { move: { x: 0, y: 0 }, fire: false };
      const fire = random.chance(0.1);
      if (fire) this.presses.push(client.predictedTick);
      return { move: { x: random.between(-1, 1), y: random.between(-1, 1) }, fire };
    });
  }

  get ship(): Entity<typeof Pilot> | undefined {
    return this.client.world.query(Pilot).find(({ node }) => node?.isOwner);
  }

  /** Call between ticks. */
  act(): void {
    const { client, random, ledger, ship } = this;
    if (!ship || !this.isPlaying || client.closeReason) return;
    if (random.chance(0.15)) client.send(Parcel, ledger.parcel(random));
    if (random.chance(0.1)) client.send(Blip, { serial: this.blips++ });
    if (random.chance(0.05)) ship.get(Pilot).motto = this.motto = `motto ${random.int(0, 99)}`;
    if (random.chance(0.15)) {
      const serial = ledger.sent++;
      this.unanswered.add(serial);
      ship.call(Pilot.rpcs.up, { serial, ship }).then(
        (result) => result === serial && this.unanswered.delete(serial),
        () => {},
      );
    }
    const other = random.pick(client.world.query(Pilot));
    if (other !== ship && random.chance(0.03))
      other.node!.display = random.pick(['interpolated', 'simulated'] as const);
  }
}
