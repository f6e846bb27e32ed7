/** How a server gets into a world: it checks its definitions, takes a number and ids, and founds the world or joins it. */
import { Manifest } from '../assets/manifest.js';
import { ReplicationError } from '../errors.js';
import { CLUSTER_FORMAT } from './checkpoints.js';
import type { Parts } from './parts.js';
import type { Task } from './tasks.js';

/** Ids are taken in ranges of this many, and a server always has one to spare. */
const RANGE = 2 ** 20;

export interface Charter {
  readonly format: number;
  readonly definitions: ReadonlyMap<string, number>;
  /** The maps that the room's setup loads, and the first id of each. */
  readonly loads: string;
  /** The time of day of tick 0. */
  readonly epochMs: number;
  /** The server whose setup counts; 0 until one has claimed that. */
  readonly founder: number;
  /** Whether what its setup spawned is in a checkpoint. */
  readonly isFounded: boolean;
}

export class Entry {
  private spare = 0;

  constructor(private readonly parts: Parts) {}

  private get loads(): string {
    return this.parts.core.loads.map(({ layout, base }) => `${layout.map.name} at id ${base}`).join(', ') || 'no map';
  }

  *readCharter(wallMs: number): Task<Charter> {
    const { tasks, core } = this.parts;
    const { manifest } = core.protocol;
    const own = {
      format: CLUSTER_FORMAT,
      definitions: manifest.parts,
      loads: this.loads,
      epochMs: wallMs - core.nowMs,
      founder: 0,
      isFounded: false,
    };
    yield* tasks.put('world', own satisfies Charter, 0);
    const { format, definitions, loads } = (yield* tasks.get<Charter>('world'))!.value;
    const refuse = (cause: string, fix: string): never => {
      throw new ReplicationError('JIP_ERROR', `This server cannot join the world: ${cause}. ${fix}.`);
    };
    if (format !== CLUSTER_FORMAT)
      refuse(`it is in cluster format ${format}, not ${CLUSTER_FORMAT}`, 'Use the same release of Replicore on all');
    const theirs = new Manifest(definitions);
    if (theirs.hash !== manifest.hash) {
      const differences = manifest.differences(theirs).replaceAll('on the server', 'in the world');
      refuse(
        `it has other definitions: ${differences}`,
        'Build all servers from the same code, or start a world of another name',
      );
    }
    if (loads !== this.loads)
      refuse(`its setup loads ${this.loads}, and the world has ${loads}`, 'Load maps first in the setup');
    return (yield* tasks.get<Charter>('world'))!.value;
  }

  private *reserve(): Task<number> {
    const { tasks, core } = this.parts;
    for (;;) {
      const counter = yield* tasks.get<number>('ids');
      const first = Math.max(counter?.value ?? 0, core.nextKey);
      if (yield* tasks.put('ids', first + RANGE, counter?.revision ?? 0)) return first;
    }
  }

  /** A server's number is an id, and so is never used again. */
  *takeNumber(): Task<number> {
    const { core, tasks } = this.parts;
    const number = yield* this.reserve();
    this.spare = yield* this.reserve();
    [core.nextKey, core.keyLimit] = [number + 1, number + RANGE];
    tasks.start(this.keepSpare());
    return number;
  }

  private *keepSpare(): Task {
    for (;;) {
      yield () => this.spare === 0;
      this.spare = yield* this.reserve();
    }
  }

  readonly moreKeys = (count: number): void => {
    const { core } = this.parts;
    if (this.spare === 0 || count > RANGE) {
      throw new ReplicationError(
        'LIMIT_EXCEEDED',
        `A server of a cluster can take at most ${RANGE} ids at once. Spread the spawns over several ticks.`,
      );
    }
    [core.nextKey, core.keyLimit, this.spare] = [this.spare, this.spare + RANGE, 0];
  };

  /**
   * Every server has run the room's setup, and only one keeps what that spawned. The charter says which, since servers
   * that start together may not have heard of each other yet. @returns Whether this is it.
   */
  *found(): Task<boolean> {
    const { tasks, roster, recovery, checkpoints } = this.parts;
    for (;;) {
      const dead = roster.inState('dead');
      const { value: charter, revision } = (yield* tasks.get<Charter>('world'))!;
      if (charter.isFounded) return charter.founder === roster.self;
      if (charter.founder === roster.self) {
        // They were never at work, since that begins with the founding.
        for (const member of dead) {
          yield* tasks.remove(`live.server.${member}`);
          yield* checkpoints.erase(member);
        }
        yield* recovery.save();
        yield* tasks.put('world', { ...charter, isFounded: true }, revision);
      } else if (
        charter.founder === 0 ||
        roster.isSilenced(charter.founder) ||
        !(yield* tasks.get(`live.server.${charter.founder}`))
      )
        yield* tasks.put('world', { ...charter, founder: roster.self }, revision);
      else yield* tasks.sleep(50);
    }
  }
}
