/** Keeps the drawn town in step with the client's world. */
import { Transform2D, type World } from 'replicore';
import { Cart, Door, Furniture, Item, Player, Rider, Villager } from '../shared/components.js';
import { CART_SEATS } from '../shared/kinds.js';
import { poseOf } from '../shared/pose.js';
import { CartPrefab, FurniturePrefab, ItemPrefab, PlayerPrefab, VillagerPrefab } from '../shared/prefabs.js';
import { Smoothing } from './smoothing.js';
import type { TownView } from './view/town-view.js';

export class Stage {
  private readonly smoothing = new Smoothing();

  /** Each `onSpawn` runs for what is already held, and its clean-up when that despawns or goes out of view. */
  constructor(
    private readonly world: World,
    private readonly view: TownView,
  ) {
    world.onSpawn(VillagerPrefab, (villager) => {
      view.villagers.add(villager.id, villager.get(Villager).look);
      return () => view.villagers.remove(villager.id);
    });
    world.onSpawn(PlayerPrefab, (player) => {
      const { name, look } = player.get(Player);
      view.players.add(player.id, name, look, player.node?.isOwner);
      return () => view.players.remove(player.id);
    });
    world.onSpawn(CartPrefab, (cart) => {
      const { x, z, yaw } = poseOf(cart);
      view.carts.add(cart.id, cart.get(Cart).look, x, z, yaw);
      return () => view.carts.remove(cart.id);
    });
    world.onSpawn(ItemPrefab, (item) => {
      const { x, z } = poseOf(item);
      view.items.add(item.id, item.get(Item).kind, x, z);
      return () => view.items.remove(item.id);
    });
    world.onSpawn(FurniturePrefab, (piece) => {
      const { x, z, yaw } = poseOf(piece);
      view.furniture.add(piece.id, piece.get(Furniture).kind, x, z, yaw);
      return () => view.furniture.remove(piece.id);
    });
    world.onAdd(Door, (_door, { house, open }) => view.doors.setOpen(house, open));
    world.onChange(Door, 'open', (door, open) => view.doors.setOpen(door.get(Door).house, open));
  }

  update(dt: number): void {
    const { world, view, smoothing } = this;
    for (const villager of world.query(Villager, Transform2D)) {
      const { x, z, yaw } = smoothing.advance(villager, dt);
      view.villagers.setPose(villager.id, x, z, yaw);
    }
    for (const cart of world.query(Cart, Transform2D)) {
      const { x, z, yaw } = smoothing.advance(cart, dt);
      view.carts.setPose(cart.id, x, z, yaw);
    }
    for (const player of world.query(Player, Transform2D)) {
      const { x, z, yaw } = smoothing.advance(player, dt);
      const rider = player.get(Rider);
      view.players.setPose(player.id, x, z, yaw, rider ? CART_SEATS[rider.seat].y : 0);
      if (player.node?.isOwner) view.follow(x, z);
    }
  }
}
