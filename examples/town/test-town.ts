/** The town on a simulated network, for its tests. */
import { Transform2D, type Client, type Entity } from 'replicore';
import { TestNet, type TestNetOptions } from 'replicore/testing';
import { expect, onTestFinished } from 'vitest';
import { localPlayer, type LocalPlayer } from './page/actions.js';
import { Pad } from './page/pad.js';
import type { Join } from './server/players.js';
import { townRoom } from './server/room.js';
import { Player } from './shared/components.js';
import { poseOf, setPose, type Placed } from './shared/pose.js';
import { distance, type Point } from './shared/space.js';

export const STILL = { x: 0, z: 0 };
export const EAST = { x: 1, z: 0 };

/** Where the map parks the two carts of the central square. */
export const WAGON = { x: 7.5, z: 4 };
export const RACER = { x: -7.5, z: 4 };

export interface Visitor {
  readonly client: Client;
  /** Their player, as their own client has it. */
  readonly me: LocalPlayer;
  readonly pad: Pad;
  /** What the server has told them. */
  readonly told: string[];
}

export class TestTown {
  readonly net: TestNet<undefined, Join>;
  private readonly faults: unknown[] = [];

  constructor({ villagers = 0, ...options }: TestNetOptions & { villagers?: number } = {}) {
    this.net = new TestNet(townRoom({ villagers }), options);
    this.net.server.onError((error) => this.faults.push(error));
    onTestFinished(() => expect(this.faults).toEqual([]));
  }

  join(name: string, at?: Point): Visitor {
    const client = this.net.join({ join: { name } });
    const told: string[] = [];
    client.onError((error) => this.faults.push(error));
    client.onClose((reason) => reason.code === 'DISCONNECTION' || this.faults.push(reason));
    client.handle(Player.rpcs.tell, (_player, { text }) => told.push(text));
    this.net.settle();
    const visitor = { client, me: localPlayer(client.world)!, pad: new Pad(client), told };
    if (at) this.put(visitor, at);
    return visitor;
  }

  /** The server's own entity for a client's. */
  real({ id }: Entity): Placed {
    const entity = this.net.server.world.byId(id);
    if (!entity?.has(Transform2D)) throw new Error(`The server has no placed entity ${id}.`);
    return entity;
  }

  /** Moves a player, and waits long enough for furniture to follow. */
  put({ me }: Visitor, { x, z }: Point): void {
    setPose(this.real(me), x, z, 0);
    this.run(0.5);
  }

  run(seconds: number): void {
    this.net.step(Math.round(seconds * 30));
  }

  /** Runs at 60 frames a second, and returns what `look` saw in each. */
  film<T>(seconds: number, look: () => T): T[] {
    return Array.from({ length: Math.round(seconds * 60) }, () => {
      this.net.advance(1000 / 60);
      return look();
    });
  }
}

export function nearestTo<E extends Placed>(at: Point, entities: readonly E[]): E {
  return entities.toSorted((a, b) => distance(at, poseOf(a)) - distance(at, poseOf(b)))[0];
}

/** What a visitor's client holds of someone else's entity. */
export function seenBy({ client }: Visitor, { id }: Entity): Placed {
  const entity = client.world.byId(id);
  if (!entity?.has(Transform2D)) throw new Error(`The client does not hold entity ${id}.`);
  return entity;
}
