/** What the town's entities know, and what players may ask of them. */
import { component, rpc, t } from 'replicore';
import { CART_SEATS, FURNITURE_KINDS, ITEM_KINDS } from './kinds.js';
import { BAG_SLOTS, NAME_BYTES } from './rules.js';
import type { Point } from './space.js';

const look = t.int({ min: 0, max: 255 });
const slot = t.int({ min: 0, max: BAG_SLOTS - 1 });

export const STILL: Readonly<Point> = Object.freeze({ x: 0, z: 0 });

export const Villager = component('Villager', { look });

export const Player = component(
  'Player',
  { name: t.string({ max: NAME_BYTES }), look },
  {
    rpcs: {
      climbOut: rpc({}, { to: 'server' }),
      tell: rpc({ text: t.string() }, { to: 'owner' }),
    },
  },
);

/** Players and carts have it. Only an owner may steer, so owning a cart is what makes a player its driver. */
export const Steering = component(
  'Steering',
  { wish: t.local<Readonly<Point>>({ default: STILL }) },
  { rpcs: { steer: rpc({ x: t.float({ min: -1, max: 1 }), z: t.float({ min: -1, max: 1 }) }, { to: 'server' }) } },
);

/** Its contents are never sent to anyone but its owner. */
export const Bag = component(
  'Bag',
  { items: t.list(t.enum(ITEM_KINDS), { max: BAG_SLOTS, condition: 'ownerOnly' }) },
  {
    rpcs: {
      drop: rpc({ slot }, { to: 'server' }),
      handOver: rpc({ slot, to: t.ref(() => Player) }, { to: 'server' }),
    },
  },
);

/** Switched on while a player is in a cart. */
export const Rider = component('Rider', { seat: t.int({ min: 0, max: CART_SEATS.length - 1 }) });

export const Cart = component('Cart', { look }, { rpcs: { climbIn: rpc({}, { to: 'server', from: 'anyone' }) } });

export const Item = component(
  'Item',
  { kind: t.enum(ITEM_KINDS) },
  { rpcs: { pickUp: rpc({}, { to: 'server', from: 'anyone' }) } },
);

/** `house` is an index in `town.houses`. */
export const Door = component(
  'Door',
  { house: t.int({ min: 0 }), open: t.bool() },
  { rpcs: { toggle: rpc({}, { to: 'server', from: 'anyone' }) } },
);

export const Furniture = component('Furniture', { kind: t.enum(FURNITURE_KINDS) });
