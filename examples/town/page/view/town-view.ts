import { Group, Scene } from 'three';
import { houseAt } from '../../shared/collision.js';
import type { Town } from '../../shared/town.js';
import { FollowCamera } from './camera.js';
import { Crowd } from './crowd.js';
import { byId } from './dom.js';
import { Doors } from './doors.js';
import { Ghost } from './ghost.js';
import { hazeCentre } from './materials.js';
import { Players } from './players.js';
import { animate } from './props.js';
import { Renderer } from './renderer.js';
import { Scenery } from './scenery.js';
import { createSky } from './sky.js';
import { Splashes } from './splashes.js';
import { Tints } from './tints.js';

/** The drawn town. It knows nothing of the network: callers add, move and remove things by their own ids. */
export class TownView {
  readonly villagers = new Crowd('villager');
  readonly players = new Players(byId('tags'));
  readonly ghost = new Ghost();
  readonly splashes = new Splashes();
  readonly tints = new Tints();
  /** For models of carts, items and furniture. */
  readonly things = new Group().add(this.splashes.root);
  readonly doors: Doors;
  readonly camera: FollowCamera;
  private readonly scenery: Scenery;
  private readonly renderer: Renderer;
  private readonly scene = new Scene();

  /** Throws if the browser has no WebGL 2. */
  constructor(private readonly town: Town) {
    const canvas = byId('scene') as HTMLCanvasElement;
    this.renderer = new Renderer(canvas);
    this.camera = new FollowCamera(canvas);
    this.scenery = new Scenery(town);
    this.doors = new Doors(town);
    const parts = [this.scenery, this.tints, this.doors, this.villagers, this.players, this.ghost];
    this.scene.add(createSky(), this.things, ...parts.map((part) => part.root));
    this.follow(town.starts[0].x, town.starts[0].z);
  }

  /** Says where the local player is, which decides the camera, the haze, the culling and which roofs lift. */
  follow(x: number, z: number): void {
    this.camera.target.set(x, 0, z);
  }

  /** Draws a frame, `dt` seconds after the last. */
  render(dt: number): void {
    const { target: player, lens, frustum } = this.camera;
    this.renderer.fit(lens);
    this.camera.update(dt, this.isBehindWall());
    hazeCentre.set(player.x, player.z);
    this.scenery.update(player, lens.position);
    this.doors.update(dt, player);
    animate(this.things, dt);
    this.villagers.update(dt, player, frustum);
    this.players.update(dt, player, frustum, lens);
    this.renderer.draw(this.scene, lens);
  }

  private isBehindWall(): boolean {
    const { x, z } = this.camera.target;
    const back = this.camera.direction(0, -2.5);
    return (houseAt(this.town, x, z) ?? houseAt(this.town, x + back.x, z + back.z)) !== undefined;
  }
}
