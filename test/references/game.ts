import { component, type Entity, message, prefab, protocol, Replicated, rpc, t, Transform2D } from 'replicore';
import type { TestNetOptions } from 'replicore/testing';
import { WatchedNet } from '../calls/watched-net.js';

export const Meat = component('Meat', { hp: t.int() });
export const Collar = component('Collar', { size: t.int() });

const deep = {
  plain: t.ref(),
  list: t.list(t.ref()),
  set: t.set(t.ref()),
  keys: t.map(t.ref(), t.int()),
  nested: t.map(t.string(), t.list(t.struct({ choice: t.optional(t.union({ who: t.ref(() => Meat), n: t.int() })) }))),
  custom: t.custom<{ who: Entity | null }>({ serialize: (stream, value) => ({ who: stream.ref(value?.who) }) }),
};

/** A reference at every depth. */
export function deepValues(who: Entity<typeof Meat>) {
  return {
    plain: who,
    list: [who, null],
    set: new Set([who]),
    keys: new Map([[who, 1]]),
    nested: new Map([['a', [{ choice: { type: 'who' as const, value: who } }]]]),
    custom: { who },
  };
}

const aim = { n: t.int(), at: t.list(t.ref()) };
export const Notes = component('Notes', deep, {
  rpcs: { down: rpc(deep, { to: 'broadcast' }), up: rpc(deep, { to: 'server', from: 'anyone' }) },
});
export const Bow = component(
  'Bow',
  { target: t.ref(), tagged: t.ref(() => Collar) },
  { rpcs: { aim: rpc(aim, { to: 'broadcast' }), glance: rpc(aim, { to: 'broadcast', channel: 'unreliable' }) } },
);
export const Quest = component('Quest', { stage: t.int(), goal: t.ref({ wait: true }) });
export const Leash = component('Leash', {
  pets: t.list(t.ref({ pull: true })),
  secret: t.ref({ pull: true, condition: 'ownerOnly' }),
});
export const Hunter = prefab('Hunter', { components: [Replicated, Transform2D, Notes, Bow, Quest, Leash] });
export const Deer = prefab('Deer', {
  components: [Replicated, Transform2D, Meat, Leash, Collar.optional()],
  children: { antlers: { components: [Meat] }, shadow: { components: [] } },
});
export const Bush = prefab('Bush', { components: [Meat] });
export const Letter = message('Letter', deep, { to: 'both' });
export const Rumour = message('Rumour', aim, { to: 'client' });
export const game = protocol({
  name: 'forest',
  tickRate: 20,
  space: { cell: 4 },
  prefabs: [Hunter, Deer, Bush],
  messages: [Letter, Rumour],
});

export const FAR = 500;

/** A client that follows its hunter, and a deer that is out of its range. */
export function start(options?: TestNetOptions) {
  const net = new WatchedNet(game, options);
  const { server } = net;
  const a = net.seat();
  const hunter = server.world.spawn(Hunter, { owner: a.connection });
  a.view.follow(hunter, { radius: 20 });
  const spawnDeer = (x = FAR) => server.world.spawn(Deer, { with: { Transform2D: { position: { x, y: 0 } } } });
  const deer = spawnDeer();
  net.settle();
  const move = (entity: Entity<typeof Transform2D>, x: number): void => {
    entity.get(Transform2D).position.x = x;
    net.settle();
  };
  return { net, server, a, hunter, deer, spawnDeer, move };
}
