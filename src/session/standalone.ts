/** The `World` that games construct. It can save, which the one in a client's bundle cannot. */
import type { Protocol } from '../assets/protocol.js';
import { WorldSaves } from '../storage/save/saves.js';
import { World as HostedWorld } from '../world/world.js';

/** A set of entities. `server.world` is the original, and each `client.world` is a partial copy with the same API. */
export class World extends HostedWorld {
  /** A world that stands alone, for tools and tests. A server and a client each make their own. */
  constructor(protocol: Protocol) {
    super(protocol);
    const { core } = this;
    core.saves = new WorldSaves(core, { peers: () => core.owned.keys(), clockMoved() {} });
  }

  /** @internal A server's or a client's world is one too. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return Function.prototype[Symbol.hasInstance].call(this === World ? HostedWorld : this, value);
  }
}
