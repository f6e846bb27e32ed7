/** Checkpoints this server and, if it is the oldest that lives, takes over from those that have died. */
import type { Core } from '../world/core.js';
import type { Channels } from './channels.js';
import type { Checkpoint, Checkpoints } from './checkpoints.js';
import type { Handovers } from './handovers.js';
import type { Holdings } from './holdings.js';
import { survivors, type Testimony, withHops } from './ledger.js';
import type { Moves } from './moves.js';
import type { Roster } from './roster.js';
import type { Task, Tasks } from './tasks.js';
import type { Whereabouts } from './whereabouts.js';

export interface RecoveryParts {
  readonly core: Core;
  readonly tasks: Tasks;
  readonly roster: Roster;
  readonly channels: Channels;
  readonly holdings: Holdings;
  readonly whereabouts: Whereabouts;
  readonly handovers: Handovers;
  readonly checkpoints: Checkpoints;
  readonly moves: Moves;
}

export class Recovery {
  savedTick = 0;
  takeovers = 0;
  private isSaving = false;
  private round = 0;
  private readonly answers = new Map<number, Testimony>();
  private readonly call: (to: number, body: { round: number; dead: readonly number[] }) => void;

  constructor(private readonly parts: RecoveryParts) {
    const { channels, roster, handovers } = parts;
    const answer = channels.define<{ round: number; testimony: Testimony }>(
      'testimony',
      ({ round, testimony }, from) => {
        if (round === this.round) this.answers.set(from, testimony);
      },
    );
    this.call = channels.define('roll call', ({ round, dead }, from) => {
      for (const member of dead) {
        roster.silence(member);
        handovers.mourned.add(member);
      }
      answer(from, { round, testimony: handovers.ledger.testify(({ to }) => dead.includes(to)) });
    });
  }

  *save(): Task {
    const { core, holdings, handovers, whereabouts, checkpoints, roster } = this.parts;
    yield () => !this.isSaving;
    this.isSaving = true;
    const held = holdings.tops().map((top) => handovers.pack(top, whereabouts.labelOf(top)));
    const checkpoint = {
      tick: core.tick,
      held,
      testimony: handovers.ledger.testify(() => true),
    };
    const { openTick } = handovers.ledger;
    yield* checkpoints.write(roster.self, checkpoint);
    this.savedTick = Math.min(checkpoint.tick, openTick);
    this.isSaving = false;
  }

  /** Waits for a checkpoint that is being written, and lets no other begin. */
  *stop(): Task {
    yield () => !this.isSaving;
    this.isSaving = true;
  }

  *saveEvery(ms: number): Task {
    for (;;) {
      yield* this.parts.tasks.sleep(ms);
      yield* this.save();
    }
  }

  *watchOver(): Task {
    const { roster, core } = this.parts;
    for (let tick = 0; ;) {
      // Looking through the roster every tick would grow with the cluster.
      yield () => core.tick >= tick + 3;
      tick = core.tick;
      if (roster.inState('live', 'draining')[0] === roster.self && roster.inState('dead').length > 0)
        yield* this.takeOver();
    }
  }

  /** If it is cut short at any point, the next heir finds the same entities: the hops say which copy counts. */
  private *takeOver(): Task {
    const { roster, checkpoints, handovers, tasks } = this.parts;
    const { answers } = this;
    const [dead, living] = [roster.inState('dead'), roster.inState('live', 'draining')];
    this.round++;
    answers.clear();
    for (const member of living) this.call(member, { round: this.round, dead });
    const saved: Checkpoint[] = [];
    const savedTicks = new Map<number, number>();
    for (const member of dead) {
      const checkpoint = yield* checkpoints.read(member);
      savedTicks.set(member, checkpoint?.tick ?? -Infinity);
      if (checkpoint) saved.push(checkpoint);
    }
    yield () => living.every((member) => answers.has(member) || roster.isSilenced(member));
    if (living.some((member) => !answers.has(member))) return;
    const held = saved.flatMap((checkpoint) => checkpoint.held);
    const testimonies = saved.map(({ testimony }) => testimony);
    for (const parcel of survivors(held, testimonies, [...answers.values()], savedTicks))
      handovers.restore(withHops(parcel, 1));
    answers.clear();
    this.takeovers += dead.length;
    tasks.start(this.parts.moves.bury());
    yield* this.save();
    for (const member of dead) yield* tasks.remove(`live.server.${member}`);
    yield () => dead.every((member) => !roster.known.has(member));
    for (const member of dead) yield* checkpoints.erase(member);
  }
}
