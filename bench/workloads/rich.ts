/** A seeded battle in one room. Any change to the order of the random draws changes every published figure. */
import { createRandom, TAU, wrapAngle } from './math.js';
import { DT, Mover } from './mover.js';
import { NONE, type RichEntity, type RichEvent, type RichWorkload, type Role, type Stack } from './rich-types.js';
import { type SyntheticOptions, terrain } from './synthetic.js';
import { createDraft, nameFor, packTick } from './tick.js';
import { type Tick, WORLD } from './types.js';

const COUNTS = { players: 64, vehicles: 96, creatures: 320 };
/** The mean seconds between events, for one entity. */
const EVERY = { mount: 30, dismount: 15, aim: 1, retarget: 5, playerAttack: 0.75, actorAttack: 3, loot: 10, drop: 10 };
/** The chances that something roams without a driver, that it picks a target when it looks, and that an attack hits. */
const CHANCE = { vehicleRoams: 0.25, creatureRoams: 0.5, playerTargets: 0.75, actorTargets: 0.25, hit: 0.5 };
const STACKS = { min: 4, initial: 16, max: 32 };
const VEHICLE_PACE = 3;
const TURRET_RADIANS_PER_SECOND = 1.5;
const SEAT = { x: 0.4, y: 0.9, z: 0.3, yaw: 0 };
const HAND = { x: 0.3, y: 1.2, z: 0.4, yaw: 0 };
const ROOF = { x: 0, y: 1.8, z: 0.5, yaw: 0 };
const TICKS = 750;

type Pose = typeof SEAT;

interface Unit {
  /** Holds the current health, but the first pose. */
  readonly entity: RichEntity;
  mover: Mover;
  readonly roams: boolean;
  target: Unit | null;
}

interface Player extends Unit {
  readonly stacks: Stack[];
  vehicle: Vehicle | null;
}

interface Vehicle extends Unit {
  readonly turret: { id: number; yaw: number; turn: number };
  driven: boolean;
}

class Battle {
  draft = createDraft();
  events: RichEvent[] = [];
  readonly players: Player[];
  capacity = 0;
  private readonly vehicles: Vehicle[];
  private readonly creatures: Unit[];
  private readonly freeIds: number[] = [];
  private serial = 0;

  constructor(
    private readonly random: () => number,
    scale: number,
  ) {
    const many = <T>(count: number, create: () => T) =>
      Array.from({ length: Math.max(2, Math.round(count * scale)) }, create);
    this.players = many(COUNTS.players, () => ({ ...this.createUnit('player', 1), stacks: [], vehicle: null }));
    const hulls = many(COUNTS.vehicles, () => this.createUnit('actor', CHANCE.vehicleRoams, VEHICLE_PACE));
    this.creatures = many(COUNTS.creatures, () => this.createUnit('actor', CHANCE.creatureRoams));
    this.vehicles = hulls.map((hull) => ({
      ...hull,
      turret: { id: this.attach(hull, ROOF), yaw: 0, turn: 0 },
      driven: false,
    }));
    for (const player of this.players) {
      this.attach(player, HAND);
      while (player.stacks.length < STACKS.initial) this.loot(player);
      // The battle starts in its steady state.
      if (random() < EVERY.dismount / (EVERY.mount + EVERY.dismount) && this.mount(player)) {
        Object.assign(this.draft.spawns[player.entity.id], SEAT);
      }
    }
    for (const unit of this.units()) this.retarget(unit);
  }

  step(): Tick {
    this.draft = createDraft();
    this.events = [];
    for (const player of this.players) this.stepPlayer(player);
    for (const vehicle of this.vehicles) this.stepVehicle(vehicle);
    this.stepCreatures();
    for (const unit of this.units()) {
      if (unit.target?.entity.health === 0 || this.happens(EVERY.retarget)) this.retarget(unit);
    }
    for (const player of this.players) {
      if (!this.happens(EVERY.playerAttack) || !this.attack(player)) continue;
      // The first stack is ammunition, which refills when it runs out.
      const [ammunition] = player.stacks;
      ammunition.count = ammunition.count > 0 ? ammunition.count - 1 : 30;
      this.emit('setCount', player, 0, ammunition.count);
    }
    for (const actor of [...this.vehicles, ...this.creatures]) if (this.happens(EVERY.actorAttack)) this.attack(actor);
    return packTick(this.draft);
  }

  private readonly below = (limit: number) => Math.floor(this.random() * limit);
  private readonly happens = (everySeconds: number) => this.random() < DT / everySeconds;
  private readonly units = (): Unit[] => [...this.players, ...this.vehicles, ...this.creatures];

  private emit(type: RichEvent['type'], { entity }: Unit, a: number, b = 0): void {
    this.events.push({ type, id: entity.id, a, b });
  }

  private spawn(role: Role, pose: Pose): RichEntity {
    const id = this.freeIds.pop() ?? this.capacity++;
    const entity = {
      id,
      ...pose,
      health: 1 + this.below(100),
      kind: this.below(16),
      name: nameFor(this.serial++),
      role,
    };
    this.draft.spawns.push({ ...entity });
    return entity;
  }

  private createUnit(role: Role, roamChance: number, pace = 1): Unit {
    const [x, z] = [0, 0].map(() => Math.fround(8 + this.random() * (WORLD.size - 16)));
    const entity = this.spawn(role, { x, y: Math.fround(terrain(x, z)), z, yaw: Math.fround(TAU * this.random()) });
    return { entity, mover: new Mover(entity, this.random, pace), roams: this.random() < roamChance, target: null };
  }

  private attach(parent: Unit, pose: Pose): number {
    const { id } = this.spawn('part', pose);
    this.events.push({ type: 'setParent', id, a: parent.entity.id, b: 0 });
    return id;
  }

  private place(id: number, { x, y, z, yaw }: Pose): void {
    this.draft.moveIds.push(id);
    this.draft.moves.push(x, y, z, yaw);
  }

  private placeOnGround({ entity, mover: { x, z, yaw } }: Unit): void {
    this.place(entity.id, { x, y: terrain(x, z), z, yaw });
  }

  private stepPlayer(player: Player): void {
    const { entity, vehicle, stacks } = player;
    if (!vehicle) {
      if (this.happens(EVERY.mount) && this.mount(player)) this.place(entity.id, SEAT);
      else if (player.mover.step()) this.placeOnGround(player);
    } else if (this.happens(EVERY.dismount)) {
      const { x, z, yaw } = vehicle.mover;
      player.mover = new Mover({ ...entity, x, z, yaw }, this.random);
      player.vehicle = null;
      vehicle.driven = false;
      this.emit('setParent', player, NONE);
      this.placeOnGround(player);
    }
    if (this.happens(EVERY.loot) && stacks.length < STACKS.max) this.loot(player);
    if (this.happens(EVERY.drop) && stacks.length > STACKS.min) {
      const index = 1 + this.below(stacks.length - 1);
      stacks.splice(index, 1);
      this.emit('removeStack', player, index);
    }
  }

  private mount(player: Player): boolean {
    const vehicle = this.vehicles.find((free) => !free.driven && this.random() < 8 / this.vehicles.length);
    if (!vehicle) return false;
    player.vehicle = vehicle;
    vehicle.driven = true;
    this.emit('setParent', player, vehicle.entity.id);
    return true;
  }

  private loot(player: Player): void {
    const stack = { item: this.below(1000), count: 1 + this.below(30) };
    player.stacks.push(stack);
    this.emit('addStack', player, stack.item, stack.count);
  }

  private stepVehicle(vehicle: Vehicle): void {
    if (!vehicle.driven && !vehicle.roams) return;
    if (vehicle.mover.step()) this.placeOnGround(vehicle);
    const { turret } = vehicle;
    if (this.happens(EVERY.aim)) {
      turret.turn = this.random() < 0.5 ? 0 : TURRET_RADIANS_PER_SECOND * (2 * this.random() - 1);
    }
    if (turret.turn === 0) return;
    turret.yaw = wrapAngle(turret.yaw + turret.turn * DT);
    this.place(turret.id, { ...ROOF, yaw: turret.yaw });
  }

  /** A creature that was killed in the last tick is replaced somewhere else. */
  private stepCreatures(): void {
    this.creatures.forEach((creature, index) => {
      if (creature.entity.health === 0) {
        this.draft.despawns.push(creature.entity.id);
        this.creatures[index] = this.createUnit('actor', CHANCE.creatureRoams);
      } else if (creature.roams && creature.mover.step()) this.placeOnGround(creature);
    });
    this.freeIds.push(...this.draft.despawns);
  }

  private retarget(unit: Unit): void {
    const isPlayer = unit.entity.role === 'player';
    const prey = isPlayer ? [this.creatures, this.creatures, this.vehicles, this.players][this.below(4)] : this.players;
    const chance = isPlayer ? CHANCE.playerTargets : CHANCE.actorTargets;
    const found = this.random() < chance ? prey[this.below(prey.length)] : null;
    const target = found === unit ? null : found;
    if (target === unit.target) return;
    unit.target = target;
    this.emit('setTarget', unit, target?.entity.id ?? NONE);
  }

  private attack(unit: Unit): boolean {
    const { target } = unit;
    if (!target || target.entity.health === 0 || unit.entity.health === 0) return false;
    this.emit('attack', unit, target.entity.id, this.below(16));
    if (this.random() < CHANCE.hit) this.hurt(target, unit, 5 + this.below(20));
    return true;
  }

  private hurt(victim: Unit, attacker: Unit, damage: number): void {
    const { entity } = victim;
    // Only creatures die: players and vehicles are back at full health at once.
    entity.health = Math.max(0, entity.health - damage) || (this.creatures.includes(victim) ? 0 : 100);
    this.draft.healthIds.push(entity.id);
    this.draft.healths.push(entity.health);
    if (attacker.entity.role === 'player') this.emit('hit', attacker, entity.id, damage);
    if (entity.role === 'player') this.emit('hit', victim, attacker.entity.id, damage);
  }
}

export function createRich({ scale = 1, seed = 1, ticks: tickCount = TICKS }: SyntheticOptions): RichWorkload {
  const battle = new Battle(createRandom(seed), scale);
  const initial = battle.draft.spawns;
  const initialEvents = battle.events;
  const steps = Array.from({ length: tickCount }, () => ({ tick: battle.step(), events: battle.events }));
  return {
    name: 'rich',
    hz: WORLD.hz,
    capacity: battle.capacity,
    lateJoin: false,
    initial,
    initialEvents,
    viewers: battle.players.map(({ entity }) => ({ follow: entity.id, radius: Infinity })),
    ticks: steps.map(({ tick }) => tick),
    events: steps.map(({ events }) => events),
  };
}
