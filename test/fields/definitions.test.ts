/** Mistakes that the compiler would not see, or that a JavaScript program can make. */
import { component, condition, type Field, message, prefab, protocol, Replicated, rpc, t } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';
import { expectError, Marker } from './rig.js';

const wrong = (value: unknown): never => value as never;
const Health = component('Health', { hp: t.int({ max: 9 }), regen: t.int({ excludeFromPrototype: true }) });
const nested = (levels: number): Field => (levels === 0 ? t.int() : t.list(nested(levels - 1)));

test.each<[unknown, string]>([
  [t.int, ' is a function, which is not a field type. Call it'],
  [5, ' is 5, which is not a field type. Use one of the t functions'],
  [{ x: t.int() }, ' is an object, which is not a field type. Wrap it in t.struct'],
  [[t.int()], ' is an array, which is not a field type. Use t.list'],
  [t.int(wrong(5)), ' needs an object of options'],
  [t.int(wrong({ maximum: 1 })), ' has no option "maximum". Use one of: min, max'],
  [t.int({ min: 2, max: 1 }), ' has min 2 above max 1'],
  [t.int({ min: 0.5 }), ' needs a whole number for min'],
  [t.int({ max: 1, default: 2 }), ' (its default) must be from'],
  [t.int({ max: 1, default: 2, clamp: true }), ' has the default 2, which it cannot hold'],
  [t.float({ step: 0 }), ' needs a number above 0'],
  [t.fixed({ min: 0.1, max: 0.1 }), ' has no multiple of 1/65,536'],
  [t.angle({ steps: 1 }), ' needs a whole number from 2'],
  [t.quat({ step: 0.1, steps: 64 }), ' has both step and steps'],
  [t.string({ max: 0 }), ' needs a whole number from 1'],
  [t.enum([]), ' needs a list of names'],
  [t.enum(['a', 'a']), ' lists "a" twice'],
  [t.flags(['toJSON']), ' cannot have the flag "toJSON"'],
  [t.ref(wrong(Health)), ' needs its component inside a function'],
  [t.ref(wrong(Marker)), ' needs its component inside a function'],
  [t.list(wrong(undefined)), '[] is undefined'],
  [t.list(t.int({ condition: 'ownerOnly' })), "[] cannot take the option condition. Only a component's own fields do"],
  [t.list(t.local()), '[] cannot be local'],
  [t.array(t.int(), 0), ' needs a whole number from 1 to 65536 for length'],
  [t.array(t.int(), 2, { default: [1] }), ' (its default) always has 2 elements'],
  [t.set(t.vec2()), ' needs keys that compare exactly'],
  [t.map(t.float({ step: 0.1 }), t.int()), ' needs keys that compare exactly'],
  [t.struct({}), ' has no members'],
  [t.struct({ valueOf: t.optional(t.int()) }), '.valueOf has a name that JavaScript reserves'],
  [t.union({ a: t.struct({ b: wrong(1) }) }), '.a.b is 1'],
  [t.custom(wrong({ write() {} })), ' needs a codec'],
  [t.int({ group: wrong(7) }), ': group is 7. Use one of'],
  [t.int({ condition: wrong('owner') }), ' has the condition "owner". Use'],
  [t.int({ intervalMs: -1 }), ': intervalMs must be a number'],
  [t.int({ persist: wrong(1) }), ': persist must be true or false'],
  [nested(65), `${'[]'.repeat(65)} nests types deeper than 64`],
])('a wrong field fails where its component is defined (%#)', (field, text) => {
  expectError(() => component('Box', { value: wrong(field) }), 'BAD_DEFINITION', `Box.value${text}`);
});

const withRpc = (spec: unknown) => () => component('Box', {}, { rpcs: { go: wrong(spec) } });

test.each<[() => unknown, string | RegExp]>([
  [() => component('', {}), 'A component needs a name'],
  [() => component('Box', wrong(undefined)), 'Box needs an object of fields'],
  [() => component('Box', wrong(t.int())), 'Box needs an object of fields'],
  [() => component('Box', {}, wrong({ rpc: {} })), 'The component Box has no option "rpc". Use one of: rpcs'],
  [() => component('Box', {}, { save() {} }), 'Box has only one of save and load'],
  [() => component('Box', {}, { materialize: wrong(1) }), 'Box: materialize needs a function'],
  [() => component('Box', {}, { replicated: false, beforeExtract() {} }), 'Box has replicated: false'],
  [
    () => component('Box', { a: t.int() }, { prototype: { a: t.int() } }),
    'Box has a both as a field and in its prototype',
  ],
  [withRpc(() => {}), 'Box has a function for the RPC go. Write rpcs:'],
  [withRpc(rpc({}, wrong(undefined))), 'Box.go needs an object'],
  [withRpc(rpc({}, { to: wrong('client') })), 'Box.go: to is "client". Use one of: "server", "owner", "broadcast"'],
  [withRpc(rpc({ a: wrong(t.int) }, { to: 'server' })), 'Box.go.a is a function'],
  [
    withRpc(rpc({}, { to: 'owner', returns: wrong(t.int()) })),
    'Box.go has returns, which only a call to the server takes',
  ],
  [withRpc(rpc({}, { to: 'server', channel: wrong('fast') })), 'Box.go: channel is "fast"'],
  [() => message('Chat', {}, { to: wrong('owner') }), 'The message Chat: to is "owner"'],
  [() => message('Chat', { body: t.local() }, { to: 'both' }), 'Chat.body cannot be local'],
  [() => condition(''), 'A condition needs a name'],
  [() => Health.with(wrong({ mana: 1 })), 'Health has no field "mana". It has hp, regen'],
  [() => Health.with({ hp: 10 }), 'Health.hp must be from'],
  [() => Health.with({ regen: 1 }), /Health.regen is marked excludeFromPrototype. Set it when spawning/],
])('a wrong definition names itself and the fix (%#)', (define, text) => {
  expectError(define, 'BAD_DEFINITION', text);
});

test.each([t.ref(() => Marker), t.list(t.ref(() => undefined)), t.prototypeRef(() => 5)])(
  'a reference to what is no component fails once the protocol is made (%#)',
  (value) => {
    const Thing = prefab('Thing', { components: [Replicated, component('Box', { value })] });
    expectError(() => protocol({ name: 'wrong', prefabs: [Thing] }), 'BAD_DEFINITION', /Box.value.*component/);
  },
);

test('types may nest up to the limit', () => {
  expect(component('Deep', { value: nested(64) }).name).toBe('Deep');
});

test('limits are checked', () => {
  const game = protocol({ name: 'empty', prefabs: [] });
  expectError(() => new TestNet(game, { limits: wrong({ bytes: 1 }) }), 'BAD_ARGUMENT', 'limits has no option "bytes"');
  expectError(() => new TestNet(game, { limits: { silenceMs: NaN } }), 'BAD_ARGUMENT', 'limits.silenceMs must be');
});
