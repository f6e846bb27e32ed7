import type { ReactNode } from 'react';
import type { Card, Suit } from '../shared/rules.js';

const SIGNS = { clubs: '♣', diamonds: '♦', spades: '♠', hearts: '♥' };

export function SuitSign({ suit }: { suit: Suit }): ReactNode {
  // The second character asks for the sign as text, where a phone would draw an emoji.
  return <span className={suit} role="img" aria-label={suit}>{`${SIGNS[suit]}\ufe0e`}</span>;
}

export function CardFace({ card }: { card: Card }): ReactNode {
  return (
    <span className={`card ${card.suit}`} role="img" aria-label={`${card.rank} of ${card.suit}`}>
      <b>
        {card.rank}
        <SuitSign suit={card.suit} />
      </b>
      <SuitSign suit={card.suit} />
    </span>
  );
}
