import type { Random } from '../properties/random.js';
import { someGoods } from './arena.js';

/** One end's record of its calls. Reliable ones are numbered from 0, whatever their kind. */
export class Ledger {
  sent = 0;
  readonly heard: number[] = [];
  /** The unreliable ones that it heard. */
  readonly blips: number[] = [];

  parcel(random: Random) {
    return { serial: this.sent++, goods: random.chance(0.2) ? someGoods(random) : null };
  }
}
