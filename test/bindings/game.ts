/** A game whose objects belong to an engine of its own. */
import { readFileSync } from 'node:fs';
import { bind, component, prefab, Properties, protocol, Replicated, simulation, t, Transform3D } from 'replicore';
import type { AnyPrefab, ReplicationConfig } from 'replicore';
import { type LinkOptions, TestNet } from 'replicore/testing';

export const Health = component('Health', {
  hp: t.int({ min: 0, max: 100, default: 100 }),
  heat: t.float(),
  items: t.list(t.string()),
  body: t.local(),
});
export const Shield = component('Shield', { charge: t.int() });
export const Aim = component('Aim', { yaw: t.angle({ ownerWrites: true }), score: t.int() });
export const Tank = prefab('Tank', {
  components: [Replicated, Transform3D, Health, Aim, Properties, Shield.optional()],
});
export const Rock = prefab('Rock', { components: [Replicated, Health] });
export const Cursor = prefab('Cursor', { components: [Replicated, Properties], ownerWrites: [Properties] });
export const Car = prefab('Car', { components: [Replicated, Transform3D, Properties] });
export const drive = simulation(Car, { speed: t.float() }, (car, { speed }) => {
  car.get(Transform3D).position.x += speed;
});
export const game = protocol({ name: 'tanks', tickRate: 50, prefabs: [Tank, Rock, Cursor, Car], simulations: [drive] });
export const TICK_MS = 20;

export const sample = readFileSync(new URL('samples/tank.v1.json', import.meta.url), 'utf8');

export class Vector {
  constructor(
    public x = 0,
    public y = 0,
    public z = 0,
  ) {}
}

export class TankObject {
  hp = 100;
  label = '';
  cargo: unknown = [];
  readonly lamp = { name: 'lamp', material: { color: { r: 1, g: 1, b: 1 } } };
  readonly turret = { yaw: 0, children: [this.lamp] };
  readonly #position = new Vector();
  #locked = false;

  get position() {
    return this.#position;
  }
  get serial() {
    return 7;
  }
  isLocked() {
    return this.#locked;
  }
  lock(locked: boolean) {
    this.#locked = locked;
  }
}

interface Setting {
  config?: ReplicationConfig;
  kind?: AnyPrefab;
  owned?: boolean;
  link?: LinkOptions;
}

/** One entity, with an object bound to it on the server and another on a client. */
export function pair({ config, kind = Tank, owned = false, link }: Setting = {}) {
  const net = new TestNet(game, { link });
  const client = net.join();
  const errors: Error[] = [];
  net.server.onError((error) => errors.push(error));
  client.onError((error) => errors.push(error));
  const entity = net.server.world.spawn(kind as typeof Tank, { owner: owned ? net.connectionOf(client) : null });
  const [original, copy] = [new TankObject(), new TankObject()];
  const sending = bind(entity, original, { config });
  net.settle();
  const proxy = client.world.byId(entity.id) as typeof entity;
  const showing = bind(proxy, copy, { config });
  net.step(30);
  return { net, client, errors, entity, proxy, original, copy, sending, showing };
}

export function failure(work: () => unknown) {
  try {
    work();
  } catch (error) {
    return error;
  }
  throw new Error('It did not throw.');
}
