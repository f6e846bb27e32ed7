/** The game that each room runs: a workload's ticks, forwards and backwards for as long as it takes. */
import type { Info } from '../adapter.js';
import { truth } from '../check.js';
import { createSynthetic, SYNTHETIC } from '../workloads/synthetic.js';
import { applyTick } from '../workloads/tick.js';
import type { Entity, Sink, Tick, Viewer, Workload } from '../workloads/types.js';
import type { TickMeter } from './tick-meter.js';

export const ROOM_SEATS = 8;
export const SCENES = ['world', 'rooms'] as const;

export interface Setting {
  readonly scene: (typeof SCENES)[number];
  /** The entities of the world, or of each room. */
  readonly entities: number;
  readonly seed: number;
}

export const seatsOf = ({ scene }: Setting): number => (scene === 'world' ? Infinity : ROOM_SEATS);

export function infoOf({ scene, entities }: Setting): Info {
  return { capacity: entities, radius: scene === 'world' ? SYNTHETIC.world.radius! : Infinity };
}

export function workloadOf({ scene, entities, seed }: Setting): Workload {
  const name = scene === 'world' ? 'world' : 'room';
  return createSynthetic(name, { scale: entities / SYNTHETIC[name].entities, seed });
}

export class Game {
  /** Nothing moves while clients join or are checked. */
  isPlaying = false;
  private played = 0;
  private known: { readonly played: number; readonly entities: readonly Entity[] };

  constructor(
    private readonly workload: Workload,
    private readonly meter: TickMeter,
  ) {
    this.known = { played: 0, entities: workload.initial };
  }

  populate(sink: Sink): void {
    for (const entity of this.workload.initial) sink.spawn(entity);
  }

  viewer(seat: number): Viewer {
    const { ticks, viewers } = this.workload;
    const { moveIds } = ticks[0];
    const { radius } = viewers[0];
    return { follow: radius === Infinity ? -1 : moveIds[seat % moveIds.length], radius };
  }

  /** Call first in a tick. The tick's packets must be sent before the event loop goes on. */
  tick(sink: Sink): void {
    this.meter.begin(this);
    if (this.isPlaying) applyTick(this.tickAt(this.played++), sink);
  }

  /** The exact state. */
  entities(): readonly Entity[] {
    const { played, entities } = this.known;
    const ticks = Array.from({ length: this.played - played }, (_, i) => this.tickAt(played + i));
    this.known = { played: this.played, entities: [...truth({ ...this.workload, initial: entities, ticks }).values()] };
    return this.known.entities;
  }

  private tickAt(count: number): Tick {
    const { ticks } = this.workload;
    const last = ticks.length - 1;
    return ticks[last - Math.abs((count % (2 * last)) - last)];
  }
}
