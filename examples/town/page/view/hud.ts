import type { ItemKind } from '../../shared/kinds.js';
import { byId, textElement } from './dom.js';
import { itemIcon } from './item-icons.js';
import { colourOfServer } from './palette.js';

const NOTICE_MS = 3000;

export interface Stats {
  readonly held: number;
  readonly bytesPerSecond: number;
  readonly rttMs: number;
  readonly lane: string;
  readonly rollbacks: number;
}

/** The overlay. It needs no WebGL, so it can also say that the view failed to start. */
export class Hud {
  private noticeTimer: ReturnType<typeof setTimeout> | undefined;
  private shownPrompts = '';
  private shownInventory = '';

  /** Written as bare numbers, with the units in the labels, so that tests can read them. */
  setStats(stats: Stats | null): void {
    byId('held').textContent = stats?.held.toFixed(0) ?? '–';
    byId('bytes').textContent = stats?.bytesPerSecond.toFixed(0) ?? '–';
    byId('rtt').textContent = stats?.rttMs.toFixed(1) ?? '–';
    byId('lane').textContent = stats?.lane ?? '–';
    byId('rollbacks').textContent = stats?.rollbacks.toFixed(0) ?? '–';
  }

  /** Names the server that has this tab's socket, or the cell under its player. */
  setServer(role: 'socket' | 'ground', name: string): void {
    if (byId(role).textContent === name) return;
    byId('servers').hidden = false;
    byId(role).textContent = name;
    byId(role).style.setProperty('--tint', `#${colourOfServer(name).toString(16).padStart(6, '0')}`);
  }

  setHelp(rows: readonly (readonly [key: string, action: string])[]): void {
    const help = byId('help');
    help.hidden = rows.length === 0;
    help.replaceChildren();
    for (const [key, action] of rows) {
      help.appendChild(textElement('dt')).append(textElement('kbd', key));
      help.append(textElement('dd', action));
    }
  }

  /** What each key would do here. Cheap to call every frame. */
  setPrompts(prompts: Readonly<Record<string, string | undefined>>): void {
    const shown = JSON.stringify(prompts);
    if (shown === this.shownPrompts) return;
    this.shownPrompts = shown;
    const prompt = byId('prompt');
    prompt.replaceChildren();
    for (const [key, text] of Object.entries(prompts)) {
      if (text !== undefined) prompt.appendChild(textElement('p')).append(textElement('kbd', key), text);
    }
    prompt.hidden = !prompt.hasChildNodes();
  }

  /** The tank of the cart that the player is in. */
  setNitro(tank: { readonly left: number; readonly most: number } | undefined): void {
    byId('nitro').hidden = !tank;
    if (!tank) return;
    Object.assign(byId('tank'), { max: tank.most, value: tank.left });
    byId('tank-value').textContent = `${Math.ceil(tank.left)} / ${tank.most}`;
  }

  /** Shows a line for a few seconds. */
  notify(text: string): void {
    const notice = byId('notice');
    notice.textContent = text;
    notice.hidden = false;
    clearTimeout(this.noticeTimer);
    this.noticeTimer = setTimeout(() => (notice.hidden = true), NOTICE_MS);
  }

  /** Cheap to call every frame. */
  setInventory(items: readonly ItemKind[], selected = 0, slots = 6): void {
    const shown = [selected, slots, ...items].join();
    if (shown === this.shownInventory) return;
    this.shownInventory = shown;
    const cells = Array.from({ length: Math.max(slots, items.length) }, (_, index) => {
      const cell = textElement('li');
      cell.classList.toggle('selected', index === selected);
      if (index < items.length) {
        cell.dataset.kind = items[index];
        cell.append(itemIcon(items[index]));
      }
      return cell;
    });
    byId('inventory').replaceChildren(...cells);
  }

  /** The banner, which reads "Connecting…" until this is first called; null hides it. */
  setStatus(text: string | null, tone: 'info' | 'error' = 'info'): void {
    const status = byId('status');
    status.hidden = text === null;
    status.textContent = text;
    status.classList.toggle('error', tone === 'error');
  }
}
