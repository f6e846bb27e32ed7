import { Vector3, type Camera, type Frustum } from 'three';
import { distance, type Point } from '../../shared/space.js';
import { Crowd, DRAW_DISTANCE } from './crowd.js';

const TAG_HEIGHT = 2.65;
const onScreen = new Vector3();

interface Tag {
  readonly element: HTMLElement;
  anchor?: Vector3;
}

/** Players' figures and their name tags. */
export class Players {
  private readonly figures = new Crowd('player');
  private readonly tags = new Map<number, Tag>();
  readonly root = this.figures.root;

  constructor(private readonly layer: HTMLElement) {}

  add(id: number, name: string, look: number, isLocal = false): void {
    this.remove(id);
    const element = document.createElement('div');
    element.className = isLocal ? 'tag local' : 'tag';
    // Names are typed by users, so they must never be parsed as markup.
    element.textContent = name;
    element.hidden = true;
    this.layer.append(element);
    this.tags.set(id, { element });
    this.figures.add(id, look);
  }

  remove(id: number): void {
    this.tags.get(id)?.element.remove();
    this.tags.delete(id);
    this.figures.remove(id);
  }

  /** In the town's axes, riders too: `y` is then the height of their seat. */
  setPose(id: number, x: number, z: number, yaw: number, y = 0): void {
    this.figures.setPose(id, x, z, yaw, y);
    const tag = this.tags.get(id);
    if (tag) (tag.anchor ??= new Vector3()).set(x, y + TAG_HEIGHT, z);
  }

  update(dt: number, player: Point, frustum: Frustum, camera: Camera): void {
    this.figures.update(dt, player, frustum);
    for (const { element, anchor } of this.tags.values()) {
      if (!anchor) continue;
      // For tests, which cannot tell from the canvas where someone is drawn.
      element.dataset.at = `${anchor.x.toFixed(2)} ${anchor.z.toFixed(2)}`;
      element.hidden = distance(anchor, player) > DRAW_DISTANCE || !frustum.containsPoint(anchor);
      if (element.hidden) continue;
      onScreen.copy(anchor).project(camera);
      element.style.transform = `translate(${50 + onScreen.x * 50}vw, ${50 - onScreen.y * 50}vh) translate(-50%, -100%)`;
    }
  }
}
