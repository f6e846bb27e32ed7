/** One client's inputs on the server. A tick takes the one that is stamped for it, so sending more gains nothing. */
import type { SimulationDef } from '../assets/simulation.js';
import type { Limits } from '../limits.js';
import { repointed } from '../schema/values/links.js';
import type { Raw, RefRule } from '../schema/values/type.js';
import type { Core } from '../world/core.js';
import {
  INPUT_AGE_MS,
  isPressed,
  mostTicksAhead,
  neutralInputs,
  standIn,
  type TickInput,
  ticksIn,
  withButton,
} from './inputs.js';

/** Presses of one button that came late and wait for a tick. */
const MOST_PRESSES = 256;

export class InputBuffer {
  readonly counts = { missingInputs: 0, lateInputs: 0, earlyInputs: 0, repeatedInputs: 0, droppedInputs: 0 };
  /** How many ticks ahead an input may be, and behind. */
  readonly ahead: number;
  readonly behind: number;
  private readonly waiting = new Map<number, TickInput>();
  /** The tick that was last heard in each place of a ring. */
  private readonly heard: Float64Array;
  /** This tick's inputs, by simulation. */
  raws: readonly Raw[];
  private last: TickInput | undefined = undefined;
  private age = 0;
  private takenTick = 0;
  /** Inputs up to this tick were used on another server. */
  private floor = 0;
  /** By simulation and button. */
  private readonly presses: number[][];

  constructor(
    private readonly core: Core,
    private readonly limits: Limits,
  ) {
    this.raws = neutralInputs(core);
    this.ahead = mostTicksAhead(core, limits);
    this.behind = ticksIn(INPUT_AGE_MS, core);
    this.heard = new Float64Array(this.ahead + this.behind + 1);
    this.presses = core.protocol.simulations.map(({ buttons }) => buttons.map(() => 0));
  }

  get size(): number {
    return this.waiting.size;
  }

  /** The newest input that has run, or whose presses will. */
  get usedTick(): number {
    return Math.max(this.floor, this.last?.tick ?? 0);
  }

  skipTo(tick: number): void {
    this.floor = Math.max(this.floor, tick);
  }

  lacks(tick: number): boolean {
    return tick > this.floor && this.heard[tick % this.heard.length] !== tick;
  }

  /** Call between ticks. @returns False if it was heard before. */
  add(input: TickInput): boolean {
    const { counts, heard } = this;
    const { tick } = input;
    const distance = tick - this.core.tick;
    if (distance > this.ahead) counts.earlyInputs++;
    else if (distance < -this.behind || tick <= 0) counts.lateInputs++;
    else if (heard[tick % heard.length] === tick) {
      counts.repeatedInputs++;
      return false;
    } else {
      heard[tick % heard.length] = tick;
      if (distance > 0) this.waiting.set(tick, input);
      else this.addLate(input);
    }
    return true;
  }

  /** Its tick has run without it. Its presses go into the next ticks, and it is the best guess for what is missing. */
  private addLate(input: TickInput): void {
    this.counts.lateInputs++;
    this.core.protocol.simulations.forEach(({ buttons }, i) => {
      buttons.forEach((button, k) => {
        if (!isPressed(input.raws[i], button)) return;
        if (this.presses[i][k] < MOST_PRESSES) this.presses[i][k]++;
        else this.counts.droppedInputs++;
      });
    });
    if (input.tick < (this.last?.tick ?? 0)) return;
    this.last = input;
    this.age = 0;
  }

  /** The ticks that these inputs waited for will never run here. */
  private takeSkipped(): void {
    for (const [tick, input] of this.waiting) {
      if (tick >= this.core.tick) continue;
      this.waiting.delete(tick);
      if (tick > this.floor) this.addLate(input);
    }
  }

  rawOf(simulation: SimulationDef): Raw {
    return this.raws[this.core.protocol.simulations.indexOf(simulation)];
  }

  /** Inputs without their references to what the client does not hold. A target's death must not stop the player. */
  screened(raws: readonly Raw[], holds: (id: number, rule: RefRule) => boolean): readonly Raw[] {
    this.core.protocol.simulations.forEach(({ input }, i) => {
      if (input.rules.length === 0) return;
      const cleared = new Map<number, number>();
      input.refs(raws[i], (id, rule) => void (holds(id, rule) || cleared.set(id, 0)));
      if (cleared.size === 0) return;
      raws = raws.with(i, repointed(input, raws[i], cleared, this.core));
      this.counts.droppedInputs++;
    });
    return raws;
  }

  /** Moves on to the tick that is running. @returns The lag of its input, if a recent one says. */
  take(): number | undefined {
    const { core } = this;
    if (core.tick > this.takenTick + 1) this.takeSkipped();
    this.takenTick = core.tick;
    const input = this.waiting.get(core.tick);
    if (input) {
      this.waiting.delete(core.tick);
      this.last = input;
      this.age = 0;
    } else if (this.last) this.counts.missingInputs++;
    this.raws = input?.raws ?? standIn(core, this.limits, this.last, ++this.age);
    const { simulations } = core.protocol;
    for (let i = 0; i < simulations.length; i++) {
      for (let k = 0; k < this.presses[i].length; k++) {
        const button = simulations[i].buttons[k];
        if (this.presses[i][k] === 0 || isPressed(this.raws[i], button)) continue;
        this.presses[i][k]--;
        this.raws = this.raws.with(i, withButton(simulations[i], this.raws[i], button, true));
      }
    }
    return this.last?.lag;
  }
}
