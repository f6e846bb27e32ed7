/** A client's inputs: sampled, rounded as the server will get them, and kept until they are confirmed and heard. */
import { SimulationDef } from '../assets/simulation.js';
import { BitSink } from '../bits/sink.js';
import { BitSource } from '../bits/source.js';
import { checkFunction } from '../checks.js';
import { badArgument, ReplicationError, show } from '../errors.js';
import type { Limits } from '../limits.js';
import type { Stop } from '../schema/handles.js';
import { placed, type Raw, Rejection } from '../schema/values/type.js';
import type { Core } from '../world/core.js';
import { INPUT_AGE_MS, released, standIn, type TickInput, ticksIn } from './inputs.js';

export interface LoggedInput extends TickInput {
  readonly sentMs: number;
}

export class InputLog {
  /** The newest tick that has an input. */
  tick = 0;
  dropped = 0;
  /** Oldest first. */
  private readonly entries: LoggedInput[] = [];
  private readonly samplers = new Map<SimulationDef, () => unknown>();
  private readonly sink = new BitSink();
  private readonly source = new BitSource();

  constructor(
    private readonly core: Core,
    private readonly limits: Limits,
  ) {}

  /** A later sampler takes the place of an earlier one. */
  listen(simulation: unknown, sample: () => unknown): Stop {
    const { simulations, name } = this.core.protocol;
    if (!(simulation instanceof SimulationDef)) {
      throw badArgument(`client.input needs what simulation() returns, but got ${show(simulation)}.`);
    }
    if (!simulations.includes(simulation)) {
      throw badArgument(
        `The simulation of ${simulation.name} is not in the protocol ${name}. Add it to its simulations.`,
      );
    }
    checkFunction(sample, 'client.input');
    const own = (): unknown => sample();
    this.samplers.set(simulation, own);
    return () => void (this.samplers.get(simulation) === own && this.samplers.delete(simulation));
  }

  sample(): Raw[] {
    return this.core.protocol.simulations.map((simulation) => this.sampleOne(simulation));
  }

  private sampleOne(simulation: SimulationDef): Raw {
    const { core, sink } = this;
    const { input: type, name } = simulation;
    const sampler = this.samplers.get(simulation);
    if (!sampler) return type.initial;
    try {
      const raw = type.accept(sampler(), core);
      // What is only predicted has no id that the server knows.
      type.refs(raw, (id) => {
        if (id < 0) throw new Rejection('BAD_REFERENCE', 'refers to an entity that the server does not have');
      });
      sink.reset();
      type.write(sink, raw, core);
      return type.read(this.source.load(sink.toBytes()), core);
    } catch (error) {
      this.dropped++;
      if (error instanceof Rejection)
        core.reporter.report(placed(error, `The input of ${name}: input`) as ReplicationError);
      else core.reporter.failed('client.input', error);
      return type.initial;
    }
  }

  /** Whether the last two inputs were the same, and had no button pressed. */
  get isSteady(): boolean {
    const [before, last] = [this.entries.at(-2), this.entries.at(-1)];
    return this.samplers.size > 0 && before !== undefined && !this.differs(last!.raws, before);
  }

  /** Whether a sample says more than repeating an input would. */
  differs(raws: readonly Raw[], last = this.entries.at(-1)!): boolean {
    return this.core.protocol.simulations.some((one, i) => !one.input.same(raws[i], released(one, last.raws[i])));
  }

  add(input: LoggedInput): void {
    this.entries.push(input);
    this.tick = input.tick;
  }

  /** The place of the newest input at or before a tick, or -1. */
  private placeOf(tick: number): number {
    const { entries } = this;
    let at = Math.max(-1, Math.min(entries.length - 1, entries.length - 1 - (this.tick - tick)));
    while (at + 1 < entries.length && entries[at + 1].tick <= tick) at++;
    return at;
  }

  /** What the server runs a tick with, if all that was sent arrives in time. */
  rawsAt(tick: number): readonly Raw[] {
    const entry = this.entries[this.placeOf(tick)] as LoggedInput | undefined;
    return entry?.tick === tick ? entry.raws : standIn(this.core, this.limits, entry, tick - (entry?.tick ?? 0));
  }

  sentMsOf(tick: number): number | undefined {
    const entry = this.entries[this.placeOf(tick)] as LoggedInput | undefined;
    return entry?.tick === tick ? entry.sentMs : undefined;
  }

  after(tick: number): readonly TickInput[] {
    return this.entries.slice(this.placeOf(tick) + 1);
  }

  /** Forgets what is older than a tick, and what is too old for the server to take. */
  forget(tick: number): void {
    const { entries } = this;
    const first = Math.max(tick, this.tick - ticksIn(INPUT_AGE_MS, this.core) + 1);
    while (entries.length > 2 && entries[0].tick < first) entries.shift();
  }
}
