/** Keeps the drawn town in step with the client's world. The engine has smoothed every value that is read here. */
import { Transform2D, View, type Client, type Entity } from 'replicore';
import { bindScene } from 'replicore/three';
import { NitroBottle, SignalNitroTaken, Vehicle } from '../generated/index.js';
import { Door, Furniture, Item, Player, Rider, Thrown, Villager } from '../shared/components.js';
import { CART_SEATS } from '../shared/kinds.js';
import { drawnPoseOf, poseFrom } from '../shared/pose.js';
import {
  FurniturePrefab,
  ItemPrefab,
  NitroPrefab,
  PlayerPrefab,
  ThrownPrefab,
  VillagerPrefab,
} from '../shared/assets.js';
import { localPlayer } from './actions.js';
import { CART_BODIES, cartModel, nitroModel } from './view/carts.js';
import { furnitureModel } from './view/furniture.js';
import { itemModel, thrownModel } from './view/items.js';
import { painted } from './view/materials.js';
import { DYES } from './view/palette.js';
import type { TownView } from './view/town-view.js';

export class Stage {
  constructor(
    private readonly client: Client,
    private readonly view: TownView,
  ) {
    const { world } = client;
    const scene = bindScene(client, view.things);
    scene.keep(painted);
    for (const [asset, body] of Object.entries(CART_BODIES)) {
      scene.view(asset, (cart) => {
        if (!cart.has(Vehicle)) return null;
        const { FrontAxle, RearAxle } = world.findPrototype(cart.get(Vehicle).Prototype)!;
        return cartModel(body(cart.id % DYES.length), [FrontAxle, RearAxle], () => cart.get(Vehicle));
      });
    }
    // A bottle that this tab's cart takes vanishes at once, and the server's word is heard from that tick on.
    const takenAt = new WeakMap<Entity, number>();
    SignalNitroTaken.on(world, (bottle) => void (bottle && takenAt.set(bottle, client.predictedTick)));
    scene.prefab(NitroPrefab, (bottle) =>
      nitroModel(() => world.tick >= Math.max(bottle.get(NitroBottle).BackAt, takenAt.get(bottle) ?? 0)),
    );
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
    const showDoor = (door: Entity<typeof Door>): void => view.doors.setOpen(door.parent!.name, door.get(Door).open);
    world.onSpawn(Door, showDoor);
    world.onChange(Door, 'open', showDoor);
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
    view.ghost.show(body.get(View)?.asset ?? 'player', poseFrom(body.confirmed(Transform2D)), drawnPoseOf(body));
  }
}
