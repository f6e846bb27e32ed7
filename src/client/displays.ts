/** How this client shows each node: as its prefab says, unless the game has chosen otherwise. */
import { badArgument, show } from '../errors.js';
import type { Limits } from '../limits.js';
import type { Watch } from '../motion/input-packet.js';
import type { Display } from '../schema/handles.js';
import type { Core } from '../world/core.js';
import type { EntityImpl } from '../world/entity.js';

export class Displays {
  /** A choice holds for the role that it was made in. */
  private readonly chosen = new WeakMap<EntityImpl, { owner?: Display; others?: Display }>();
  /** The nodes that are simulated whenever another owns them. */
  private readonly simulated = new Set<EntityImpl>();

  constructor(
    private readonly core: Core,
    private readonly limits: Limits,
  ) {
    if (core.protocol.simulations.length === 0) return;
    core.signals.spawn.add((entity) => void (entity.entry.motion?.others === 'simulated' && this.review(entity)));
  }

  private isOwner(root: EntityImpl): boolean {
    return root.extra?.owner?.id === this.core.identity;
  }

  private asOthers(root: EntityImpl): Display {
    return this.chosen.get(root)?.others ?? root.entry.motion?.others ?? 'interpolated';
  }

  of(root: EntityImpl): Display {
    if (root.key < 0 && root.isProxy) return 'predicted';
    if (!root.isProxy || !this.core.protocol.simulationsOf.has(root.entry)) return 'interpolated';
    return this.isOwner(root)
      ? (this.chosen.get(root)?.owner ?? root.entry.motion?.owner ?? 'predicted')
      : this.asOthers(root);
  }

  set(root: EntityImpl, display: unknown): void {
    const isOwner = this.isOwner(root);
    const ahead = isOwner ? 'predicted' : 'simulated';
    const refuse = (problem: string): never => {
      throw badArgument(`${root.name} cannot be shown as ${show(display)}: ${problem}.`);
    };
    if (display !== 'interpolated') {
      const simulations = root.isProxy ? this.core.protocol.simulationsOf.get(root.entry) : undefined;
      if (display !== ahead)
        refuse(`this client ${isOwner ? 'owns' : 'does not own'} it. Use 'interpolated' or '${ahead}'`);
      if (!simulations) refuse('it has no simulation. Add one to the protocol');
      if (!isOwner && simulations!.some(({ sharesInputs }) => !sharesInputs))
        refuse('its simulation has shareInputs: false');
    }
    this.chosen.set(root, { ...this.chosen.get(root), [isOwner ? 'owner' : 'others']: display });
    this.review(root);
  }

  private review(root: EntityImpl): void {
    if (this.asOthers(root) === 'simulated') this.simulated.add(root);
    else this.simulated.delete(root);
  }

  /** What to ask the server for, given what it shares. Asking until it does needs no acknowledgement. */
  watches(shared: ReadonlyMap<EntityImpl, unknown>): Watch[] {
    const watches: Watch[] = [];
    let room = this.limits.simulatedNodes;
    for (const root of shared.keys()) {
      if (this.isOwner(root)) continue;
      if (this.simulated.has(root)) room--;
      else watches.push([root.key, false]);
    }
    for (const root of this.simulated) {
      if (!root.alive && !shared.has(root)) this.simulated.delete(root);
      else if (root.key > 0 && !shared.has(root) && !this.isOwner(root) && room-- > 0) watches.push([root.key, true]);
    }
    return watches;
  }
}
