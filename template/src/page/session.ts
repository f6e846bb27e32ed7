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

  if (resume) client = await connect(game, '/', { resume }).catch(() => undefined);
  return (client ??= await connect(game, '/'));
}
