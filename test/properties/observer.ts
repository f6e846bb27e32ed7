/** Checks one client after each frame: what it holds, what that reads, and what its callbacks were told. */
import { isDeepStrictEqual } from 'node:util';
import { type AnyComponent, type Client, type Entity, Transform2D } from 'replicore';
import type { Call } from './director.js';
import { portable } from './plain.js';
import { type Bag, mapValues } from './shapes.js';
import type { Fact, Pose, Sight } from './sight.js';
import { fail } from './watch.js';
import { Aim, Buff, COMPONENTS, Link, Note, Purse, Tag } from './yard.js';

export interface Moment {
  readonly facts: ReadonlyMap<number, Fact>;
  /** By connection. */
  readonly sights: ReadonlyMap<number, Sight>;
  readonly calls: readonly Call[];
}

/** What a budget and spread snapshots allow a frame. */
export interface Slack {
  /** The ticks of the last second, as of which motion may be. */
  readonly past: readonly Moment[];
  /** Whether hierarchies may still be on their way. */
  readonly isLoading: boolean;
}

const FIELDS = new Map<AnyComponent, string[]>([
  [Transform2D, ['position', 'rotation']],
  [Tag, ['count', 'heat', 'notes']],
  [Purse, ['own', 'others', 'asked', 'told', 'near', 'ownNear']],
  [Buff, ['level', 'speed', 'marks', 'cost']],
  [Link, ['to', 'all', 'buffed', 'pulled', 'ownPulled']],
  [Aim, ['at', 'power']],
]);
const [STATE, CALLS, DESPAWNS] = [0, 1, 2];

function isNearPose(a: Pose, b: Pose): boolean {
  const turn = Math.abs(Math.sin((a.rotation - b.rotation) / 2));
  return (
    Math.abs(a.position.x - b.position.x) < 0.00501 && Math.abs(a.position.y - b.position.y) < 0.00501 && turn < 0.00039
  );
}

/** Entities stay handles, so that one that has died still compares equal to itself. */
function isSame(a: unknown, b: unknown): boolean {
  const isHandle = (value: unknown): boolean => typeof value === 'object' && value !== null && 'despawn' in value;
  if (a instanceof Set && b instanceof Set) return a.size === b.size && [...a].every((one, i) => one === [...b][i]);
  return isHandle(a) || isHandle(b) ? a === b : isDeepStrictEqual(a, b);
}

export class Observer {
  /** What the callbacks alone say that the client holds, and what its components read. */
  private readonly told = new Map<Entity, Map<AnyComponent, Bag>>();
  private readonly spawned = new Map<Entity, Bag>();
  private held = new Map<number, Entity>();
  private before: Moment | undefined;
  private heard: number[] = [];
  private phase = STATE;
  private slack: Slack | undefined;
  /** Calls that may have been kept for a node that was on its way. */
  private readonly kept = new Set<number>();
  private readonly fields: [AnyComponent, string[]][];

  /** @param hearsMotion Without a listener on transforms, the client takes a shorter path. */
  constructor(
    private readonly client: Client,
    hearsMotion: boolean,
  ) {
    this.fields = [...FIELDS].filter(([component]) => hearsMotion || component !== Transform2D);
    const { world } = client;
    world.onSpawn(Tag, (entity) => {
      this.enter(STATE, 'a spawn');
      const parent = entity.node!.parent?.entity;
      if (this.spawned.has(entity) || this.held.has(entity.id)) fail('what it holds is spawned again', entity);
      if (parent && !this.spawned.has(parent)) fail('a child is spawned before its parent', entity);
      this.spawned.set(entity, { parent: entity.parent, owner: entity.node!.owner });
    });
    world.onDespawn(Tag, (entity) => {
      this.enter(DESPAWNS, 'a despawn');
      if (!this.spawned.delete(entity)) fail('what was never spawned is despawned', entity);
    });
    const relink = (link: string) => (entity: Entity, value: unknown, previous: unknown) => {
      this.enter(STATE, `a change of ${link}`);
      const links = this.spawned.get(entity)!;
      if (value === previous || links[link] !== previous)
        fail(`a change of ${link} is signalled wrongly`, entity, previous, value);
      links[link] = value;
    };
    world.onParentChange(relink('parent'));
    world.onOwnerChange(relink('owner'));
    for (const [component, names] of this.fields) this.listen(component, names);
    const hear = (serial: number): void => {
      this.enter(CALLS, 'a call');
      this.heard.push(serial);
    };
    for (const rpc of [Tag.rpcs.shout, Tag.rpcs.whisper]) client.handle(rpc, (_, { serial }) => hear(serial));
    client.handle(Note, ({ serial }) => hear(serial));
  }

  private enter(phase: number, what: string): void {
    if (phase < this.phase) fail(`${what} comes too late in its frame`);
    this.phase = phase;
  }

  private listen(component: AnyComponent, names: readonly string[]): void {
    const {
      client: { world },
      told,
    } = this;
    world.onAdd(component, (entity) => {
      this.enter(STATE, 'onAdd');
      if (told.get(entity)?.has(component)) fail(`${component.name} is added twice`, entity);
      told.set(
        entity,
        (told.get(entity) ?? new Map<AnyComponent, Bag>()).set(component, { ...entity.read(component) }),
      );
      return () => told.get(entity)!.delete(component);
    });
    for (const name of names) {
      world.onChange(component, name as never, (entity, value, previous) => {
        // A reference turns null only once its entity has been despawned.
        if (component !== Link && component !== Aim) this.enter(STATE, 'onChange');
        const values = told.get(entity)?.get(component) ?? fail(`${name} changes before onAdd`, entity);
        if (isSame(value, previous)) fail(`${name} signals without a change`, entity, value);
        if (!isSame(values[name], previous))
          fail(`${name} signals a wrong previous value`, entity, previous, values[name]);
        values[name] = value;
      });
    }
  }

  /** @param skipped The ticks since its last frame, if this one is a catch-up. */
  check(moment: Moment, skipped: readonly Moment[], slack?: Slack): void {
    this.slack = slack;
    this.heard = this.heard.filter((serial) => !this.kept.delete(serial));
    const sight = moment.sights.get(this.client.identity)!;
    const held = new Map<number, Entity>(this.client.world.query(Tag).map((entity) => [entity.id, entity]));
    this.checkHeld(moment, sight, held, skipped.length > 0);
    this.checkHandles(held);
    for (const [id, entity] of held) {
      this.checkPlace(entity, moment.facts.get(id)!, held);
      this.checkValues(entity, moment.facts.get(id)!, sight, held);
      this.checkTold(entity);
    }
    if (slack) this.keepCalls([...skipped, moment], skipped.length > 0 || slack.isLoading);
    if (skipped.length > 0) this.checkLateCalls([...skipped, moment], held);
    else this.checkCalls(moment, held);
    [this.held, this.before, this.heard, this.phase] = [held, moment, [], STATE];
  }

  private keepCalls(moments: readonly Moment[], mayWait: boolean): void {
    for (const { serial, id, to } of mayWait ? moments.flatMap(({ calls }) => calls) : []) {
      if (id !== undefined && to?.includes(this.client.identity) !== false && !this.heard.includes(serial))
        this.kept.add(serial);
    }
  }

  /** The ticks that an entity's motion may be of. */
  private factsOf(entity: Entity, fact: Fact): Fact[] {
    const past = fact.owner === this.client.identity ? [] : (this.slack?.past ?? []);
    return [fact, ...past.flatMap(({ facts }) => facts.get(entity.id) ?? [])];
  }

  private checkHeld(
    { facts }: Moment,
    { holds, sees }: Sight,
    held: ReadonlyMap<number, Entity>,
    isLate: boolean,
  ): void {
    const tops = new Set<number>();
    for (const [id, verdict] of holds) {
      const stays = verdict !== 'not' && facts.get(id)!.stays && (isLate || this.held.has(id));
      // It need not stay if it was held only as a part of another hierarchy.
      const isOpen = verdict === 'may' || stays;
      if (
        verdict === 'must' ||
        (stays && !isLate && this.before!.facts.get(id)!.top === id) ||
        (isOpen && held.has(id))
      )
        tops.add(id);
    }
    const holders = [...facts].filter(([, { values }]) => values.has(Link));
    for (const top of tops) {
      for (const [id, { values }] of holders.filter(([, fact]) => fact.top === top)) {
        const link = values.get(Link);
        for (const target of [link?.pulled, sees.get(id)!.ownPulled === 'must' && link?.ownPulled]) {
          const pulled = typeof target === 'string' ? facts.get(Number(target.slice(1)))?.top : undefined;
          if (pulled && holds.get(pulled) !== 'not') tops.add(pulled);
        }
      }
    }
    for (const [id, { top, name }] of facts) {
      // A hierarchy that is on its way is not there at all, and what was held does not go to come again.
      const isOnItsWay =
        this.slack?.isLoading && !held.has(top) && !held.has(id) && !(this.held.has(id) && holds.get(top) === 'must');
      if (tops.has(top) !== held.has(id) && !isOnItsWay)
        fail(`it ${held.has(id) ? 'holds' : 'lacks'} ${name} #${id}`, { top, verdict: holds.get(top) });
    }
    for (const [id, entity] of held) if (!facts.has(id)) fail('it holds what has left replication', entity);
  }

  private checkHandles(held: ReadonlyMap<number, Entity>): void {
    for (const [id, entity] of this.held) {
      if (held.has(id) ? held.get(id) !== entity : entity.alive)
        fail('a handle is not kept, or outlives its entity', entity);
      if (held.has(id)) continue;
      let read: unknown;
      try {
        read = entity.get(Tag);
      } catch (error) {
        read = (error as { code?: string }).code;
      }
      if (read !== 'DEAD_HANDLE' || this.client.world.byId(id)) fail('a dead handle shows something', entity, read);
    }
    if (this.spawned.size !== held.size)
      fail('spawns and despawns do not add up', [...this.spawned.keys()], [...held.values()]);
  }

  private checkPlace(entity: Entity, fact: Fact, held: ReadonlyMap<number, Entity>): void {
    if (entity.name !== fact.name) fail('an id shows another entity', entity, fact.name);
    if (entity.node!.owner?.id !== fact.owner) fail('the owner differs', entity, entity.node!.owner, fact.owner);
    const parent = held.get(fact.parent!) ?? null;
    if (fact.parent !== undefined && entity.parent !== parent)
      fail('the parent differs', entity, entity.parent, parent);
    const got = fact.streamsAlone ? (entity.worldTransform as Pose) : entity.read(Transform2D);
    const wanted = this.factsOf(entity, fact)
      .filter((then) => fact.streamsAlone || then.parent === fact.parent)
      .map((then) => (fact.streamsAlone ? then.world : then.local));
    if (wanted[0] && !wanted.some((pose) => isNearPose(got!, pose!)))
      fail('the transform differs', entity, got, wanted);
  }

  private checkValues(entity: Entity, fact: Fact, { sees }: Sight, held: ReadonlyMap<number, Entity>): void {
    const isHeld = (reference: unknown): boolean => held.has(Number(String(reference).slice(1)));
    const resolved = (value: unknown): unknown =>
      value instanceof Set
        ? new Set([...value].filter(isHeld))
        : typeof value === 'string' && !isHeld(value)
          ? null
          : value;
    for (const component of COMPONENTS as readonly AnyComponent[]) {
      const values = fact.values.get(component);
      if (entity.read(component) === undefined ? values : !values) fail(`only one side has ${component.name}`, entity);
      // Until its referent is there, a component with a `wait` reference is held back.
      if (!values || (component === Aim && !isHeld(values.at))) continue;
      const wanted = mapValues(values, (value, name) => {
        const [verdict, seen] = [sees.get(entity.id)![name] ?? 'must', entity.sees(component, name as never)];
        if (verdict === (seen ? 'not' : 'must')) fail(`it ${seen ? 'sees' : 'does not see'} ${name}`, entity);
        return seen ? resolved(value) : Array.isArray(value) ? [] : component === Link ? null : 0;
      });
      const got = portable({ ...entity.read(component) });
      for (const lane of ['heat', 'speed'].filter((name) => name in values)) {
        const value = (got as Bag)[lane];
        if (this.factsOf(entity, fact).some((then) => then.values.get(component)?.[lane] === value))
          wanted[lane] = value;
      }
      if (!isDeepStrictEqual(got, wanted)) fail(`${component.name} differs`, entity, got, wanted);
    }
  }

  private checkTold(entity: Entity): void {
    const { parent, owner } = this.spawned.get(entity)!;
    const isRoot = entity.node!.entity === entity;
    if (isRoot && (parent !== entity.parent || owner !== entity.node!.owner))
      fail('a link changed without a signal', entity);
    for (const [component, names] of this.fields) {
      const [told, values] = [this.told.get(entity)?.get(component), entity.read(component) as Bag | undefined];
      if (!told !== !values) fail(`onAdd and its clean-up disagree with has(${component.name})`, entity);
      const silent = values && names.find((name) => !isSame(told![name], values[name]));
      if (silent) fail(`${silent} changed without onChange`, entity, told![silent], values[silent]);
    }
  }

  /** The model does not know all that a view held in ticks without a frame, so some calls are open. */
  private checkLateCalls(moments: readonly Moment[], held: ReadonlyMap<number, Entity>): void {
    const { identity } = this.client;
    const verdictOf = (moment: Moment | undefined, id: number): string | undefined =>
      moment?.sights.get(identity)?.holds.get(moment.facts.get(id)?.top ?? 0);
    const due = moments.flatMap((moment, i) =>
      moment.calls.filter(({ serial, id, to }) => {
        if (to && !to.includes(identity)) return false;
        if (id === undefined) return true;
        const verdicts = [verdictOf(moments[i - 1] ?? this.before, id), verdictOf(moment, id)];
        if (verdicts.every((verdict) => verdict === 'not')) return false;
        return (verdicts.includes('must') && (held.has(id) || this.held.has(id))) || this.heard.includes(serial);
      }),
    );
    const serials = due.map(({ serial }) => serial);
    // A call that was kept for its node has let those on other nodes pass.
    const nodeOf = (serial: number): number => (this.slack && due.find((call) => call.serial === serial)?.id) ?? 0;
    const byNode = (all: number[]): number[] => [...all].sort((a, b) => nodeOf(a) - nodeOf(b));
    if (!isDeepStrictEqual(byNode(this.heard), byNode(serials)))
      fail('the calls of a catch-up differ', this.heard, due);
  }

  private checkCalls({ calls, facts }: Moment, held: ReadonlyMap<number, Entity>): void {
    const isDue = ({ serial, id, to }: Call): boolean => {
      if (to && !to.includes(this.client.identity)) return false;
      if (id === undefined || held.has(id) || this.held.has(id)) return true;
      // What came and went within the tick has no place in the model.
      return !facts.has(id) && !this.before?.facts.has(id) && this.heard.includes(serial);
    };
    const due = calls.filter(isDue);
    if (
      !isDeepStrictEqual(
        this.heard,
        due.map(({ serial }) => serial),
      )
    )
      fail('the calls differ', this.heard, due, calls);
  }
}
