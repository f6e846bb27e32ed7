/** An item is an entity while it lies on the ground, and an entry in a private list while it is carried. */
import { Transform2D, type Server } from 'replicore';
import { Bag, Item, Player, Thrown } from '../shared/components.js';
import type { ItemKind } from '../shared/kinds.js';
import { town } from '../shared/map.js';
import { poseOf, transformAt } from '../shared/pose.js';
import { ItemPrefab, PlayerPrefab, ThrownPrefab } from '../shared/assets.js';
import { BAG_SLOTS, canReach, placeNear } from '../shared/rules.js';
import type { Point } from '../shared/space.js';
import { playerOf } from './players.js';

const DROP_GAP = 1.1;

export function addItems(server: Server): void {
  const lay = (kind: ItemKind, at: Point): void => {
    server.world.spawn(ItemPrefab, { with: { Transform2D: transformAt(at), Item: { kind } } });
  };

  // Of two players who ask at once, the first gets it: neither a call nor a gathering runs for a despawned entity.
  server.handle(Item.rpcs.pickUp, (item, _args, from) => {
    const player = playerOf(from);
    if (!player || !item.has(Transform2D) || !canReach(town, poseOf(player), poseOf(item))) return;
    server.gather([item, player], () => {
      const { items } = player.get(Bag);
      if (items.length === BAG_SLOTS) return player.call(Player.rpcs.tell, { text: 'Your bag is full.' });
      items.push(item.get(Item).kind);
      item.despawn();
    });
  });

  server.handle(Bag.rpcs.drop, (player, { slot }) => {
    const { items } = player.get(Bag);
    if (slot >= items.length || !player.has(Transform2D)) return;
    lay(items.splice(slot, 1)[0], placeNear(town, poseOf(player), 0, DROP_GAP));
  });

  server.handle(Bag.rpcs.handOver, (_bag, { slot, to }, from) => {
    const giver = playerOf(from);
    const taker = to?.has(Bag) && to.has(Transform2D) ? to : undefined;
    if (!giver || !taker || giver === taker || !canReach(town, poseOf(giver), poseOf(taker))) return;
    server.gather([giver, taker], () => {
      const [given, taken] = [giver.get(Bag).items, taker.get(Bag).items];
      if (slot >= given.length) return;
      if (taken.length === BAG_SLOTS) return giver.call(Player.rpcs.tell, { text: 'They cannot take it.' });
      const [kind] = given.splice(slot, 1);
      taken.push(kind);
      taker.call(Player.rpcs.tell, { text: `${giver.get(Player).name} hands you the ${kind}.` });
    });
  });

  server.world.onDespawn(ThrownPrefab, (thrown) => {
    const { kind } = thrown.get(Thrown);
    if (kind !== 'tomato') lay(kind, poseOf(thrown));
  });

  // Not `onLeave`, which in a cluster runs where the socket was, and not where the player is.
  server.world.onDespawn(PlayerPrefab, (player) => {
    player.get(Bag).items.forEach((kind, slot) => {
      lay(kind, placeNear(town, poseOf(player), (2 * Math.PI * slot) / BAG_SLOTS, DROP_GAP));
    });
  });
}
