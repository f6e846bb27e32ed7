/** Plays the yard at random through the public API, and notes what it asks for each client. */
import { type Client, type Entity, type Limits, type Peer, room, type Stop, Transform2D } from 'replicore';
import { TestNet } from 'replicore/testing';
import { Random } from './random.js';
import type { Bag } from './shapes.js';
import { replicated, topOf, Wishes } from './sight.js';
import { type Net, Watch } from './watch.js';
import { Aim, Buff, Cart, farm, Link, manual, Note, polled, PREFABS, Purse, Scout, Tag, yard } from './yard.js';

export interface Seat {
  readonly client: Client;
  readonly wishes: Wishes;
  /** It is given nothing, and no predicate of a field says yes to it. */
  isOutsider?: boolean;
}

export interface Call {
  readonly serial: number;
  /** Undefined for a message. */
  readonly id: number | undefined;
  /** Undefined for everyone. */
  readonly to: readonly number[] | undefined;
}

const NAMES = ['red', 'blue'];

function toggle<T>(set: Set<T>, item: T): void {
  if (!set.delete(item)) set.add(item);
}

function isAtOrAbove(entity: Entity, other: Entity | null): boolean {
  return other !== null && (other === entity || isAtOrAbove(entity, other.parent));
}

/** Gives one field that holds a number or a list another value. */
export function scribble(random: Random, values: Bag, name: string): void {
  const list = values[name];
  const items = random.several(0, 2, () => random.int(0, 9));
  if (!Array.isArray(list)) values[name] = random.pick([0, 1, random.int(-99, 99)]);
  else if (random.chance(0.2)) values[name] = items;
  else list.splice(random.int(0, list.length), random.int(0, 1), ...items);
}

export class Director {
  readonly random: Random;
  readonly net: Net;
  readonly watch: Watch;
  readonly seats: Seat[] = [];
  readonly ruled = new Map<Entity, Stop>();
  /** Entities that it leaves alone. */
  readonly offLimits = new Set<Entity>();
  /** The calls made since this was last emptied. */
  calls: Call[] = [];
  private readonly velocities = new Map<Entity, number[]>();
  private readonly wishes = new Map<Peer, Wishes>();
  private readonly acts: ((entity: Entity, seat: Seat) => unknown)[];
  private recent: Entity | undefined;
  private serial = 0;
  private loads = 0;

  constructor(seed: number, reconnectMs = 0, limits: Partial<Limits> = {}) {
    const random = (this.random = new Random(seed));
    const game = room(yard(random.chance(0.8)), { reconnectMs }, () => {});
    const { server } = (this.net = new TestNet(game, { seed, limits, nearWrap: seed % 2 === 0 }));
    this.watch = new Watch(this.net);
    server.condition(polled, (entity, connection) => this.wishes.get(connection)!.polled.has(entity));
    server.condition(manual, (entity, connection) => this.wishes.get(connection)!.manual.has(entity), { manual: true });
    server.visibility(Scout, this.isAllowed, { manual: random.chance(0.5) });
    // Each run leaves some kinds of act out, so that the others meet more often.
    const share = random.pick([0.3, 0.6, 1]);
    this.acts = [...this.treeActs(), ...this.valueActs(), ...this.viewActs()].filter(() => random.chance(share));
    this.acts.push(() => this.spawn());
    if (random.chance(0.5)) this.load();
  }

  private readonly isAllowed = (entity: Entity, connection: Peer): boolean =>
    !this.wishes.get(connection)!.barred.has(entity);

  join(link = this.random.link()): Seat {
    const client = this.net.join({ link });
    const seat = { client, wishes: new Wishes(this.net.connectionOf(client)) };
    this.wishes.set(seat.wishes.connection, seat.wishes);
    this.seats.push(seat);
    this.follow(this.spawn(), seat);
    return seat;
  }

  leave(seat: Seat): void {
    this.seats.splice(this.seats.indexOf(seat), 1);
    seat.client.close();
  }

  /** Makes up to this many random acts, and moves what is moving. */
  play(most: number): void {
    const { random } = this;
    random.several(0, most, () => random.pick(this.acts)(this.pick(), random.pick(this.seats)));
    for (const [entity, [x, y, turn]] of this.velocities) {
      const transform = entity.alive ? entity.get(Transform2D) : undefined;
      if (!transform) continue;
      transform.position.x += x;
      transform.position.y += y;
      transform.rotation += turn;
    }
  }

  private pool(): Entity[] {
    return replicated(this.net.server.world)
      .filter((entity) => !this.offLimits.has(entity))
      .sort((a, b) => a.id - b.id);
  }

  /** Often the one from before or a relative, since faults hide where several things happen to one entity. */
  private pick(): Entity {
    const { random, recent } = this;
    const pool = this.pool();
    const related =
      recent && pool.includes(recent)
        ? pool.filter((one) => one === recent || one === recent.parent || one.parent === recent)
        : [];
    if (related.length > 0 && random.chance(0.55)) return random.chance(0.6) ? recent! : random.pick(related);
    return (this.recent = random.pick(pool) ?? this.spawn());
  }

  private other(): Entity {
    return this.random.pick(this.pool());
  }

  private owner(): Peer | null {
    const seat = this.random.pick(this.seats);
    return seat.isOutsider || this.random.chance(0.3) ? null : seat.wishes.connection;
  }

  private spawn(parent?: Entity): Entity {
    const { random } = this;
    const crowd = this.pool();
    if (crowd.length > 40 && !parent) random.pick(crowd).node!.entity.despawn();
    const entity: Entity = this.net.server.world.spawn(random.pick<typeof Cart>(PREFABS as never), {
      parent,
      owner: this.owner(),
    });
    if (!parent) this.jump(entity);
    return (this.recent = entity);
  }

  private load(): void {
    if (this.loads++ < 3) this.recent = this.net.server.world.load(farm).find(this.random.pick([...'abcdefgh']));
  }

  private jump(entity: Entity): void {
    const size = this.random.pick([3, 15, 60]);
    const position = { x: this.random.between(-size, size), y: this.random.between(-size, size) };
    if (entity.has(Transform2D)) entity.get(Transform2D).position = position;
  }

  private follow(entity: Entity, { wishes }: Seat): void {
    const radius = this.random.pick([0, 5, 15, 40]);
    if (entity.has(Transform2D))
      wishes.follows.set(entity, { radius, stop: wishes.connection.view.follow(entity, { radius }) });
  }

  private reparent(entity: Entity, parent: Entity | null): void {
    const [root, above] = [entity.node!.entity, parent?.node!.entity ?? null];
    const keepWorld = this.random.chance(0.5);
    if (!isAtOrAbove(root, above)) root.setParent(above, { keepWorld });
  }

  private treeActs(): Director['acts'] {
    const { random } = this;
    return [
      (entity) => this.spawn(entity.node!.entity),
      (entity) => entity.node!.entity.despawn(),
      (entity) => random.chance(0.3) && entity.node!.release(),
      () => random.chance(0.2) && this.load(),
      (entity) => this.reparent(entity, this.other()),
      (entity) => this.reparent(this.other(), entity),
      (entity) => this.reparent(entity, null),
      (entity) => {
        // It moves from under its children, which stay where they are in the world.
        const children = entity.children.filter((child) => child.node?.entity === child);
        for (const child of children) child.setParent(null, { keepWorld: true });
        this.jump(entity);
        for (const child of children) child.setParent(entity, { keepWorld: true });
      },
      (entity) => entity.node!.give(this.owner()),
      (entity) => (entity.node!.container = random.pick([...NAMES, null, null])),
      (entity) => (entity.node!.audiences = NAMES.filter(() => random.chance(0.3))),
    ];
  }

  private valueActs(): Director['acts'] {
    const { random, net } = this;
    const write = (entity: Entity): void => {
      const component = random.pick([Tag, Purse, Buff].filter((one) => entity.has(one)));
      scribble(random, entity.get(component) as Bag, random.pick(Object.keys(entity.read(component)!)));
    };
    const note = (id: number | undefined, to?: readonly Peer[]): { serial: number } => {
      this.calls.push({ serial: ++this.serial, id, to: to?.map((peer) => peer.id) });
      return { serial: this.serial };
    };
    const referent = (): Entity | null => (random.chance(0.2) ? null : this.other());
    return [
      write,
      write,
      write,
      (entity) => this.jump(entity),
      (entity) => this.velocities.set(entity, [random.between(-2, 2), random.between(-2, 2), random.pick([0, 0.1])]),
      () => this.velocities.delete(random.pick([...this.velocities.keys()])),
      (entity) => {
        const optional = entity.name === 'wheel' ? Link : Buff;
        if (!/^(wheel|Unit|Bird|flag|pet|c)$/.test(entity.name)) return;
        random.several(1, 2, () => (entity.has(optional) ? entity.remove(optional) : entity.add(optional)));
      },
      (entity) => {
        const [link, name, target] = [
          entity.get(Link),
          random.pick(['to', 'pulled', 'ownPulled'] as const),
          referent(),
        ];
        if (link) link[name] = target;
        if (link && target?.has(Buff)) link.buffed = target;
        if (link && target && !link.all.delete(target)) link.all.add(target);
      },
      (entity) => Object.assign(entity.get(Aim) ?? {}, { at: referent(), power: random.int(0, 9) }),
      (entity) => entity.call(Tag.rpcs.shout, note(entity.id)),
      (entity) => entity.node!.owner && entity.call(Tag.rpcs.whisper, note(entity.id, [entity.node!.owner])),
      (_, { wishes: { connection } }) => net.server.send(Note, note(undefined, [connection]), connection),
    ];
  }

  private viewActs(): Director['acts'] {
    const { random, ruled } = this;
    const { server } = this.net;
    const flip = <K>(requests: Map<K, Stop>, key: K, request: () => Stop): void => {
      requests.get(key)?.();
      if (!requests.delete(key)) requests.set(key, request());
    };
    const takeBack = (requests: Map<Entity, { stop: Stop }>): void => {
      const entity = random.pick([...requests.keys()].filter((one) => !this.offLimits.has(one)));
      requests.get(entity)?.stop();
      requests.delete(entity);
    };
    const mark =
      (shown: boolean) =>
      (entity: Entity, { wishes }: Seat) => {
        const root = entity.node!.entity;
        if (wishes.marks.get(root)?.shown === shown) return;
        wishes.marks.set(root, { shown, stop: wishes.connection.view[shown ? 'show' : 'hide'](entity) });
      };
    const invalidate = (entity: Entity, { wishes }: Seat): void =>
      server.invalidate(random.pick([entity, entity, wishes.connection, undefined]));
    return [
      (entity, seat) => this.follow(entity, seat),
      (_, { wishes }) => wishes.follows.size > 1 && takeBack(wishes.follows),
      mark(true),
      mark(false),
      (_, { wishes }) => takeBack(wishes.marks),
      (_, { wishes: { subscriptions, connection } }) => {
        const name = random.pick(NAMES);
        flip(subscriptions, name, () => connection.view.subscribe(name));
      },
      (_, { wishes: { audiences, connection } }) => {
        const name = random.pick(NAMES);
        flip(audiences, name, () => connection.view.join(name));
      },
      (_, { wishes, isOutsider }) => {
        const groups = ([1, 2] as const).filter(() => !isOutsider && random.chance(0.6));
        wishes.groups = groups.map((group) => ({ group, radius: random.pick([8, 25, Infinity]) }));
        wishes.connection.view.groups(wishes.groups);
      },
      (entity, seat) => seat.isOutsider || toggle(seat.wishes.polled, entity),
      (entity, seat) => {
        if (!seat.isOutsider) toggle(seat.wishes.manual, entity);
        invalidate(entity, seat);
      },
      (entity, seat) => {
        const root = random.pick([topOf(entity), entity.node!.entity]);
        if (random.chance(0.5))
          flip(ruled, root, () => server.visibility(root, this.isAllowed, { manual: random.chance(0.5) }));
        toggle(seat.wishes.barred, root);
        invalidate(root, seat);
      },
    ];
  }
}
