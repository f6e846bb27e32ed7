/** One tick's inputs, and what both sides put in place of those that are missing. */
import type { SimulationDef } from '../assets/simulation.js';
import type { Limits } from '../limits.js';
import type { StructCell } from '../schema/values/struct.js';
import type { Raw } from '../schema/values/type.js';
import type { Core } from '../world/core.js';

export interface TickInput {
  readonly tick: number;
  /** How many ticks before this one the client was drawing interpolated nodes. */
  readonly lag: number;
  /** In the order of the protocol's simulations. */
  readonly raws: readonly Raw[];
}

/** Moments travel in this many parts of a tick. */
export const LAG_PARTS = 32;

/** An older input is neither sent nor taken. It is a little longer than a session survives silence. */
export const INPUT_AGE_MS = 12_000;

/** How long before its tick an input may come, beyond what a client may predict. */
const EARLY_MS = 2000;

export function ticksIn(ms: number, { protocol }: Core): number {
  return Math.ceil((ms * protocol.tickRate) / 1000 - 1e-9);
}

/** The server drops an input that is more ticks ahead of it than this. */
export function mostTicksAhead(core: Core, { rollbackMs }: Limits): number {
  return ticksIn(Math.min(rollbackMs, INPUT_AGE_MS) + EARLY_MS, core);
}

export function neutralInputs({ protocol }: Core): readonly Raw[] {
  return protocol.simulations.map(({ input }) => input.initial);
}

function holderOf(raw: Raw, path: readonly number[]): Raw[] {
  let { values } = raw as StructCell;
  for (let i = 0; i < path.length - 1; i++) ({ values } = values[path[i]] as StructCell);
  return values;
}

export function isPressed(raw: Raw, button: readonly number[]): boolean {
  return holderOf(raw, button)[button.at(-1)!] === true;
}

/** A copy of an input in which one button is pressed, or is not. */
export function withButton({ input }: SimulationDef, raw: Raw, button: readonly number[], pressed: boolean): Raw {
  const copy = input.clone(raw, (raw as StructCell).scope);
  holderOf(copy, button)[button.at(-1)!] = pressed;
  return copy;
}

export function released(simulation: SimulationDef, raw: Raw): Raw {
  for (const button of simulation.buttons) if (isPressed(raw, button)) raw = withButton(simulation, raw, button, false);
  return raw;
}

/** The inputs for a tick that has none, `age` ticks after the last that had. */
export function standIn(core: Core, limits: Limits, last: TickInput | undefined, age: number): readonly Raw[] {
  if (!last || age > ticksIn(limits.inputRepeatMs, core)) return neutralInputs(core);
  return core.protocol.simulations.map((simulation, i) => released(simulation, last.raws[i]));
}
