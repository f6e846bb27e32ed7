import { prefab, Replicated, Transform2D, Transform2DVertical } from 'replicore';
import { Bag, Cart, Door, Furniture, Item, Player, Rider, Thrown, Villager } from './components.js';

export const VillagerPrefab = prefab('Villager', { components: [Replicated, Transform2D, Villager] });

export const PlayerPrefab = prefab('Player', {
  components: [Replicated, Transform2D, Player, Bag, Rider.optional()],
});

export const CartPrefab = prefab('Cart', {
  components: [Replicated, Transform2D, Cart],
  // Otherwise it would vanish with a driver who closes their tab.
  onOwnerLeave: 'keep',
});

export const ItemPrefab = prefab('Item', { components: [Replicated, Transform2D, Item] });

export const ThrownPrefab = prefab('Thrown', {
  components: [Replicated, Transform2D, Transform2DVertical, Thrown],
  onOwnerLeave: 'keep',
  // It is what hits, and not what is hit.
  rewind: false,
});

/** The door has no `Replicated` of its own, so it is part of the house's node. */
export const HousePrefab = prefab('House', {
  components: [Replicated, Transform2D],
  children: { door: { components: [Transform2D, Door] } },
});

/** A child of its house that streams on its own: a client can hold the house without it. */
export const FurniturePrefab = prefab('Furniture', {
  components: [Replicated.with({ parentFromEntity: false }), Transform2D, Furniture],
});
