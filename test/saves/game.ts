/** A game with one of everything that a save holds, and a way to compare worlds that does not go through a save. */
import { type AnyComponent, component, type Entity, map, MapEntityLink, prefab, protocol } from 'replicore';
import { Replicated, t, Transform2D, type World } from 'replicore';

export const Health = component('Health', {
  hp: t.int({ min: 0, max: 100, default: 100 }),
  shieldUntil: t.deadline(),
  secret: t.string({ condition: 'ownerOnly' }),
  flash: t.float({ persist: false }),
  body: t.local<object>(),
});
export const Engine = component('Engine', { fuel: t.float({ step: 0.5 }) }, { prototype: { power: t.int() } });
export const Diesel = Engine.with({ power: 70 });
const note = t.custom<{ text: string; by: Entity | null }>({
  write: (out, { text, by }) => (out.writeString(text), out.writeRef(by)),
  read: (input) => ({ text: input.readString(), by: input.readRef() }),
});
export const Bag = component('Bag', {
  held: t.ref(),
  friends: t.set(t.ref()),
  slots: t.map(t.string(), t.list(t.struct({ item: t.optional(t.ref()), count: t.int() }))),
  order: t.union({ idle: t.bool(), chase: t.ref(), build: t.prefabRef() }),
  engine: t.prototypeRef(() => Engine),
  note,
  extra: t.json(),
  seal: t.bytes(),
});
export const Burning = component('Burning', { heat: t.int({ default: 1 }) });
export const Brain = component('Brain', { plan: t.string(), foe: t.ref() }, { replicated: false });
/** No prefab lists it. */
export const Curse = component('Curse', { turns: t.int() }, { replicated: false });
export const Score = component('Score', { points: t.int() });

export const Sword = prefab('Sword', { components: [Replicated, Transform2D, Health] });
export const Hero = prefab('Hero', {
  components: [Replicated, Transform2D, Health, Bag, Brain, Burning.optional()],
  children: {
    arm: { children: { hand: { components: [Health] } } },
    hat: { components: [Transform2D] },
    shadow: { components: [Brain] },
    sword: Sword,
  },
});
export const Cart = prefab('Cart', { components: [Replicated, Transform2D, Diesel], onOwnerLeave: 'keep' });
export const Kite = prefab('Kite', { components: [Replicated.with({ parentFromEntity: false }), Transform2D, Health] });
export const Gate = prefab('Gate', {
  components: [Replicated, Transform2D, Health, MapEntityLink, Burning.optional()],
});
export const Rock = prefab('Rock', { components: [Brain] });
export const town = map('town', {
  entities: {
    north: { prefab: Gate, with: { Health: { hp: 50 } } },
    south: { prefab: Gate, with: { Burning: { heat: 3 } }, children: { sign: { prefab: Sword } } },
    guard: { prefab: Hero, with: { Transform2D: { position: { x: 5, y: 5 } } } },
    rock: { prefab: Rock },
  },
});
export const game = protocol({ name: 'realm', prefabs: [Hero, Cart, Kite, Rock], maps: [town], singletons: [Score] });

const ALL = [Transform2D, MapEntityLink, Health, Engine, Bag, Burning, Brain, Curse, Score];

export function plain(value: unknown, name: (entity: Entity) => unknown = ({ id }) => `#${id}`): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if ('despawn' in value) return name(value as Entity);
  if ('assetKind' in value) return value;
  if (value instanceof Uint8Array) return [...value];
  if (Symbol.iterator in value) return [...(value as Iterable<unknown>)].map((part) => plain(part, name));
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, plain(part, name)]));
}

/** Everything that can be read of an entity and those below it. */
export function treeOf(
  entity: Entity,
  components: readonly AnyComponent[] = ALL,
  name?: (entity: Entity) => unknown,
): unknown {
  const node = entity.node?.entity === entity ? entity.node : undefined;
  return {
    id: plain(entity, name),
    name: entity.name,
    isInNode: entity.node !== undefined,
    node: node && [node.origin, node.container?.startsWith('cell:') || node.container, node.audiences],
    values: components.map((component) => plain(entity.read(component), name)),
    children: entity.children.map((child) => treeOf(child, components, name)),
  };
}

export function stateOf(world: World, components?: readonly AnyComponent[]): unknown[] {
  const trees = world.query().flatMap((entity) => (entity.parent ? [] : [treeOf(entity, components)]));
  const keyed = trees.map((tree) => [JSON.stringify(tree), tree] as const);
  return keyed.sort(([a], [b]) => (a < b ? -1 : Number(a > b))).map(([, tree]) => tree);
}

/** Plays a little. The sample save was made of this, so it must not change. */
export function populate(world: World) {
  const loaded = world.load(town);
  const cart = world.spawn(Cart, { with: { Engine: { fuel: 1 / 3 } } });
  const hero = world.spawn(Hero, { parent: cart, with: { Transform2D: { position: { x: Math.PI, y: -0 } } } });
  const [north, sword, hand] = [loaded.find('north')!, hero.child('sword')!, hero.child('arm/hand')!];
  const [gone, freed, rock] = [world.spawn(Sword), world.spawn(Hero), world.spawn(Rock)];
  world.spawn(Kite, { parent: hero });
  Object.assign(hero.get(Health), { hp: 7, shieldUntil: 2500.5, secret: 'é漢🙂\ud800' });
  Object.assign(hero.get(Bag), {
    held: sword,
    friends: [north, gone, hand],
    slots: {
      belt: [
        { item: sword, count: 2 ** 40 },
        { item: null, count: -1 },
      ],
    },
    order: { type: 'build', value: Gate },
    engine: Diesel,
    note: { text: 'mine', by: hand },
    extra: JSON.parse('{"__proto__":[1.5,{"$ref":1}]}'),
    seal: Uint8Array.of(0, 255),
  });
  Object.assign(hero.get(Brain), { plan: 'flee', foe: north });
  hero.add(Burning, { heat: 9 });
  hero.add(Curse, { turns: 3 });
  hero.child('shadow')!.despawn();
  rock.get(Brain).foe = hero;
  rock.setParent(sword);
  gone.despawn();
  freed.child('sword')!.setParent(null);
  freed.node!.release();
  freed.child('arm')!.setParent(null);
  freed.remove(Bag);
  cart.node!.container = 'garage';
  cart.node!.audiences = ['red'];
  north.get(Health)!.hp = 1;
  loaded.find('south')!.remove(Burning);
  loaded.find('south/sign')!.despawn();
  loaded.find('guard/sword')!.setParent(north);
  loaded.find('rock')!.get(Brain)!.plan = 'sit';
  world.single(Score).get(Score).points = 12;
  return { loaded, cart, hero, sword, hand, north, gone };
}

export function failure(run: () => unknown): { code: string; message: string } {
  try {
    run();
  } catch (error) {
    return error as never;
  }
  throw new Error('It did not throw.');
}
