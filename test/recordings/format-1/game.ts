/**
 * The game that the samples of format 1 were recorded from. Never edit it: it stands for a user's game, whose recordings
 * must open in every later release. It shares nothing with other tests, and leaves the engine's defaults unset, so that a
 * change of one shows here.
 */
import { component, condition, map, MapEntityLink, message, prefab, protocol, Replicated, rpc } from 'replicore';
import { simulation, t, Transform2D, Transform2DVertical, Transform3D, View } from 'replicore';

export const allied = condition('allied');
export const Paint = component('Paint', { gloss: t.int() });
export const Glossy = Paint.with({ gloss: 9 });
export const Stone = prefab('Stone', { components: [Replicated, Transform2D, Glossy, MapEntityLink] });

export const Kinds = component('Kinds', {
  bool: t.bool(),
  button: t.button(),
  int: t.int(),
  ranged: t.int({ min: -3, max: 12, default: 4 }),
  float: t.float(),
  stepped: t.float({ step: 0.25 }),
  angle: t.angle({ steps: 64 }),
  fixed: t.fixed(),
  deadline: t.deadline(),
  string: t.string(),
  bytes: t.bytes(),
  enum: t.enum(['low', 'mid', 'high']),
  flags: t.flags(['wet', 'hot']),
  vec2: t.vec2(),
  vec3: t.vec3({ step: 0.5 }),
  quat: t.quat({ step: 0.01 }),
  color: t.color(),
  ref: t.ref(),
  prefabRef: t.prefabRef(),
  prototypeRef: t.prototypeRef(() => Paint),
  list: t.list(t.int()),
  array: t.array(t.bool(), 3),
  map: t.map(t.string(), t.list(t.int())),
  set: t.set(t.int()),
  struct: t.struct({ name: t.string(), count: t.int() }),
  union: t.union({ walk: t.float(), say: t.string() }),
  optional: t.optional(t.int()),
  json: t.json(),
  custom: t.custom({ serialize: (bits, value) => ({ file: bits.bits(value?.file, 3), at: bits.float32(value?.at) }) }),
  local: t.local(),
});

export const Purse = component(
  'Purse',
  {
    coins: t.int({ condition: 'ownerOnly' }),
    plan: t.int({ condition: allied }),
    near: t.int({ group: 1 }),
  },
  {
    rpcs: {
      ring: rpc({ times: t.int() }, { to: 'broadcast' }),
      creak: rpc({}, { to: 'broadcast', channel: 'unreliable' }),
    },
  },
);
export const Aim = component('Aim', { at: t.ref({ wait: true }), power: t.int() });
export const Buff = component('Buff', { level: t.int() });
export const Sign = component(
  'Sign',
  { carved: t.local() },
  {
    replicated: true,
    save: (_, writer) => writer.writeString('keep out'),
    load: (value, reader) => void (value.carved = { text: reader.readString() }),
  },
);
export const News = message('News', { text: t.string() }, { to: 'client' });
export const Gust = message('Gust', { force: t.int() }, { to: 'client', channel: 'unreliable' });

export const Hero = prefab('Hero', { components: [Replicated, Transform2D, Purse, Aim, Buff.optional()] });
export const Ledger = prefab('Ledger', { components: [Replicated, Kinds, Sign] });
export const Kite = prefab('Kite', { components: [Replicated, Transform3D, View.with({ asset: 'kite.glb' })] });
export const Cart = prefab('Cart', {
  components: [Replicated, Transform2D, Transform2DVertical],
  children: { wheel: { components: [Transform2D.with({ position: { x: 1, y: 0 } }), Buff] } },
});

const stone = (x: number) => ({ prefab: Stone, with: { Transform2D: { position: { x, y: 2 } } } });
export const quarry = map('quarry', { entities: { a: stone(1), b: stone(2), far: stone(500) } });
export const walk = simulation(Hero, { x: t.float({ min: -1, max: 1 }) }, (hero, { x }) => {
  hero.get(Transform2D).position.x += x / 4;
});

export const COMPONENTS = [
  Transform2D,
  Transform2DVertical,
  Transform3D,
  View,
  MapEntityLink,
  Paint,
  Kinds,
  Purse,
  Aim,
  Buff,
  Sign,
];
export const CALLS = { ring: Purse.rpcs.ring, creak: Purse.rpcs.creak, news: News, gust: Gust };
export const game = protocol({
  name: 'sample',
  space: { cell: 20 },
  prefabs: [Stone, Hero, Ledger, Kite, Cart],
  maps: [quarry],
  messages: [News, Gust],
  simulations: [walk],
});
