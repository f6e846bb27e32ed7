/** The scoreboard, which is rebuilt only when a signal says that it has changed. */
import type { World } from 'replicore';
import { Body, Profile } from '../shared/components.js';
import { css } from './draw.js';

export function showScores(list: HTMLElement, world: World): void {
  const refresh = () => {
    const players = [...world.query(Profile, Body)].sort((a, b) => b.get(Profile).score - a.get(Profile).score);
    const rows = players.map((player) => {
      const { name, score } = player.get(Profile);
      const row = document.createElement('li');
      row.textContent = `${name} ${score}`;
      row.style.setProperty('--color', css(player.get(Body).color));
      row.classList.toggle('me', player.node?.isOwner);
      return row;
    });
    list.replaceChildren(...rows);
  };

  // onSpawn also runs for the players who are there already, and what it returns runs when one goes.
  world.onSpawn(Profile, () => {
    refresh();
    return refresh;
  });
  world.onChange(Profile, 'name', refresh);
  world.onChange(Profile, 'score', refresh);
}
