/** Spawns that a client has predicted. Each lives until the frame of its tick, which binds it or leaves it out. */
import { destroy } from '../world/despawn.js';
import type { EntityImpl } from '../world/entity.js';
import type { Puppet } from './puppet.js';
import type { Birth } from './runner.js';

export interface Guess extends Birth {
  /** Its entities, parents first, and a puppet for each of its nodes. */
  readonly made: readonly EntityImpl[];
  readonly puppets: readonly Puppet[];
  /** False from a rollback until the replay spawns it again. */
  isSpawned: boolean;
}

export class Guesses {
  all: Guess[] = [];
  /** The entities that the frame being read has bound, by the ids that they had. */
  readonly bound = new Map<number, EntityImpl>();

  find({ tick, spawner, prefab, turn }: Birth): Guess | undefined {
    return this.all.find(
      (guess) =>
        guess.tick === tick &&
        guess.spawner === spawner &&
        guess.prefab === prefab &&
        guess.turn === turn &&
        !guess.puppets[0].isGone,
    );
  }

  /** Takes out the guess that the server has confirmed, if there is one. */
  take(birth: Birth): Guess | undefined {
    const guess = this.find(birth);
    if (!guess) return undefined;
    this.all = this.all.filter((other) => other !== guess);
    for (const entity of guess.made) this.bound.set(entity.key, entity);
    return guess;
  }

  /** Before a replay. They keep their handles, so that one which is spawned again does not flicker. */
  unspawn(): void {
    for (const guess of this.all) {
      guess.isSpawned = false;
      for (const puppet of guess.puppets) if (!puppet.isGone) puppet.setAlive(false);
    }
  }

  /** Despawns some for good. @returns The first of them. */
  remove(isOver: (guess: Guess) => boolean): EntityImpl | undefined {
    if (!this.all.some(isOver)) return undefined;
    const over = this.all.filter(isOver);
    this.all = this.all.filter((guess) => !over.includes(guess));
    const puppets = over.flatMap((guess) => guess.puppets).filter((puppet) => !puppet.isGone);
    for (const puppet of puppets) puppet.setAlive(true);
    destroy(puppets.map(({ root }) => root));
    return over[0].made[0];
  }
}
