/** Brings entities to this server for a moment, for game code that must change several at once. */
import { ReplicationError } from '../errors.js';
import { ticksIn } from '../motion/inputs.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';
import type { Errands } from './errands.js';
import { topOf } from './records.js';
import type { Whereabouts } from './whereabouts.js';

const ASK_TICKS = 8;
const GIVE_UP_MS = 5000;

interface Gathering {
  readonly entities: readonly EntityImpl[];
  readonly run: () => unknown;
  readonly untilTick: number;
  askedTick: number;
}

export class Summons {
  private gatherings: Gathering[] = [];
  private readonly ask: (ghost: EntityImpl, body: null) => void;

  constructor(
    private readonly core: Core,
    errands: Errands,
    private readonly whereabouts: Whereabouts,
  ) {
    this.ask = errands.define('summon', (entity, _, from) => whereabouts.summon(entity, from));
  }

  add(entities: readonly EntityImpl[], run: () => unknown): void {
    const { core } = this;
    this.gatherings.push({ entities, run, untilTick: core.tick + ticksIn(GIVE_UP_MS, core), askedTick: -Infinity });
  }

  /** Call each tick, after handovers. */
  run(): void {
    const { core, whereabouts } = this;
    const { gatherings } = this;
    this.gatherings = [];
    for (const gathering of gatherings) {
      const { entities, run, untilTick } = gathering;
      if (entities.some(({ alive }) => !alive)) continue;
      const ghosts = entities.filter(({ isProxy }) => isProxy);
      if (ghosts.length === 0) core.reporter.run('server.gather', run);
      else if (core.tick > untilTick) {
        core.reporter.report(
          new ReplicationError('TIMEOUT', `server.gather could not get ${ghosts[0].name} within ${GIVE_UP_MS} ms.`),
        );
      } else {
        this.gatherings.push(gathering);
        for (const entity of entities) if (!entity.isProxy) whereabouts.hold(topOf(entity), core.tick + 1);
        if (core.tick < gathering.askedTick) continue;
        // Two servers that want each other's entities would swap them for ever if they asked in step.
        gathering.askedTick = core.tick + ASK_TICKS + ((entities[0].key + core.nextKey + core.tick) % ASK_TICKS);
        for (const ghost of ghosts) this.ask(ghost, null);
      }
    }
  }
}
