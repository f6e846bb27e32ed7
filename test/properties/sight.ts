/** A plain model of what each client may see, worked out anew each tick from what the game asked for. */
import { type AnyComponent, type Connection, type Entity, type Stop, Transform2D, type World } from 'replicore';
import { portable } from './plain.js';
import type { Bag } from './shapes.js';
import { Bird, CELL, COMPONENTS, Scout, Tag, Tower } from './yard.js';

export interface Pose {
  readonly position: { readonly x: number; readonly y: number };
  readonly rotation: number;
}

/** One entity as it stood at the end of a tick. */
export interface Fact {
  readonly name: string;
  /** The root of its hierarchy. */
  readonly top: number;
  /** Undefined unless it roots a node. */
  readonly parent: number | null | undefined;
  readonly owner: number | undefined;
  readonly local: Pose | undefined;
  readonly world: Pose | undefined;
  readonly streamsAlone: boolean;
  readonly stays: boolean;
  readonly values: ReadonlyMap<AnyComponent, Bag>;
}

/** The margins that stop flicker leave some cases open. */
export type Verdict = 'must' | 'may' | 'not';

export interface Sight {
  /** By the id of a hierarchy's root. `far` is held only if it is pulled in or stays once seen. */
  readonly holds: ReadonlyMap<number, Verdict | 'far'>;
  /** By entity and field name, for fields that have a condition or a group. */
  readonly sees: ReadonlyMap<number, Readonly<Record<string, Verdict>>>;
}

export function topOf(entity: Entity): Entity {
  let node = entity.node!;
  while (node.parent) node = node.parent;
  return node.entity;
}

export function replicated(world: World): Entity[] {
  return world.query(Tag).filter(({ node }) => node);
}

export function factsOf(world: World): Map<number, Fact> {
  const factOf = (entity: Entity): Fact => ({
    name: entity.name,
    top: topOf(entity).id,
    parent: entity.node!.entity === entity ? (entity.parent?.id ?? null) : undefined,
    owner: entity.node!.owner?.id,
    local: entity.read(Transform2D),
    world: entity.worldTransform as Pose | undefined,
    streamsAlone: entity.prefab === Bird,
    stays: entity.prefab === Tower,
    values: new Map(COMPONENTS.filter((one) => entity.has(one)).map((one) => [one, portable(entity.read(one) as Bag)])),
  });
  return new Map(replicated(world).map((entity) => [entity.id, factOf(entity)]));
}

/** What the game has asked for one connection. */
export class Wishes {
  readonly follows = new Map<Entity, { radius: number; stop: Stop }>();
  readonly subscriptions = new Map<string, Stop>();
  readonly audiences = new Map<string, Stop>();
  readonly marks = new Map<Entity, { shown: boolean; stop: Stop }>();
  groups: { group: 1 | 2; radius: number }[] = [];
  /** The entities for which each predicate says yes. */
  readonly polled = new Set<Entity>();
  readonly manual = new Set<Entity>();
  /** The roots for which visibility rules say no. */
  readonly barred = new Set<Entity>();

  constructor(readonly connection: Connection) {}

  /** @param ruled The entities that have a visibility rule of their own. */
  sight(world: World, ruled: ReadonlyMap<Entity, Stop>): Sight {
    const all = replicated(world);
    const tops = all.filter((entity) => topOf(entity) === entity);
    const sight = {
      holds: new Map(tops.map((top) => [top.id, this.holds(top, ruled)])),
      sees: new Map(all.map((entity) => [entity.id, this.sees(entity)])),
    };
    for (const followed of this.follows.keys()) if (!followed.alive) this.follows.delete(followed);
    return sight;
  }

  /** A follow lasts through the tick in which its entity ends, from a place that the model no longer knows. */
  private get hasEndedFollow(): boolean {
    return [...this.follows.keys()].some(({ alive }) => !alive);
  }

  private holds(top: Entity, ruled: ReadonlyMap<Entity, Stop>): Verdict | 'far' {
    const isPart = (root: Entity): boolean => root.alive && root.node !== undefined && topOf(root) === top;
    const marks = [...this.marks].filter(([root]) => isPart(root));
    if (marks.length > 0) return marks.every(([, { shown }]) => shown) ? 'must' : 'not';
    const { audiences, container } = top.node!;
    if (audiences.length > 0 && !audiences.some((name) => this.audiences.has(name))) return 'not';
    const judged = [...ruled.keys(), ...(top.prefab === Scout ? [top] : [])].filter(isPart);
    if (judged.some((root) => this.barred.has(root))) return 'not';
    if (container === 'world' || this.subscriptions.has(container!)) return 'must';
    if (!container!.startsWith('cell:')) return 'far';
    const beyond = Math.min(...this.distances(top).map(({ distance, radius }) => distance - radius));
    return beyond <= 0 ? 'must' : beyond <= 2 * CELL || this.hasEndedFollow ? 'may' : 'far';
  }

  private distances(entity: Entity): { distance: number; radius: number }[] {
    const { x, y } = entity.worldTransform!.position;
    return [...this.follows]
      .filter(([followed]) => followed.alive)
      .map(([followed, { radius }]) => {
        const { position } = followed.worldTransform!;
        return { distance: Math.hypot(position.x - x, position.y - y), radius };
      });
  }

  private getsGroup(entity: Entity, wanted: number): Verdict {
    const radius = this.groups.find(({ group }) => group === wanted)?.radius;
    if (radius === undefined) return 'not';
    if (radius === Infinity || !entity.worldTransform) return 'must';
    const distance = Math.min(...this.distances(entity).map((one) => one.distance));
    return distance <= radius ? 'must' : distance <= 1.1 * radius || this.hasEndedFollow ? 'may' : 'not';
  }

  private sees(entity: Entity): Record<string, Verdict> {
    const when = (holds: boolean): Verdict => (holds ? 'must' : 'not');
    const owns = entity.node!.owner === this.connection;
    return {
      own: when(owns),
      cost: when(owns),
      ownPulled: when(owns),
      others: when(!owns),
      asked: when(this.polled.has(entity)),
      told: when(this.manual.has(entity)),
      near: this.getsGroup(entity, 1),
      ownNear: owns ? this.getsGroup(entity, 2) : 'not',
    };
  }
}
