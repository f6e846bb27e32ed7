/** The panel that makes this tab's link worse. `?latency=75&jitter=30&loss=5` in the address sets it from the start. */
import { LinkConditioner } from 'replicore/testing';
import { byId } from './view/dom.js';

const SLIDERS = ['latency', 'jitter', 'loss'];

const inputOf = (id: string) => byId(id) as HTMLInputElement;

export class LinkPanel {
  readonly conditioner = new LinkConditioner();

  constructor(query: URLSearchParams) {
    // A slider brings any value into its range, and would put text in the middle of it.
    for (const id of SLIDERS) inputOf(id).valueAsNumber = Number(query.get(id)) || 0;
    const panel = byId('link');
    panel.addEventListener('input', () => this.apply());
    // Or the arrows and Space would go on working the panel, and not the game.
    panel.addEventListener('click', ({ detail, target }) => detail > 0 && (target as HTMLElement).blur());
    this.apply();
  }

  get showsGhost(): boolean {
    return inputOf('ghost').checked;
  }

  private apply(): void {
    const [latencyMs, jitterMs, percent] = SLIDERS.map((id) => inputOf(id).valueAsNumber);
    this.conditioner.set({ latencyMs, jitterMs, loss: percent / 100 });
    for (const id of SLIDERS) byId(`${id}-value`).textContent = inputOf(id).value;
  }
}
