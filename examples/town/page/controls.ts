/** Turns keys into calls to the server, and shows what they would do. */
import type { Client, Entity } from 'replicore';
import { Bag, Steering } from '../shared/components.js';
import { BAG_SLOTS } from '../shared/rules.js';
import { distance, type Point } from '../shared/space.js';
import { handAction, localPlayer, useAction, type LocalPlayer } from './actions.js';
import type { FollowCamera } from './view/camera.js';
import type { Hud } from './view/hud.js';

export const HELP = [
  ['WASD', 'Walk or drive'],
  ['E', 'Use'],
  [`1–${BAG_SLOTS}`, 'Choose an item'],
  ['Q', 'Drop it'],
  ['F', 'Hand it over'],
  ['Drag', 'Look around'],
] as const;

/** Smaller changes of direction are not sent, or turning the camera would make a call in every frame. */
const NOTICEABLE = 0.08;

export class Controls {
  private readonly held = new Set<string>();
  private slot = 0;
  private sent: { readonly target: Entity; readonly wish: Point } | undefined;

  constructor(
    private readonly client: Client,
    private readonly camera: FollowCamera,
    private readonly hud: Hud,
  ) {
    addEventListener('keydown', (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      this.held.add(event.code);
      if (!event.repeat) this.press(event.code);
      this.update();
    });
    addEventListener('keyup', (event) => {
      this.held.delete(event.code);
      this.update();
    });
    // A tab that loses the focus is not told when its keys are let go.
    addEventListener('blur', () => {
      this.held.clear();
      this.update();
    });
  }

  private get me(): LocalPlayer | undefined {
    return this.client.status === 'connected' ? localPlayer(this.client.world) : undefined;
  }

  update(): void {
    const { me, hud, slot } = this;
    const { world } = this.client;
    if (!me) return hud.setPrompts({});
    this.steer(me.parent?.node?.isOwner ? me.parent : me);
    hud.setInventory(me.read(Bag).items, slot, BAG_SLOTS);
    hud.setPrompts({ E: useAction(world, me)?.label, F: handAction(world, me, slot)?.label });
  }

  private press(code: string): void {
    const { me, slot } = this;
    const { world } = this.client;
    if (!me) return;
    const digit = Number(code.replace('Digit', ''));
    if (code === 'KeyE') useAction(world, me)?.run();
    else if (code === 'KeyF') handAction(world, me, slot)?.run();
    else if (code === 'KeyQ') me.call(Bag.rpcs.drop, { slot });
    else if (digit >= 1 && digit <= BAG_SLOTS) this.slot = digit - 1;
  }

  /** The server remembers the last wish, so only changes are sent. */
  private steer(target: Entity): void {
    const isHeld = (...codes: string[]): number => Number(codes.some((code) => this.held.has(code)));
    const right = isHeld('KeyD', 'ArrowRight') - isHeld('KeyA', 'ArrowLeft');
    const forward = isHeld('KeyW', 'ArrowUp') - isHeld('KeyS', 'ArrowDown');
    // Halved to keep a diagonal within the call's range: only its direction counts.
    const wish = this.camera.direction(right / 2, forward / 2);
    if (target === this.sent?.target && distance(wish, this.sent.wish) < NOTICEABLE / 2) return;
    this.sent = { target, wish };
    target.call(Steering.rpcs.steer, wish);
  }
}
