import { type Card, fits, isWild, type Suit, SUITS } from '../shared/rules.js';

export const BOT_NAMES = ['Juniper', 'Basil', 'Clover', 'Sorrel'];
export const THINK_MS = 1100;

/** Keeps its eights for last, and plays towards its longest suit. With no move, it must draw. */
export function chooseMove(
  hand: readonly Card[],
  pile: { readonly top: Card; readonly suit: Suit },
): { card: Card; suit: Suit } | undefined {
  const length = (suit: Suit) => hand.filter((card) => card.suit === suit && !isWild(card)).length;
  const worth = (card: Card) => (isWild(card) ? 0 : length(card.suit));
  const [card] = hand.filter((card) => fits(card, pile)).sort((a, b) => worth(b) - worth(a));
  return card && { card, suit: SUITS.toSorted((a, b) => length(b) - length(a))[0] };
}
