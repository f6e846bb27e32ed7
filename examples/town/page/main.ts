import type { Client } from 'replicore';
import { connect } from 'replicore/client';
import { Player } from '../shared/components.js';
import { game } from '../shared/game.js';
import { town } from '../shared/map.js';
import { tidyName } from '../shared/rules.js';
import { Controls, HELP } from './controls.js';
import { LinkPanel } from './link-panel.js';
import { addresses, showServers } from './servers.js';
import { showStats } from './stats.js';
import { Stage } from './stage.js';
import { Hud } from './view/hud.js';
import { TownView } from './view/town-view.js';

const hud = new Hud();

function play(client: Client, view: TownView, panel: LinkPanel): void {
  const stage = new Stage(client, view);
  const controls = new Controls(client, view.camera, hud);
  hud.setStatus(null);
  hud.setHelp(HELP);
  showStats(client, hud);
  showServers(client, hud, view.tints);
  client.handle(Player.rpcs.tell, (_player, { text }) => hud.notify(text));
  client.onStatus((status) => hud.setStatus(status === 'reconnecting' ? 'The link has dropped. Reconnecting…' : null));
  client.onClose((reason) => hud.setStatus(`${reason.message} Reload the page to join again.`, 'error'));
  // Without a goodbye, the server would keep the player for a reconnection that never comes.
  addEventListener('pagehide', () => client.close());

  let lastMs = performance.now();
  const frame = (nowMs: number): void => {
    const dt = Math.max(0, nowMs - lastMs) / 1000;
    lastMs = nowMs;
    controls.update();
    stage.update(panel.showsGhost);
    view.render(dt);
    requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);
}

try {
  const view = new TownView(town);
  // The first frame compiles shaders, which can block a slow machine for longer than the server waits for a ping.
  view.render(0);
  const query = new URLSearchParams(location.search);
  const panel = new LinkPanel(query);
  const name = tidyName(query.get('name') ?? '');
  play(await connect(game, await addresses(), { join: { name }, conditioner: panel.conditioner }), view, panel);
} catch (error) {
  hud.setStatus(`The town could not start. ${error instanceof Error ? error.message : String(error)}`, 'error');
}
