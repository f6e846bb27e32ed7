/** A game with something of all that travels: inputs, predicted spawns, owners' writes, every field type and call. */
import { type Codec, component, message, prefab, protocol, Replicated, rpc, simulation, t } from 'replicore';
import { type InputValues, map, Transform2D } from 'replicore';
import type { Random } from '../properties/random.js';

export const TICK_RATE = 10;
export const SIGHT = 30;

const square: Codec<{ file: number }> = { serialize: (bits, value) => ({ file: bits.bits(value?.file, 3) }) };

const goods = {
  count: t.int({ min: -9, max: 9 }),
  label: t.string({ max: 4000 }),
  mood: t.enum(['calm', 'angry', 'lost']),
  marks: t.flags(['wet', 'hot']),
  weight: t.float(),
  price: t.fixed(),
  blob: t.bytes(),
  extra: t.json(),
  square: t.custom(square),
  stock: t.map(t.string(), t.list(t.int(), { max: 4 })),
  tags: t.set(t.int()),
  prize: t.optional(t.union({ gold: t.int(), spot: t.struct({ at: t.vec3(), turn: t.quat() }) })),
};

export function someGoods(random: Random): InputValues<typeof goods> {
  const number = () => random.int(-9, 9);
  const spot = { at: { x: number(), y: 0.5, z: 0 }, turn: { x: 0, y: 1, z: 0, w: 0 } };
  return {
    count: number(),
    // Some are longer than a datagram.
    label: 'é✓a'.repeat(random.chance(0.05) ? 500 : random.int(0, 2)),
    mood: random.pick(['calm', 'angry', 'lost'] as const),
    marks: { wet: random.chance(0.5), hot: false },
    weight: random.next(),
    price: number() / 4,
    blob: Uint8Array.from(random.several(0, 3, number)),
    extra: random.pick([null, { a: [number(), 'b'] }]),
    square: { file: random.int(0, 7) },
    stock: new Map(random.several(0, 2, (i) => [`k${i}`, random.several(0, 3, number)])),
    tags: new Set(random.several(0, 2, number)),
    prize: random.pick([null, { type: 'gold', value: number() }, { type: 'spot', value: spot }] as const),
  };
}

const serial = t.int();
export const Cargo = component('Cargo', goods);
export const Pilot = component(
  'Pilot',
  {
    presses: t.int(),
    lastShot: t.ref(),
    secret: t.int({ condition: 'ownerOnly' }),
    motto: t.string({ ownerWrites: true }),
  },
  {
    rpcs: {
      up: rpc({ serial, ship: t.ref() }, { to: 'server', returns: t.int(), timeoutMs: 3_600_000 }),
      down: rpc({ serial }, { to: 'owner' }),
    },
  },
);
export const Shot = component('Shot', { by: t.ref(), ticksLeft: t.int({ default: 5 }) });
export const Parcel = message('Parcel', { serial, goods: t.optional(t.struct(goods)) }, { to: 'both' });
export const Blip = message('Blip', { serial }, { to: 'both', channel: 'unreliable' });

export const Ship = prefab('Ship', { components: [Replicated, Transform2D, Pilot] });
export const Bullet = prefab('Bullet', { components: [Replicated, Transform2D, Shot] });
export const Rock = prefab('Rock', { components: [Replicated, Transform2D, Cargo.optional()] });
export const reef = map('reef', { entities: { a: { prefab: Rock, children: { b: { prefab: Rock } } } } });

const controls = { move: t.vec2({ min: -1, max: 1, step: 0.01 }), fire: t.button() };
export const fly = simulation(Ship, controls, (ship, { move, fire }, { dt, world }) => {
  const { position } = ship.get(Transform2D);
  position.x += move.x * 10 * dt;
  position.y += move.y * 10 * dt;
  if (!fire) return;
  const pilot = ship.get(Pilot);
  pilot.presses++;
  pilot.lastShot = world.spawn(Bullet, { with: { Shot: { by: ship }, Transform2D: { position } } });
});
const drift = simulation(Bullet, {}, (bullet) => {
  bullet.get(Transform2D).position.x += 2;
  if (--bullet.get(Shot).ticksLeft === 0) bullet.despawn();
});

export const arena = protocol({
  name: 'arena',
  tickRate: TICK_RATE,
  space: { cell: 20 },
  prefabs: [Ship, Bullet, Rock],
  maps: [reef],
  messages: [Parcel, Blip],
  simulations: [fly, drift],
  join: { name: t.string({ max: 32 }) },
});
