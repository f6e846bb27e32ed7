/** What the town's entities know, and what players may ask of them. Carts and nitro are in vehicle/vehicle.qtn. */
import { component, message, rpc, t } from 'replicore';
import { BLOCK_KINDS, CART_SEATS, FIXTURE_KINDS, FURNITURE_KINDS, ITEM_KINDS, THROWN_KINDS } from './kinds.js';
import { BAG_SLOTS, NAME_BYTES } from './rules.js';

const look = t.int({ min: 0, max: 255 });
export const slot = t.int({ min: 0, max: BAG_SLOTS - 1 });

export const Villager = component('Villager', { look });

/** Where a villager is going. It is never sent to a client, but goes with the villager from server to server. */
export const Stroll = component(
  'Stroll',
  {
    goalX: t.float(),
    goalZ: t.float(),
    speed: t.float(),
    pauses: t.bool(),
    /** When the pause or the walk ends. A countdown would be news for other servers in every tick. */
    endsAt: t.deadline(),
    /** The crossing last headed for. */
    column: t.int(),
    row: t.int(),
    /** The block whose square holds the goal, or -1. */
    square: t.int(),
    /** Whether the villager already faces its goal, which spares the trigonometry. */
    aligned: t.bool(),
  },
  { replicated: false },
);

export const Player = component(
  'Player',
  { name: t.string({ max: NAME_BYTES }), look },
  {
    rpcs: {
      /** For passengers. A driver parks first, which is an input of the cart. */
      climbOut: rpc({}, { to: 'server' }),
      /** For the server alone, whose thrower and victim may be on two servers. */
      shove: rpc({ yaw: t.angle() }, { to: 'server' }),
      struck: rpc({ kind: t.enum(THROWN_KINDS) }, { to: 'broadcast' }),
      tell: rpc({ text: t.string() }, { to: 'owner' }),
    },
  },
);

/** Its contents are never sent to anyone but its owner. */
export const Bag = component(
  'Bag',
  {
    items: t.list(t.enum(ITEM_KINDS), { max: BAG_SLOTS, condition: 'ownerOnly' }),
    /** When the next throw may be made. */
    readyAt: t.deadline({ condition: 'ownerOnly' }),
  },
  {
    rpcs: {
      drop: rpc({ slot }, { to: 'server' }),
      handOver: rpc({ slot, to: t.ref(() => Player) }, { to: 'server' }),
    },
  },
);

/** Switched on while a player is in a cart. */
export const Rider = component('Rider', { seat: t.int({ min: 0, max: CART_SEATS.length - 1 }) });

export const Item = component(
  'Item',
  { kind: t.enum(ITEM_KINDS) },
  { rpcs: { pickUp: rpc({}, { to: 'server', from: 'anyone' }) } },
);

/** `flown` is in metres. */
export const Thrown = component('Thrown', {
  kind: t.enum(THROWN_KINDS),
  by: t.ref(() => Player),
  flown: t.float({ step: 0.01 }),
});

/** `swungAt` is when it comes to rest. */
export const Door = component(
  'Door',
  { open: t.bool(), swungAt: t.deadline() },
  { rpcs: { toggle: rpc({}, { to: 'server', from: 'anyone' }) } },
);

export const Furniture = component('Furniture', { kind: t.enum(FURNITURE_KINDS) });

/** In a cluster, the name of the server that has the cell that this lies in. */
export const Plot = component('Plot', { server: t.string() });

/** In a cluster, the name of the server that has a tab's socket. */
export const Welcome = message('Welcome', { server: t.string() }, { to: 'client' });

// These describe the scenery, which both sides read off the map.
export const Building = component(
  'Building',
  { width: t.float({ min: 3 }), depth: t.float({ min: 3 }) },
  { replicated: false },
);
export const Block = component('Block', { kind: t.enum(BLOCK_KINDS) }, { replicated: false });
export const Fixture = component('Fixture', { kind: t.enum(FIXTURE_KINDS) }, { replicated: false });
export const Start = component('Start', {});
