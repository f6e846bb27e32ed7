/** A game that uses every part of the object model. */
import { component, condition, map, message, prefab, protocol, Replicated, rpc, t, Transform2D } from 'replicore';

export const CELL = 10;
export const polled = condition('polled');
export const manual = condition('manual');

export const Tag = component(
  'Tag',
  { count: t.int(), heat: t.float({ step: 0.5 }), notes: t.list(t.int()) },
  {
    rpcs: {
      shout: rpc({ serial: t.int() }, { to: 'broadcast' }),
      whisper: rpc({ serial: t.int() }, { to: 'owner' }),
      poke: rpc({ serial: t.int() }, { to: 'server', from: 'anyone' }),
    },
  },
);

export const Purse = component('Purse', {
  own: t.list(t.int(), { condition: 'ownerOnly' }),
  others: t.int({ condition: 'noOwner' }),
  asked: t.list(t.int(), { condition: polled }),
  told: t.int({ condition: manual }),
  near: t.float({ step: 0.5, group: 1 }),
  ownNear: t.int({ condition: 'ownerOnly', group: 2 }),
});

export const Buff = component('Buff', {
  level: t.int(),
  speed: t.float({ step: 0.5 }),
  marks: t.list(t.int()),
  cost: t.int({ condition: 'ownerOnly' }),
});

export const Link = component('Link', {
  to: t.ref(),
  all: t.set(t.ref()),
  buffed: t.ref(() => Buff),
  pulled: t.ref({ pull: true }),
  ownPulled: t.ref({ pull: true, condition: 'ownerOnly' }),
});

export const Aim = component('Aim', { at: t.ref({ wait: true }), power: t.int() });
export const Note = message('Note', { serial: t.int() }, { to: 'both' });
export const COMPONENTS = [Tag, Purse, Buff, Link, Aim] as const;

const body = [Transform2D, Tag] as const;
const offset = Transform2D.with({ position: { x: 2, y: 1 }, rotation: 0.5 });

export const Unit = prefab('Unit', { components: [Replicated, ...body, Purse, Buff.optional(), Link] });
export const Crate = prefab('Crate', { components: [Replicated, ...body], onOwnerLeave: 'keep' });
export const Bird = prefab('Bird', {
  components: [Replicated.with({ parentFromEntity: false }), offset, Tag, Aim, Buff.optional()],
});
export const Tower = prefab('Tower', { components: [Replicated.with({ stayOnceSeen: true }), ...body, Purse] });
export const Ledger = prefab('Ledger', { components: [Replicated, Tag, Link, Aim] });
export const Beacon = prefab('Beacon', { components: [Replicated.with({ always: true }), ...body] });
/** The server gives it a visibility rule. */
export const Scout = prefab('Scout', { components: [Replicated, ...body, Link] });
export const Cart = prefab('Cart', {
  components: [Replicated, ...body],
  children: {
    axle: { components: [offset], children: { wheel: { components: [offset, Tag, Purse, Link.optional()] } } },
    paint: {},
    seat: { components: [Replicated, offset, Tag, Purse], children: { cushion: Crate } },
    flag: Bird,
  },
});

export const PREFABS = [Unit, Unit, Crate, Bird, Tower, Ledger, Beacon, Scout, Cart];

const at = (x: number, y: number) => ({ Transform2D: { position: { x, y } } });

export const farm = map('farm', {
  entities: {
    a: { prefab: Crate, with: at(1, 1) },
    b: { prefab: Crate, with: { ...at(2, 2), Tag: { count: 4, notes: [1, 2] } } },
    c: {
      prefab: Unit,
      with: { ...at(3, 3), Buff: { level: 2 } },
      children: { pet: { prefab: Bird }, box: { prefab: Crate } },
    },
    d: { prefab: Cart, with: at(25, -12) },
    e: { prefab: Tower, with: at(-30, 20) },
    f: { prefab: Scout, with: at(4, 4) },
    g: { prefab: Cart, with: { Replicated: { stateOverride: 'runtime' } } },
    h: { prefab: Crate, with: { Replicated: { container: 'red', audiences: ['blue'] } } },
  },
});

export function yard(hasGrid: boolean) {
  const space = { cell: hasGrid ? CELL : undefined };
  // Few ticks a second, so that a short run outlasts empty feeds and waits for references.
  return protocol({
    name: 'yard',
    tickRate: 15,
    space,
    prefabs: [...new Set(PREFABS)],
    maps: [farm],
    messages: [Note],
  });
}
