/** The definitions of the sample files, which are kept as they were written for version 1 of the format. */
import { component, prefab, Replicated, t } from 'replicore';

export const Health = component('Health', { hp: t.int({ min: 0, max: 100, default: 100 }) });
export const Door = component('Door', { open: t.bool(), opened: t.int({ excludeFromPrototype: true }) });
export const Switch = component('Switch', { target: t.ref(() => Door), also: t.list(t.ref()) });
export const Engine = component(
  'Engine',
  { fuel: t.float(), model: t.prototypeRef(() => Engine, { excludeFromPrototype: true }) },
  {
    prototype: { power: t.float({ default: 1 }), upgrade: t.prototypeRef(() => Engine) },
    materialize(engine, { prototype }) {
      engine.model = prototype;
    },
  },
);
export const Everything = component('Everything', {
  label: t.string({ max: 20 }),
  mood: t.enum(['calm', 'angry']),
  flags: t.flags(['wet', 'hot']),
  tint: t.color(),
  at: t.vec3(),
  seed: t.bytes(),
  drops: t.map(t.prefabRef(), t.int()),
  levels: t.map(t.int(), t.string()),
  tags: t.set(t.string()),
  pair: t.array(t.struct({ a: t.int({ default: 1 }), b: t.fixed() }), 2),
  order: t.union({ wait: t.float(), go: t.vec2() }),
  spare: t.optional(t.int()),
  notes: t.json(),
});
export const Coin = prefab('Coin', { components: [Replicated] });
