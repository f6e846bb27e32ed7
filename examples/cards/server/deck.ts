import { type Card, DECK } from '../shared/rules.js';

/** Returns a whole number from 0 up to, but not including, `below`. */
export type Pick = (below: number) => number;

/** The cards that are in nobody's hand, but for the top of the pile. They stay on the server. */
export class Deck {
  private stock = [...DECK];
  private discards: Card[] = [];

  constructor(private readonly pick: Pick) {}

  get size(): number {
    return this.stock.length + this.discards.length;
  }

  /** Takes a card at random. When the stock runs out, the discards become the stock. */
  take(): Card | undefined {
    if (this.stock.length === 0) this.stock = this.discards.splice(0);
    return this.stock.length === 0 ? undefined : this.stock.splice(this.pick(this.stock.length), 1)[0];
  }

  discard(card: Card): void {
    this.discards.push(card);
  }
}
