import { type AnyPrefab, Client, component, map, prefab, protocol, Replicated, t, Transform2D, World } from 'replicore';
import { expect, test } from 'vitest';
import { expectError, start } from '../world/net.js';

const excluded = { excludeFromPrototype: true };
const Vehicle = component(
  'Vehicle',
  {
    Prototype: t.prototypeRef(() => Vehicle, excluded),
    Flags: t.flags(['Braking', 'Boosting'], excluded),
    Speed: t.fixed(excluded),
    Force: t.vec3({ fixed: true, ...excluded }),
    Wheels: t.array(t.struct({ Spin: t.fixed(), Grounded: t.bool() }), 4, excluded),
    Nitro: t.fixed(),
  },
  {
    prototype: {
      Engine: t.struct({ Force: t.fixed({ default: 10 }), TopSpeed: t.fixed({ default: 20 }) }),
      BrakeForce: t.fixed(),
      Axles: t.array(t.struct({ Offset: t.fixed(), Steers: t.bool() }), 2),
      MaxNitro: t.fixed({ default: 100 }),
    },
    materialize(vehicle, { prototype }) {
      vehicle.Prototype = prototype;
    },
  },
);
const Hauler = Vehicle.with({ Nitro: 5, BrakeForce: 9 }).named('Hauler');
const Racer = Vehicle.with({ Engine: { TopSpeed: 60 }, MaxNitro: 250 }).named('Racer');
const Cart = prefab('Cart', { components: [Replicated, Hauler] });
const FastCart = prefab('FastCart', { extends: Cart, components: [Racer] });

test('M7: a Vehicle finds its settings through the prototype that materialize stored, and nitro clamps to them', () => {
  const { world, joined } = start(protocol({ name: 'm7', prefabs: [Cart, FastCart] }));
  const carts = [world.spawn(Cart), world.spawn(FastCart)];
  expect(carts.map((cart) => cart.get(Vehicle).Nitro)).toEqual([5, 0]);
  for (const cart of carts) {
    const vehicle = cart.get(Vehicle);
    vehicle.Nitro = Math.min(vehicle.Nitro + 1000, world.findPrototype(vehicle.Prototype)!.MaxNitro);
  }
  const seen = joined().world;
  const [slow, fast] = carts.map(({ id }) => seen.byId(id)!.read(Vehicle)!);
  expect([slow.Nitro, fast.Nitro, fast.Wheels.length]).toEqual([100, 250, 4]);
  expect(slow.Prototype).toBe(Hauler);
  expect(seen.findPrototype(fast.Prototype)).toMatchObject({ Engine: { Force: 10, TopSpeed: 60 }, BrakeForce: 0 });
});

test.for(['Prototype', 'Flags', 'Speed', 'Force', 'Wheels'])(
  'M2, M7: a prefab or map cannot set the excluded %s',
  (field) => {
    const values = { [field]: null };
    expectError(() => Vehicle.with(values), 'BAD_DEFINITION', `Vehicle.${field} is marked excludeFromPrototype`);
    expectError(
      () => map('m', { entities: { a: { prefab: Cart, with: { Vehicle: values } } } }),
      'BAD_DEFINITION',
      'exclude',
    );
  },
);

test('M2: materialize gets the extra data, which is frozen and never sent', () => {
  const sizes = ['', 'x'.repeat(5000)].map((story) => {
    const told: string[] = [];
    const Book = component(
      'Book',
      { page: t.int() },
      {
        prototype: { story: t.string(), pages: t.list(t.int()) },
        materialize(_book, { data }) {
          told.push(data.story);
          expect([data, data.pages].every(Object.isFrozen)).toBe(true);
        },
      },
    );
    const Tome = prefab('Tome', { components: [Replicated, Book.with({ story })] });
    const { world, joined } = start(protocol({ name: 'books', prefabs: [Tome] }));
    world.spawn(Tome);
    const { stats } = joined();
    expect(told).toEqual([story, story]);
    return stats.bytesReceived;
  });
  expect(sizes[1]).toBe(sizes[0]);
});

test('M1: assets are frozen, and a client whose prototype differs is refused with its name', () => {
  const land = map('land', { entities: { a: { prefab: Cart } } });
  expect([Vehicle, Racer, Cart, land].every(Object.isFrozen)).toBe(true);
  const game = (MaxNitro: number) =>
    protocol({ name: 'm1', prefabs: [Cart], prototypes: [Vehicle.with({ MaxNitro }).named('Spare')] });
  expect(game(1).hash).toBe(game(1).hash);
  const { net } = start(game(1));
  const toClient: Uint8Array[] = [];
  const endpoint = net.server.accept({ send: (bytes) => void toClient.push(bytes.slice()), close() {} });
  const client = new Client(game(2), { send: (bytes) => endpoint.receive(bytes.slice(), 0), close() {} });
  for (let round = 0; round < 4; round++) {
    client.update(0);
    net.step();
    for (const bytes of toClient.splice(0)) client.receive(bytes, 0);
  }
  expect(client.closeReason).toMatchObject({
    code: 'JIP_ERROR',
    message: expect.stringContaining('prototype Spare differs'),
  });
});

test('a variant lays its values over those of its base, down to the members of a struct', () => {
  const Base = prefab('Base', { components: [Replicated, Hauler, Transform2D.with({ position: { x: 1, y: 2 } })] });
  const changes = [Transform2D.with({ position: { x: 7 } }), Vehicle.with({ MaxNitro: 3 })];
  const [Variant, Same] = [changes, [Vehicle]].map((components, i) => prefab(`V${i}`, { extends: Base, components }));
  const world = new World(protocol({ name: 'variants', prefabs: [Variant, Same] }));
  const entity = world.spawn(Variant);
  expect(entity.read(Transform2D)!.position).toEqual({ x: 7, y: 2 });
  expect(world.findPrototype(entity.get(Vehicle)!.Prototype)).toMatchObject({ Nitro: 5, BrakeForce: 9, MaxNitro: 3 });
  expect(world.spawn(Same).get(Vehicle)!.Prototype).toBe(Hauler);
});

test('a map can give a placement another prototype, and an optional one keeps its name', () => {
  const Wreck = prefab('Wreck', { components: [Replicated, Hauler.optional()] });
  const entities = { a: { prefab: Cart, with: { Vehicle: Racer } }, b: { prefab: Wreck, with: { Vehicle: Racer } } };
  const land = map('land', { entities });
  const { world, joined } = start(protocol({ name: 'swap', prefabs: [], maps: [land] }));
  world.load(land);
  world.spawn(Wreck).add(Vehicle);
  const labels = joined()
    .world.query(Vehicle)
    .map((one) => one.get(Vehicle).Prototype!.label);
  expect(labels.sort()).toEqual(['Hauler', 'Racer', 'Racer']);
  const wrong = { a: { prefab: Cart, with: { Vehicle: Transform2D.with({}) as never } } };
  expectError(() => map('m', { entities: wrong }), 'BAD_DEFINITION', 'a prototype of Transform2D');
});

const Shop = component(
  'Shop',
  { sells: t.list(t.prefabRef()), model: t.prototypeRef(() => Vehicle), any: t.prototypeRef() },
  { prototype: { sign: t.prefabRef() } },
);

test('M5: prefabs and prototypes are given by name, so a prefab can name itself', () => {
  const stock = Shop.with({ sells: ['Cart', 'Stall'], model: 'Racer', any: 'Stall:Shop', sign: 'Cart' });
  const Stall = prefab('Stall', {
    components: [Replicated, stock],
    children: { b: { components: [Shop.with({ model: 'Cart' })] } },
  });
  const { world, joined } = start(protocol({ name: 'names', prefabs: [Stall, Cart], prototypes: [Racer] }));
  const { id } = world.spawn(Stall);
  for (const side of [world, joined().world]) {
    const { sells, model, any } = side.byId(id)!.read(Shop)!;
    const found = [...sells, model, any, side.byId(id)!.child('b')!.get(Shop)!.model, side.findPrototype(stock).sign];
    [Cart, Stall, Racer, stock, Hauler, Cart].forEach((asset, i) => expect(found[i]).toBe(asset));
  }
});

test('M5: a name and the asset itself give one hash, and each protocol resolves a name for itself', () => {
  const stall = (sold: AnyPrefab | string) =>
    prefab('Stall', { components: [Replicated, Shop.with({ sells: [sold] })] });
  const game = (...prefabs: AnyPrefab[]) => protocol({ name: 'names', prefabs });
  const [ByName, Other] = [stall('Cart'), prefab('Cart', {})];
  expect(game(ByName, Cart).hash).toBe(game(stall(Cart)).hash);
  for (const sold of [Cart, Other]) expect(new World(game(ByName, sold)).spawn(ByName).get(Shop).sells[0]).toBe(sold);
});

test('M5: a name that the protocol lacks, or of the wrong type, is refused', () => {
  const game = (values: object) => () =>
    protocol({
      name: 'p',
      prefabs: [Cart, prefab('A', { components: [Shop.with(values)] })],
      prototypes: [Shop.with({}).named('Kiosk')],
    });
  expectError(game({ sells: ['Kart'] }), 'BAD_DEFINITION', 'Shop.sells names the prefab "Kart"', 'protocol({ prefabs');
  expectError(game({ model: 'Kiosk' }), 'BAD_DEFINITION', 'one of Shop, and not of Vehicle');
  expectError(game({ model: 'A' }), 'BAD_DEFINITION', 'A has no Vehicle');
  expectError(game({ any: 'Cart' }), 'BAD_DEFINITION', 'Add its component');
  const listing =
    (...prototypes: (typeof Racer)[]) =>
    () =>
      protocol({ name: 'p', prefabs: [Cart], prototypes });
  expectError(listing(Racer.named('Hauler')), 'BAD_DEFINITION', 'two different prototypes named Hauler');
  expectError(listing(Vehicle.with({})), 'BAD_DEFINITION', 'has no name');
});

test('M5: a type hint changes what authors write, and convert turns it and any extra data into the prototype', () => {
  const Turret = component(
    'Turret',
    { heading: t.angle(), aim: t.ref() },
    {
      prototype: { mass: t.float({ default: 2 }), inverseMass: t.float() },
      typeHints: { heading: t.enum(['east', 'west']), slot: t.int() },
      convert: ({ heading, mass, slot }) => ({
        heading: heading === 'west' ? Math.PI : 0,
        inverseMass: 1 / mass,
        aim: slot > 0 ? `slot${slot}` : null,
      }),
    },
  );
  const gun = Turret.with({ heading: 'west', slot: 1 });
  const Tank = prefab('Tank', { components: [Replicated], children: { gun: { components: [gun] }, slot1: Cart } });
  const land = map('land', {
    entities: { tank: { prefab: Tank, children: { gun: { with: { Turret: { mass: 8 } } } } } },
  });
  const { world, joined } = start(protocol({ name: 'hints', prefabs: [], maps: [land] }));
  const { find } = world.load(land);
  const { heading, aim } = joined().world.single(Turret).read(Turret);
  expect([heading, aim!.id]).toEqual([Math.PI, find('tank/slot1')!.id]);
  expect([gun, gun.with({ mass: 8 })].map((one) => world.findPrototype(one).inverseMass)).toEqual([0.5, 0.125]);
  expectError(
    () => Turret.with({ heading: 1 as never }),
    'BAD_DEFINITION',
    'Turret.heading must be one of "east", "west"',
  );
  expectError(() => Turret.with({ mass: 0 }), 'BAD_DEFINITION', 'convert hook', 'inverseMass must be finite');
});

test('M5: a type hint needs a convert hook, which must return values', () => {
  const define = (options: object) => () => component('A', { n: t.int() }, options);
  expectError(define({ typeHints: { n: t.string() } }), 'BAD_DEFINITION', 'no convert hook');
  expectError(define({ convert: () => undefined }), 'BAD_DEFINITION', 'must return an object');
  expectError(define({ convert: () => ({ m: 1 }) }), 'BAD_DEFINITION', 'has no field "m"');
});
