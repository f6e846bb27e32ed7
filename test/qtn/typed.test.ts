/** Output that must pass the strict compiler: the sample, extensions, supplied types and awkward names. */
import { join } from 'node:path';
import * as engine from 'replicore';
import { prefab, protocol, Replicated } from 'replicore';
import { TestNet } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { replicore } from '../cli/run.js';
import { blocksOf, pages } from '../docs/pages.js';
import { Project, SAMPLE, typeErrors } from './project.js';
import { roundTrip } from './round-trip.js';

const sample = new Project();
await replicore('gen', SAMPLE, '--out', sample.out);

const EXCLUDED =
  'ComponentPrototypeRef<Vehicle> Prototype; Byte Flags; FP Speed; FPVector3 Force; array<Wheel>[4] Wheels;';
const racing = new Project({
  'vehicle.qtn': `
    struct Wheel { FP Compression; bool Grounded; }
    struct Axle { FP Width; FP Spring; }
    component Vehicle { ${EXCLUDED.replace(/[^;]+;/g, '[ExcludeFromPrototype] $&')} FP Nitro; }
    component Garage { Vehicle Parked; [OnlyInPrototype] int Bays; }
    struct Tyre { FP Width; [ExcludeFromPrototype] FP Wear; }
    [ExcludeFromPrototype] struct Dent { FP Depth; }
    component Body { array<Tyre>[1] Tyres; list<Dent> Dents; }
    component Horn { [ReplaceTypeHint("String")] int Pitch; }
    global { int Laps; }
    event Crashed { ComponentPrototypeRef<Vehicle> Model; }`,
  'Vehicle.extension.ts': `
    import { t } from 'replicore';
    import { Axle, extend } from './generated/types.js';
    export default extend('Vehicle', {
      prototype: { EngineForce: t.fixed({ default: 130 }), BrakeForce: t.fixed(), FrontAxle: t.struct(Axle), MaxNitro: t.fixed({ default: 100 }) },
      materialize(vehicle, { prototype }) {
        vehicle.Prototype = prototype;
      },
    });`,
  'deep/Garage.extension.ts': `
    import { t } from 'replicore';
    import { extend } from '../generated/types.js';
    export default extend('Garage', { prototype: { Rent: t.int({ default: 7 }) }, materialize(garage) { garage.Parked.Nitro = 1; } });`,
  'generated/Horn.extension.ts': `
    import { rpc, t } from 'replicore';
    import { extend } from './types.js';
    export default extend('Horn', {
      rpcs: { honk: rpc({ loud: t.bool() }, { to: 'broadcast' }) },
      typeHints: { Pitch: t.enum(['low', 'high']) },
      convert: ({ Pitch }) => ({ Pitch: Pitch === 'high' ? 880 : 220 }),
    });`,
  'Globals.extension.ts': `
    import { extend } from './generated/types.js';
    export default extend('Globals', { materialize(globals) { globals.Laps = 3; } });`,
  'game.ts': `
    import type { Entity, World } from 'replicore';
    import { Garage, Horn, Vehicle, VehiclePrototype } from './generated/index.js';
    export const Racer: VehiclePrototype = VehiclePrototype.with({ Nitro: 10, MaxNitro: 250, FrontAxle: { Width: 2 } });
    export const Shrill = Horn.with({ Pitch: 'high' });
    export const Shed = Garage.with({ Bays: 2, Rent: 3 });
    export function pickUpNitro(world: World, entity: Entity<typeof Vehicle>, amount: number): void {
      const vehicle = entity.get(Vehicle);
      const max: number = world.findPrototype(vehicle.Prototype)!.MaxNitro;
      vehicle.Nitro = Math.min(vehicle.Nitro + amount, max);
    }
    export function misuse(world: World, entity: Entity<typeof Vehicle>): void {
      entity.call(Horn.rpcs.honk, { loud: true });
      // @ts-expect-error
      entity.call(Horn.rpcs.honk, { loud: 1 });
      // @ts-expect-error
      Vehicle.with({ MaxNitro: 'much' });
      // @ts-expect-error
      world.findPrototype(entity.get(Vehicle).Prototype)!.MaxNitr;
      // @ts-expect-error
      entity.get(Vehicle).MaxNitro;
      // @ts-expect-error
      entity.get(Vehicle).Wheels[0].Grounded = 1;
    }`,
});
const racingRun = await racing.gen();

const supplied = new Project({
  'tides.qtn': `
    import struct TideTable(24); import enum Weather(byte); import struct Chart(8); import component Pilot(4);
    component Port { [ExcludeFromPrototype] TideTable Tides; hash_set<Weather> Seen; Game.Chart Map; list<Verdict> Rulings; long Seed; }
    signal Ruled(Verdict verdict);`,
  'more.qtn': 'struct Chart { int Scale; } component Pilot { FP Skill; }',
  'TideTable.field.ts': `import { t } from 'replicore'; export default (options = {}) => t.struct({ high: t.fixed() }, options);`,
  'Weather.field.ts': `import { t } from 'replicore'; export default (options = {}) => t.enum(['sun', 'fog'], options);`,
  'Verdict.field.ts': `import { t } from 'replicore'; export default (options = {}) => t.string(options);`,
  'Int64.field.ts': `
    import { t } from 'replicore';
    export default (options = {}) => t.custom<bigint>(
      { write: (writer, value) => writer.writeString(String(value)), read: (reader) => BigInt(reader.readString()) },
      { ...options, default: 0n },
    );`,
  'game.ts': `
    import type { Accessor, World } from 'replicore';
    import { type Port, SignalRuled } from './generated/index.js';
    export const read = (port: Accessor<typeof Port>): [number, bigint, Set<'sun' | 'fog'>] => [port.Tides.high, port.Seed, port.Seen];
    export const listen = (world: World) => SignalRuled.on(world, (verdict) => verdict.toUpperCase());`,
});
const suppliedRun = await supplied.gen();

const AWKWARD = [
  ...new Set([
    ...Object.keys(engine),
    ...'class default await undefined Object Map Set Array WeakMap ReturnType Entity World Stop LiveValues Vec2'.split(
      ' ',
    ),
    ...'ComponentOptions ComponentPrototype Signal signal extend components defined BYTE Name Args Rpcs globalThis'.split(
      ' ',
    ),
    ...'Globals Input EventE SignalS APrototype AFields __proto__ constructor toString then type exports 船 é'.split(
      ' ',
    ),
  ]),
];
const PAYLOAD = String.raw`*/ throw 1; /* ${'`${'} \u2028 ${'\u2028'} throw 2; \" @ts-nocheck`;
const awkward = new Project({
  'names.qtn': `
    ${AWKWARD.map((name) => `component ${name} { byte ${name}; }`).join('\n')}
    component A { ${AWKWARD.map((name) => `${name} ${name};`).join(' ')} bool toString_; ComponentPrototypeRef<class> Ref; }
    enum Word { ${AWKWARD.join()} } [Flags] enum Bits { ${AWKWARD.slice(-9).map((name, i) => `${name} = ${2 ** i}`)} }
    enum Twins { X = 1, Y = X, Z = 0 } enum Nothing {} enum Wide : UInt64 { Top = 0xFFFFFFFFFFFFFFFF }
    [Flags] enum Masks { None = 0, Low = 1, Some = 7, All = -1 } union Void {} union Either { int __proto__; A default; }
    component B { Word W; Bits F; Twins T; Nothing N; Wide L; Masks M; dictionary<Masks, Void> D; Either E;
      [Tooltip("${PAYLOAD}")] int Tip; }
    input { int valueOf; } global { int toJSON; } event E { int constructor; } server event V { Either toString; }
    signal S(EntityRef this, list<EntityRef> class, dictionary<EntityRef, FPVector2> new, hash_set<int> new_, Frame f, FP* x);`,
  "*/ throw 3; '\n throw 4 \u2028 throw 5.qtn": 'struct Far {}',
  'it\'s "${x}"/B.extension.ts': 'export default {};',
});
const awkwardRun = await awkward.gen();

const chain = Array.from({ length: 62 }, (_, i) => `struct S${i} { ${i < 61 ? `S${i + 1}` : 'int'} x; }`).join('\n');
const deep = new Project({ 'deep.qtn': `${chain} component A { S0 x; } event E { S0 x; }` });
const empty = new Project({ 'empty.qtn': '' });
await Promise.all([deep.gen(), empty.gen()]);

const blocks = blocksOf(pages.find(({ path }) => path === 'docs/qtn.md')!).filter(({ code }) => code.startsWith('// '));
const manual = new Project(Object.fromEntries(blocks.map(({ code }) => [/[\w/.]+$/m.exec(code)![0], code])));
manual.write({ 'dsl/more.qtn': 'global { long Seed; }' });
const manualRun = await manual.gen();

test("the manual's example runs", async () => {
  expect(manualRun).toMatchObject({ code: 0, err: '' });
  const { game, Racer, takeNitro } = await import(join(manual.folder, 'game.ts'));
  const { world } = new TestNet(game).server;
  const car = world.spawn(Racer);
  takeNitro(world, car, 1000);
  expect(car.read((await import(manual.index)).Vehicle).Nitro).toBe(250);
});

test('all of it passes the strict compiler', () => {
  const games = [racing, supplied, manual].map(({ folder }) => join(folder, 'game.ts'));
  expect(typeErrors([...games, ...[sample, awkward, deep, empty].map(({ index }) => index)])).toEqual([]);
}, 180_000);

describe('M6, M7: a Vehicle that is declared in .qtn and extended by hand', async () => {
  // An extension may be the first of the modules to load.
  await import(join(racing.folder, 'Vehicle.extension.ts'));
  const generated = await import(racing.index);
  const { Racer, Shed, Shrill, pickUpNitro } = await import(join(racing.folder, 'game.ts'));
  const { Vehicle, VehiclePrototype, Globals, singletons } = generated;

  test('a prefab can set only Nitro', () => {
    expect(racingRun).toMatchObject({ code: 0, err: '' });
    for (const values of [{ Prototype: null }, { Flags: 1 }, { Speed: 1 }, { Force: {} }, { Wheels: [] }]) {
      expect(() => VehiclePrototype.with(values)).toThrow('excludeFromPrototype');
    }
  });

  test('nor can it set what is excluded inside a struct or a nested component', () => {
    const { Body, Garage } = generated;
    expect(() => Body.with({ Tyres: [{ Width: 1 }] })).not.toThrow();
    expect(() => Body.with({ Tyres: [{ Wear: 1 }] })).toThrow('Body.Tyres[0].Wear is marked');
    expect(() => Body.with({ Dents: [] })).toThrow('Body.Dents is marked');
    expect(() => Garage.with({ Parked: { Speed: 1 } })).toThrow('Garage.Parked.Speed is marked');
  });

  test('nitro clamps to the MaxNitro of its prototype, which a client finds too', () => {
    const prefabs = [VehiclePrototype, Racer].map((each, i) => prefab(`Car${i}`, { components: [Replicated, each] }));
    const net = new TestNet(protocol({ name: 'race', prefabs, singletons }));
    const [{ world }, client] = [net.server, net.join()];
    const cars = prefabs.map((each) => world.spawn(each));
    for (const car of cars) pickUpNitro(world, car, 500);
    net.settle();
    const seen = cars.map(({ id }) => client.world.byId(id)!.read(Vehicle));
    expect(seen.map(({ Nitro }) => Nitro)).toEqual([100, 250]);
    expect(client.world.findPrototype(seen[1].Prototype)).toMatchObject({ EngineForce: 130, FrontAxle: { Width: 2 } });
    expect(world.findPrototype(Shrill).Pitch).toBe(880);
    expect(world.findPrototype(Shed)).toMatchObject({ Bays: 2, Rent: 3 });
    expect(client.world.single(Globals).read(Globals).Laps).toBe(3);
    roundTrip(generated, 1);
  });
});

test('a supplied type replaces the stand-in and its warning', async () => {
  expect(suppliedRun).toMatchObject({ code: 0, err: '' });
  const { Port, Pilot } = await import(supplied.index);
  const Harbour = prefab('Harbour', { components: [Replicated, Port, Pilot] });
  const net = new TestNet(protocol({ name: 'tides', prefabs: [Harbour] }));
  const client = net.join();
  const values = {
    Tides: { high: 2.5 },
    Seen: new Set(['fog']),
    Map: { Scale: 5 },
    Rulings: ['no'],
    Seed: -(2n ** 63n),
  };
  Object.assign(net.server.world.spawn(Harbour).get(Port), values);
  net.settle();
  const { Seen, ...rest } = client.world.single(Port).read(Port);
  expect({ ...rest, Seen: new Set(Seen) }).toEqual(values);
  expect(() => Port.with({ Tides: {} })).toThrow('excludeFromPrototype');
});

test('a name is kept where it can be, and otherwise changed with a warning', async () => {
  expect(awkwardRun.err).not.toContain('error:');
  const game = await import(awkward.index);
  roundTrip(game, 1);
  for (const name of ['Entity', 'Map', 'Input', 'APrototype', 'FP', '船']) expect(game[name].name).toBe(name);
  for (const name of ['class', 't', 'Object', 'View']) {
    expect(game[`${name}_`].name).toBe(`${name}_`);
    expect(awkwardRun.err).toContain(`so this is exported as ${name}_.`);
  }
  expect(Object.keys(game.AFields_)).toEqual(
    expect.arrayContaining(['class', '__proto___', 'toString__', 'toString_']),
  );
  expect(game).toMatchObject({
    Twins: { X: 'X', Y: 'X' },
    WideValues: { Top: 2n ** 64n - 1n },
    Masks: ['Low', 'Bit1', 'Bit2'],
  });
  expect(awkward.output).not.toMatch(/@ts-|\u2028/);
});

test('types load at the greatest depth that is allowed', async () => roundTrip(await import(deep.index), 1));
