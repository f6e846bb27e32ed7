/** A peer's input for one simulation, between its messages and the ticks that sample it. */
import type { SimulationDef } from '../assets/simulation.js';
import { ReplicationError } from '../errors.js';
import { isPressed, released, withButton } from '../motion/inputs.js';
import type { Raw } from '../schema/values/type.js';

const MOST_PRESSES = 256;

export class HeldInput {
  /** Without their buttons: the newest input, and the first since the last tick that had a press. */
  private newest: Raw;
  private aimed: Raw = undefined;
  private untilMs = -Infinity;
  private isSampled = true;
  private readonly presses: number[];

  constructor(
    private readonly simulation: SimulationDef,
    private readonly lastsMs: number,
  ) {
    this.newest = simulation.input.initial;
    this.presses = simulation.buttons.map(() => 0);
  }

  /** Throws if a press has no room, after it has taken the rest. */
  set(raw: Raw, nowMs: number): void {
    const { simulation, presses } = this;
    this.newest = released(simulation, raw);
    this.untilMs = nowMs + this.lastsMs;
    this.isSampled = false;
    let isFull = false;
    for (const [i, button] of simulation.buttons.entries()) {
      if (!isPressed(raw, button)) continue;
      this.aimed ??= this.newest;
      if (presses[i] < MOST_PRESSES) presses[i]++;
      else isFull = true;
    }
    if (!isFull) return;
    const cause = `A press in the input of ${simulation.name} was dropped, since ${MOST_PRESSES} wait`;
    throw new ReplicationError('LIMIT_EXCEEDED', `${cause}. Send a held button once a tick at most.`);
  }

  /** One tick's input. Each is good for a tick, however slow those are. */
  sample(nowMs: number): Raw {
    const { simulation, presses } = this;
    let raw = this.aimed ?? (this.isSampled && nowMs > this.untilMs ? simulation.input.initial : this.newest);
    this.aimed = undefined;
    this.isSampled = true;
    for (const [i, button] of simulation.buttons.entries()) {
      if (presses[i] === 0) continue;
      presses[i]--;
      raw = withButton(simulation, raw, button, true);
    }
    return raw;
  }
}
