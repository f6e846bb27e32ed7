/** Spawns that a client has predicted. Each lives until the frame of its tick, which binds it or leaves it out. */
import { destroy } from '../world/despawn.js';
import type { EntityImpl } from '../world/entity.js';
import type { Puppet } from './puppet.js';
import type { Birth } from './runner.js';

export interface Ghost extends Birth {
  /** Its entities, parents first, and a puppet for each of its nodes. */
  readonly made: readonly EntityImpl[];
  readonly puppets: readonly Puppet[];
  /** False from a rollback until the replay spawns it again. */
  isSpawned: boolean;
}

export class Ghosts {
  all: Ghost[] = [];
  /** The entities that the frame being read has bound, by the ids that they had. */
  readonly bound = new Map<number, EntityImpl>();

  find({ tick, spawner, prefab, turn }: Birth): Ghost | undefined {
    return this.all.find(
      (ghost) =>
        ghost.tick === tick &&
        ghost.spawner === spawner &&
        ghost.prefab === prefab &&
        ghost.turn === turn &&
        !ghost.puppets[0].isGone,
    );
  }

  /** Takes out the ghost that the server has confirmed, if there is one. */
  take(birth: Birth): Ghost | undefined {
    const ghost = this.find(birth);
    if (!ghost) return undefined;
    this.all = this.all.filter((other) => other !== ghost);
    for (const entity of ghost.made) this.bound.set(entity.key, entity);
    return ghost;
  }

  /** Before a replay. They keep their handles, so that one which is spawned again does not flicker. */
  unspawn(): void {
    for (const ghost of this.all) {
      ghost.isSpawned = false;
      for (const puppet of ghost.puppets) if (!puppet.isGone) puppet.setAlive(false);
    }
  }

  /** Despawns some for good. @returns The first of them. */
  remove(isOver: (ghost: Ghost) => boolean): EntityImpl | undefined {
    if (!this.all.some(isOver)) return undefined;
    const over = this.all.filter(isOver);
    this.all = this.all.filter((ghost) => !over.includes(ghost));
    const puppets = over.flatMap((ghost) => ghost.puppets).filter((puppet) => !puppet.isGone);
    for (const puppet of puppets) puppet.setAlive(true);
    destroy(puppets.map(({ root }) => root));
    return over[0].made[0];
  }
}
