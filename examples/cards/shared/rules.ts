/** Crazy Eights, as both the server and the page know it. */
export const SUITS = ['clubs', 'diamonds', 'spades', 'hearts'] as const;
export const RANKS = ['2', '3', '4', '5', '6', '7', '8', '9', '10', 'J', 'Q', 'K', 'A'] as const;

export type Suit = (typeof SUITS)[number];

export interface Card {
  readonly suit: Suit;
  readonly rank: (typeof RANKS)[number];
}

export const DECK: readonly Card[] = SUITS.flatMap((suit) => RANKS.map((rank) => ({ suit, rank })));
export const PLAYERS = 4;
export const HAND_SIZE = 5;
export const TURN_MS = 20_000;

export const isWild = (card: Card): boolean => card.rank === '8';
export const isSame = (a: Card, b: Card): boolean => a.suit === b.suit && a.rank === b.rank;

/** `suit` is that of the top card, or the one that was named with an eight. */
export function fits(card: Card, pile: { readonly top: Card; readonly suit: Suit }): boolean {
  return isWild(card) || card.suit === pile.suit || card.rank === pile.top.rank;
}
