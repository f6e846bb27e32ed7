import type { ItemKind } from '../../shared/kinds.js';
import { byId, textElement } from './dom.js';
import { itemIcon } from './item-icons.js';

export interface Stats {
  readonly held: number;
  readonly bytesPerSecond: number;
  readonly rttMs: number;
}

/** The overlay. It needs no WebGL, so it can also say that the view failed to start. */
export class Hud {
  private shownPrompt = '';
  private shownInventory = '';

  /** Written as bare whole numbers, with the units in the labels, so that tests can read them. */
  setStats(stats: Stats): void {
    byId('held').textContent = stats.held.toFixed(0);
    byId('bytes').textContent = stats.bytesPerSecond.toFixed(0);
    byId('rtt').textContent = stats.rttMs.toFixed(0);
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

  /** What a key would do here; null hides it. Cheap to call every frame. */
  setPrompt(text: string | null, key = 'E'): void {
    const shown = text === null ? '' : `${key} ${text}`;
    if (shown === this.shownPrompt) return;
    this.shownPrompt = shown;
    const prompt = byId('prompt');
    prompt.hidden = text === null;
    prompt.replaceChildren(textElement('kbd', key), text ?? '');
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
