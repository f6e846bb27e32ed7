import { type ReactNode, useState } from 'react';
import type { Snapshot } from 'replicore';
import { useComponent } from 'replicore/react';
import { Player, type PlayerEntity, type Table } from '../shared/game.js';
import { type Card, fits, isWild, type Suit, SUITS } from '../shared/rules.js';
import { CardFace, SuitSign } from './card.js';

/** The player's own cards. A click only asks: the card moves when the server's next state says so. */
export function Hand({
  me,
  table,
  canMove,
}: {
  me: PlayerEntity;
  table: Snapshot<typeof Table>;
  canMove: boolean;
}): ReactNode {
  const hand = useComponent(me, Player)?.hand ?? [];
  const [eight, setEight] = useState<Card>();
  if (eight && !canMove) setEight(undefined);

  const play = (card: Card, suit: Suit) => me.call(Player.rpcs.play, { card, suit });
  return (
    <>
      <div className="suits">
        {eight && 'Name a suit'}
        {eight &&
          SUITS.map((suit) => (
            <button key={suit} onClick={() => play(eight, suit)}>
              <SuitSign suit={suit} />
            </button>
          ))}
      </div>
      <div className={canMove ? 'hand active' : 'hand'}>
        {hand.map((card) => (
          <button
            key={card.rank + card.suit}
            disabled={!canMove || !fits(card, table)}
            onClick={() => (isWild(card) ? setEight(card) : play(card, card.suit))}
          >
            <CardFace card={card} />
          </button>
        ))}
      </div>
    </>
  );
}
