/** Keeps the drawn town in step with the client's world. The engine has smoothed every value that is read here. */
import { Transform2D, type Client } from 'replicore';
import { bindScene } from 'replicore/three';
import { Cart, Door, Furniture, Item, Player, Rider, Thrown, Villager } from '../shared/components.js';
import { CART_SEATS } from '../shared/kinds.js';
import { drawnPoseOf, poseFrom } from '../shared/pose.js';
import {
  CartPrefab,
  FurniturePrefab,
  ItemPrefab,
  PlayerPrefab,
  ThrownPrefab,
  VillagerPrefab,
} from '../shared/prefabs.js';
import { localPlayer } from './actions.js';
import { cartModel } from './view/carts.js';
import { furnitureModel } from './view/furniture.js';
import { itemModel, thrownModel } from './view/items.js';
import { painted } from './view/materials.js';
import type { TownView } from './view/town-view.js';

export class Stage {
  constructor(
    private readonly client: Client,
    private readonly view: TownView,
  ) {
    const { world } = client;
    const scene = bindScene(client, view.things);
    scene.keep(painted);
    scene.prefab(CartPrefab, (cart) => cartModel(cart.get(Cart).look));
    scene.prefab(ItemPrefab, (item) => itemModel(item.get(Item).kind));
    scene.prefab(ThrownPrefab, (thrown) => thrownModel(thrown.get(Thrown).kind));
    scene.prefab(FurniturePrefab, (piece) => furnitureModel(piece.get(Furniture).kind));

    // Figures are instances of one mesh, and not objects. A clean-up runs when its entity despawns or goes out of view.
    world.onSpawn(VillagerPrefab, (villager) => {
      view.villagers.add(villager.id, villager.get(Villager).look);
      return () => view.villagers.remove(villager.id);
    });
    world.onSpawn(PlayerPrefab, (player) => {
      const { name, look } = player.get(Player);
      view.players.add(player.id, name, look, player.node?.isOwner);
      return () => view.players.remove(player.id);
    });
    world.onAdd(Door, (_door, { house, open }) => view.doors.setOpen(house, open));
    world.onChange(Door, 'open', (door, open) => view.doors.setOpen(door.get(Door).house, open));
    client.handle(Player.rpcs.struck, (player, { kind }) => {
      if (player.has(Transform2D)) view.splashes.add(drawnPoseOf(player), kind);
    });
  }

  update(showsGhost: boolean): void {
    const { view } = this;
    const { world } = this.client;
    for (const villager of world.query(Villager, Transform2D)) {
      const { position, rotation } = villager.drawn(Transform2D);
      view.villagers.setPose(villager.id, position.x, position.y, -rotation);
    }
    for (const player of world.query(Player, Transform2D)) {
      const { x, z, yaw } = drawnPoseOf(player);
      const rider = player.get(Rider);
      view.players.setPose(player.id, x, z, yaw, rider ? CART_SEATS[rider.seat].y : 0);
      if (player.node?.isOwner) view.follow(x, z);
    }
    const me = localPlayer(world);
    const body = me?.parent ?? me;
    if (!showsGhost || !body?.has(Transform2D)) return view.ghost.hide();
    view.ghost.show(body === me ? 'player' : 'cart', poseFrom(body.confirmed(Transform2D)), drawnPoseOf(body));
  }
}
