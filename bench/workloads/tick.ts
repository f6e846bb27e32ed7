/** Builds ticks and plays them into an engine. */
import type { Entity, Sink, Tick } from './types.js';

/** A tick that is still being written. */
export interface Draft {
  despawns: number[];
  spawns: Entity[];
  moveIds: number[];
  moves: number[];
  healthIds: number[];
  healths: number[];
}

const SPECIES = ['orc', 'wolf', 'guard', 'elf'];

export const nameFor = (serial: number): string => SPECIES[serial % 4] + serial.toString(36);

export function createDraft(): Draft {
  return { despawns: [], spawns: [], moveIds: [], moves: [], healthIds: [], healths: [] };
}

export function packTick(draft: Draft): Tick {
  return {
    despawns: Uint32Array.from(draft.despawns),
    spawns: draft.spawns,
    moveIds: Uint32Array.from(draft.moveIds),
    moves: Float32Array.from(draft.moves),
    healthIds: Uint32Array.from(draft.healthIds),
    healths: Uint8Array.from(draft.healths),
  };
}

/** It is timed with the engine, so it does not allocate. */
export function applyTick({ despawns, spawns, moveIds, moves, healthIds, healths }: Tick, sink: Sink): void {
  for (let i = 0; i < despawns.length; i++) sink.despawn(despawns[i]);
  for (let i = 0; i < spawns.length; i++) sink.spawn(spawns[i]);
  for (let i = 0, at = 0; i < moveIds.length; i++, at += 4) {
    sink.move(moveIds[i], moves[at], moves[at + 1], moves[at + 2], moves[at + 3]);
  }
  for (let i = 0; i < healthIds.length; i++) sink.setHealth(healthIds[i], healths[i]);
}
