/** Runs a client's puppets ahead of the server, and replays them from the confirmed state when they were wrong. */
import type { SimulationDef } from '../assets/simulation.js';
import type { Limits } from '../limits.js';
import type { Entity } from '../schema/handles.js';
import type { Raw } from '../schema/values/type.js';
import type { EntityImpl } from '../world/entity.js';
import { PROXY } from '../world/flags.js';
import { setOwner } from '../world/node.js';
import { type Options, spawn, start } from '../world/spawn.js';
import type { World } from '../world/world.js';
import { type Guess, Guesses } from './guesses.js';
import type { InputLog } from './input-log.js';
import { INPUT_AGE_MS, released, ticksIn } from './inputs.js';
import type { Pictures } from './pictures.js';
import { Puppet } from './puppet.js';
import type { Rollback } from './reports.js';
import { type Birth, Runner } from './runner.js';
import type { SharedNode } from './shared-node.js';
import { repointLocalFields } from './sites.js';

type Mistake = Pick<Rollback, 'entity' | 'field'>;

function mistakeOf(entity: EntityImpl, field?: string): Mistake {
  return { entity: entity as unknown as Entity, field };
}

/** The order of the server, where what is only predicted here will get the next ids. */
function inServerOrder({ root: a }: Puppet, { root: b }: Puppet): number {
  return a.key < 0 || b.key < 0 ? Number(a.key < 0) - Number(b.key < 0) : a.key - b.key;
}

export class Predictor extends Runner {
  /** The tick that the puppets have reached. */
  tick = 0;
  /** How many ticks past the newest frame they may get. */
  readonly reach: number;
  readonly guesses = new Guesses();
  /** The nodes that the server sends what is needed for, by their roots. */
  readonly shared = new Map<EntityImpl, SharedNode>();
  puppets: Puppet[] = [];
  /** Whether the confirmed state may be of an earlier tick than its frame, and so says nothing against a prediction. */
  isUnsure = false;
  private readonly byMember = new Map<EntityImpl, Puppet>();
  /** Whether the columns have the confirmed state. */
  private isRewound = false;

  constructor(
    world: World,
    limits: Limits,
    private readonly log: InputLog,
    private readonly pictures: Pictures,
  ) {
    super(world);
    this.reach = ticksIn(Math.min(limits.rollbackMs, INPUT_AGE_MS), this.core);
  }

  puppetOf(member: EntityImpl): Puppet | undefined {
    return this.byMember.get(member);
  }

  /** Puts the confirmed state into the columns. */
  rewind(): void {
    for (const puppet of this.puppets) {
      if (puppet.isGone) continue;
      if (!this.isRewound) puppet.save(puppet.head);
      puppet.restore(puppet.confirmed);
    }
    this.isRewound = true;
  }

  /** Call when a frame's state is in the columns, before any callback can change it. */
  confirm(): void {
    if (this.guesses.bound.size > 0) this.repoint();
    for (const puppet of this.puppets) {
      if (puppet.isGone || puppet.root.key < 0) continue;
      this.shared.get(puppet.root)?.overlay();
      puppet.save(puppet.confirmed);
    }
  }

  /** What referred to a predicted spawn goes on referring to it, now that it has the server's id. */
  private repoint(): void {
    const { bound } = this.guesses;
    const ids = new Map([...bound].map(([id, { key }]) => [id, key]));
    bound.clear();
    for (const puppet of this.puppets) if (!puppet.isGone) puppet.repoint(ids);
    repointLocalFields(this.core, ids);
  }

  /**
   * Puts the predicted state back after frames, or works it out anew.
   * @param isAhead Whether a shared node is to be a puppet.
   */
  reconcile(isAhead: (root: EntityImpl) => boolean): Rollback | undefined {
    const { tick } = this.core;
    this.rewind();
    for (const puppet of this.puppets) if (this.isConfirmed(puppet)) puppet.reviewGuards();
    const refused = this.guesses.remove((guess) => guess.tick <= tick && !this.isUnsure);
    const mistake = (refused && mistakeOf(refused)) ?? (this.isUnsure ? undefined : this.firstMistake());
    const mustReplay = this.cast(isAhead) || mistake !== undefined || this.tick < tick;
    const replayedTicks = Math.max(0, this.tick - tick);
    this.isRewound = false;
    if (mustReplay) this.replay();
    else for (const puppet of this.puppets) puppet.restore(puppet.head);
    for (const { pictures } of this.puppets) for (const picture of pictures) picture.endCorrection();
    return mistake && { tick, replayedTicks, ...mistake };
  }

  /** Of any other node the server sends only rounded values, and it is about to be dismissed or is not spawned yet. */
  private isConfirmed({ isGone, root }: Puppet): boolean {
    return !isGone && this.shared.has(root);
  }

  private firstMistake(): Mistake | undefined {
    for (const puppet of this.puppets) {
      const state = this.isConfirmed(puppet) ? puppet.predictedAt(this.core.tick) : undefined;
      if (state?.alive === false) return mistakeOf(puppet.root);
      const site = state && puppet.firstError(state);
      if (site) return mistakeOf(site.entity, site.column.label);
    }
    return undefined;
  }

  /** Decides anew which nodes are puppets. @returns Whether any has joined them. */
  private cast(isAhead: (root: EntityImpl) => boolean): boolean {
    const { shared } = this;
    this.dismiss(({ root }) => root.key > 0 && !(shared.has(root) && isAhead(root)));
    const count = this.puppets.length;
    for (const node of shared.values()) {
      if (!node.root.alive) shared.delete(node.root);
      else if (!this.byMember.has(node.sites.members[0]) && isAhead(node.root)) {
        node.overlay();
        const puppet = this.enlist(node.root);
        puppet.save(puppet.confirmed);
        puppet.reviewGuards();
      }
    }
    if (this.puppets.length === count) return false;
    this.puppets.sort(inServerOrder);
    return true;
  }

  private enlist(root: EntityImpl): Puppet {
    const puppet = new Puppet(root, this.pictures, this.reach + 1);
    this.puppets.push(puppet);
    for (const member of puppet.sites.members) this.byMember.set(member, puppet);
    for (const picture of puppet.pictures) picture.beginCorrection(true);
    return puppet;
  }

  /** Lets go of the puppets that are gone, and of others. Those are interpolated from here on. */
  private dismiss(isOver: (puppet: Puppet) => boolean): void {
    let kept = 0;
    for (const puppet of this.puppets) {
      if (!puppet.isGone && !isOver(puppet)) {
        this.puppets[kept++] = puppet;
        continue;
      }
      for (const member of puppet.sites.members) this.byMember.delete(member);
      for (const picture of puppet.isGone ? [] : puppet.pictures) {
        picture.beginCorrection(false);
        this.pictures.start(picture);
        picture.endCorrection();
      }
    }
    if (kept < this.puppets.length) this.puppets.length = kept;
  }

  private replay(): void {
    const { core, guesses } = this;
    const last = this.tick;
    guesses.unspawn();
    for (const puppet of this.puppets) {
      for (const picture of puppet.pictures) picture.beginCorrection(true);
      if (puppet.root.key < 0) continue;
      puppet.resume(core.tick);
      puppet.record(core.tick);
    }
    for (this.tick = core.tick; this.tick < last;) this.step(true);
    if (guesses.remove((guess) => !guess.isSpawned)) this.dismiss(() => false);
  }

  /** Runs the ticks that have their inputs, as far as it may go. */
  advance(): void {
    const last = Math.min(this.log.tick, this.core.tick + this.reach);
    if (this.puppets.length === 0) this.tick = Math.max(this.tick, last);
    while (this.tick < last) this.step(false);
  }

  private step(isReplay: boolean): void {
    const { core, puppets } = this;
    const { simulations } = core.protocol;
    const frameTick = core.tick;
    const tick = (core.tick = ++this.tick);
    const own = this.log.rawsAt(tick);
    this.beginTick(isReplay);
    try {
      for (let i = 0; i < simulations.length; i++) {
        for (const puppet of puppets) {
          if (puppet.bornTick >= tick || !puppet.simulations.includes(simulations[i])) continue;
          const isOwn = puppet.root.extra?.owner?.id === core.identity;
          this.run(simulations[i], puppet.root, isOwn ? own[i] : this.lastInputOf(puppet, simulations[i]));
        }
      }
      for (const puppet of puppets) if (!puppet.isGone && puppet.bornTick <= tick) puppet.record(tick);
    } finally {
      core.tick = frameTick;
    }
  }

  private lastInputOf({ root, simulations }: Puppet, simulation: SimulationDef): Raw {
    const raw = this.shared.get(root)?.inputs[simulations.indexOf(simulation)];
    return raw === undefined ? simulation.input.initial : released(simulation, raw);
  }

  protected spawnNode(birth: Birth, { owner, ...options }: Options): EntityImpl {
    const known = this.guesses.find(birth);
    if (known) return this.respawn(known, options);
    const puppets: Puppet[] = [];
    const root = spawn(this.core, birth.prefab, options, (made) => {
      for (const entity of made) {
        if (entity.entry.root) entity.table.flags[entity.row] = PROXY;
        if (!entity.entry.options) continue;
        setOwner(entity, owner ?? undefined);
        puppets.push(this.enlist(entity));
        puppets.at(-1)!.bornTick = birth.tick;
      }
      this.guesses.all.push({ ...birth, made, puppets, isSpawned: true });
    });
    for (const puppet of puppets) puppet.save(puppet.confirmed);
    return root;
  }

  private respawn(guess: Guess, options: Options): EntityImpl {
    guess.isSpawned = true;
    for (const puppet of guess.puppets) if (!puppet.isGone) puppet.restore(puppet.confirmed);
    if (options.with !== undefined) start(guess.made[0], options.with);
    return guess.made[0];
  }

  despawn(entity: EntityImpl): boolean {
    const puppet = this.byMember.get(entity);
    if (puppet?.root !== entity) return false;
    puppet.setAlive(false);
    return true;
  }
}
