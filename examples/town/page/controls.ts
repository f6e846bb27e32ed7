/** Turns keys into inputs and calls to the server, and shows what they would do. */
import type { Client } from 'replicore';
import { Vehicle } from '../generated/index.js';
import { Bag } from '../shared/components.js';
import { BAG_SLOTS } from '../shared/rules.js';
import { handAction, localPlayer, throwAction, useAction, type LocalPlayer } from './actions.js';
import { Pad } from './pad.js';
import type { FollowCamera } from './view/camera.js';
import type { Hud } from './view/hud.js';

export const HELP = [
  ['WASD', 'Walk or drive'],
  ['Shift', 'Burn nitro'],
  ['E', 'Use'],
  ['Space', 'Throw'],
  [`1–${BAG_SLOTS}`, 'Choose an item'],
  ['Q', 'Drop it'],
  ['F', 'Hand it over'],
  ['Drag', 'Look around'],
] as const;

export class Controls {
  private readonly held = new Set<string>();
  private readonly pad: Pad;

  constructor(
    private readonly client: Client,
    private readonly camera: FollowCamera,
    private readonly hud: Hud,
  ) {
    this.pad = new Pad(client);
    addEventListener('keydown', (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLInputElement) return;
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
    const { me, hud, pad } = this;
    const { world } = this.client;
    const isHeld = (...codes: string[]): number => Number(codes.some((code) => this.held.has(code)));
    const right = isHeld('KeyD', 'ArrowRight') - isHeld('KeyA', 'ArrowLeft');
    const forward = isHeld('KeyW', 'ArrowUp') - isHeld('KeyS', 'ArrowDown');
    // Halved to keep a diagonal within the input's range: only its direction counts.
    pad.wish = this.camera.direction(right / 2, forward / 2);
    pad.boosts = isHeld('ShiftLeft', 'ShiftRight') > 0;
    if (!me) return hud.setPrompts({});
    const vehicle = me.parent?.get(Vehicle);
    hud.setNitro(vehicle && { left: vehicle.Nitro, most: world.findPrototype(vehicle.Prototype)!.MaxNitro });
    hud.setInventory(me.read(Bag).items, pad.slot, BAG_SLOTS);
    hud.setPrompts({
      E: useAction(world, me, pad)?.label,
      F: handAction(world, me, pad.slot)?.label,
      Space: throwAction(world, me, pad)?.label,
    });
  }

  private press(code: string): void {
    const { me, pad } = this;
    const { world } = this.client;
    if (!me) return;
    const digit = Number(code.replace('Digit', ''));
    if (code === 'KeyE') useAction(world, me, pad)?.run();
    else if (code === 'KeyF') handAction(world, me, pad.slot)?.run();
    else if (code === 'Space') throwAction(world, me, pad)?.run();
    else if (code === 'KeyQ') me.call(Bag.rpcs.drop, { slot: pad.slot });
    else if (digit >= 1 && digit <= BAG_SLOTS) pad.slot = digit - 1;
  }
}
