/** Connects to a table, and keeps in the tab what a reload needs to get back to it. */
import type { Client } from 'replicore';
import { connect, type ConnectOptions } from 'replicore/client';
import { game, type join } from '../shared/game.js';

/** The server that served this page. */
export const SERVER = '/';
const TOKEN = 'cards.resume';

export type Wish = ConnectOptions<typeof join>;

export async function sitDown(wish: Wish): Promise<Client> {
  const client = await connect(game, SERVER, wish);
  // A token works once, and each resume brings the next.
  const remember = () => sessionStorage.setItem(TOKEN, client.resumeToken!);
  remember();
  client.onStatus((status) => status === 'connected' && remember());
  client.onClose(() => sessionStorage.removeItem(TOKEN));
  return client;
}

/** The table that this tab sat at before a reload, if its chair is still kept. */
export async function sitDownAgain(): Promise<Client | undefined> {
  const resume = sessionStorage.getItem(TOKEN);
  if (!resume) return undefined;
  try {
    return await sitDown({ resume });
  } catch {
    sessionStorage.removeItem(TOKEN);
    return undefined;
  }
}
