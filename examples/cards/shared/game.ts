/** All that travels. The order of the stock is not here, so no client can learn it. */
import { component, type Entity, prefab, protocol, Replicated, rpc, t } from 'replicore';
import { DECK, PLAYERS, RANKS, SUITS } from './rules.js';

export const NAME_LENGTH = 16;

const suit = t.enum(SUITS);
const card = t.struct({ suit, rank: t.enum(RANKS) });
// `max` counts bytes of UTF-8, and an input's `maxLength` counts units of up to three.
const name = t.string({ max: 3 * NAME_LENGTH });

/** One of the four chairs. A person owns it, or else the server does and a bot plays it. */
export const Player = component(
  'Player',
  {
    place: t.int({ min: 0, max: PLAYERS - 1 }),
    name,
    presence: t.enum(['bot', 'here', 'away']),
    wins: t.int({ min: 0 }),
    hand: t.list(card, { max: DECK.length, condition: 'ownerOnly' }),
    /** All that the others know of the hand. */
    handSize: t.int({ min: 0 }),
    lastMove: t.enum(['none', 'played', 'drew', 'passed']),
  },
  {
    rpcs: {
      deal: rpc({}, { to: 'server' }),
      /** `suit` is the one to follow, and counts only with an eight. */
      play: rpc({ card, suit }, { to: 'server' }),
      draw: rpc({}, { to: 'server' }),
    },
  },
);

export const Table = component('Table', {
  playing: t.bool(),
  top: card,
  suit,
  deckSize: t.int({ min: 0 }),
  turn: t.ref(() => Player),
  turnEndsAt: t.deadline(),
  winner: t.ref(() => Player),
});

export const Chair = prefab('Chair', { components: [Replicated, Player], onOwnerLeave: 'keep' });

export const join = { name };
export const game = protocol({ name: 'cards', prefabs: [Chair], singletons: [Table], join, tickRate: 20 });

export type PlayerEntity = Entity<typeof Player>;

/** What the lobby shows of a table. */
export type Listing = { names: string[] };
