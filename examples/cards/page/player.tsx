import { type ReactNode, useEffect, useState } from 'react';
import type { World } from 'replicore';
import { useComponent } from 'replicore/react';
import { Player, type PlayerEntity } from '../shared/game.js';
import { TURN_MS } from '../shared/rules.js';

/** The deadline was sent once. The world's clock is the server's, so a reloaded page shows the same time. */
function Countdown({ world, endsAt }: { world: World; endsAt: number }) {
  const [nowMs, setNowMs] = useState(world.nowMs);
  useEffect(() => {
    const timer = setInterval(() => setNowMs(world.nowMs), 100);
    return () => clearInterval(timer);
  }, [world]);
  const leftMs = Math.min(TURN_MS, Math.max(0, endsAt - nowMs));
  return (
    <span className="countdown" role="timer">
      <progress max={TURN_MS} value={leftMs} />
      {Math.ceil(leftMs / 1000)}
    </span>
  );
}

interface Props {
  world: World;
  player: PlayerEntity;
  side: string;
  /** Set while it is this player's turn. */
  turnEndsAt?: number;
}

export function PlayerView({ world, player, side, turnEndsAt }: Props): ReactNode {
  const state = useComponent(player, Player);
  if (!state) return null;
  const { name, presence, wins, handSize, lastMove } = state;
  const notes = [presence !== 'here' && presence, wins > 0 && `★ ${wins}`, lastMove !== 'none' && lastMove];
  return (
    <section className={`player ${side} ${turnEndsAt === undefined ? '' : 'turn'}`}>
      <bdi className="name">{name}</bdi>
      <small>{notes.filter(Boolean).join(' · ')}</small>
      {turnEndsAt !== undefined && <Countdown world={world} endsAt={turnEndsAt} />}
      {!player.node?.isOwner && (
        <span className="backs" role="img" aria-label={`${handSize} cards`}>
          {Array.from({ length: handSize }, (_, i) => (
            <i key={i} />
          ))}
        </span>
      )}
    </section>
  );
}
