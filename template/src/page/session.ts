/** Joins the server that served this page. After a reload, the tab goes on as the same player. */
import type { Client } from 'replicore';
import { connect } from 'replicore/client';
import { game } from '../shared/game.js';

const KEY = 'resumeToken';

export async function join(): Promise<Client> {
  // The token is stored only between two loads, so that a duplicated tab is a new player.
  const resume = sessionStorage.getItem(KEY) ?? undefined;
  sessionStorage.removeItem(KEY);
  let client: Client | undefined = undefined;
  addEventListener('pagehide', () => {
    const token = client?.resumeToken ?? resume;
    if (token) sessionStorage.setItem(KEY, token);
  });

  if (resume) client = await enter(resume).catch(() => undefined);
  return (client ??= await enter());
}

/** It tries twice, since a server that reloads cuts off whoever is just connecting. */
function enter(resume?: string): Promise<Client> {
  return connect(game, '/', { resume }).catch(() => connect(game, '/', { resume }));
}
