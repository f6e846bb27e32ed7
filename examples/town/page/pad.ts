/** What the player is asking for. The engine samples it each tick, predicts from it and sends it to the server. */
import type { Client, Vec2 } from 'replicore';
import type { Point } from '../shared/space.js';
import { drive } from '../shared/vehicle/driving.js';
import { walk } from '../shared/walking.js';
import { localPlayer } from './actions.js';

export class Pad {
  /** The way to go, in the town's axes. */
  wish: Point = { x: 0, z: 0 };
  slot = 0;
  boosts = false;
  /** A press waits here for the next sample, so that a short tap is not missed. */
  private readonly pressed = new Set<'throws' | 'parks'>();
  private aim = 0;

  constructor(private readonly client: Client) {
    const { pressed } = this;
    client.input(walk, () => ({
      wish: this.wishFor('walker'),
      throws: pressed.delete('throws'),
      slot: this.slot,
      aim: this.aim,
    }));
    client.input(drive, () => ({ Wish: this.wishFor('driver'), Boost: this.boosts, Park: pressed.delete('parks') }));
  }

  throw(aim: number): void {
    this.aim = aim;
    this.pressed.add('throws');
  }

  park(): void {
    this.pressed.add('parks');
  }

  /** The server seats a player a round trip before this tab hears of it, and would drive off with their walk. */
  private wishFor(role: 'walker' | 'driver'): Vec2 {
    const cart = localPlayer(this.client.world)?.parent;
    const applies = role === 'walker' ? !cart : cart?.node?.isOwner;
    return applies ? { x: this.wish.x, y: this.wish.z } : { x: 0, y: 0 };
  }
}
