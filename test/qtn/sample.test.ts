/** The sample project uses every form of the language. */
import { prefab, protocol, Replicated, simulation } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, test } from 'vitest';
import { replicore } from '../cli/run.js';
import { Project, SAMPLE } from './project.js';
import { roundTrip } from './round-trip.js';

const project = new Project();
const run = await replicore('gen', SAMPLE, '--out', project.out);
const game = await import(project.index);

function spawn(...components) {
  const Thing = prefab('Thing', { components: [Replicated, ...components] });
  const net = new TestNet(protocol({ name: 'regatta', prefabs: [Thing], singletons: game.singletons }));
  return { net, world: net.server.world, thing: net.server.world.spawn(Thing) };
}

test('compiles, and warns once of each type that only C# knows', () => {
  expect(run).toMatchObject({ code: 0, out: expect.stringContaining('12 components, 19 types, 8 events, 7 signals') });
  const named = [...run.err.matchAll(/Only C# knows the \w+ (\w+)/g)].map(([, name]) => name);
  expect(named).toEqual(expect.arrayContaining(['TideTable', 'Weather', 'Autopilot', 'FrameTimer', 'Verdict']));
  expect(new Set(named).size).toBe(named.length);
  expect(run.err).toContain('declare struct TideTable { … } in a .qtn file, or add TideTable.field.ts');
});

test.each([1, 2, 3, 4, 5])('every component and message survives a round trip (seed %i)', (seed) => {
  expect([game.components.length, game.singletons.length, game.messages.length]).toEqual([12, 3, 6]);
  roundTrip(game, seed);
});

test('constants, enums and flags have the numbers that Quantum gives them', () => {
  expect(game).toMatchObject({
    CREW_LIMIT: 12,
    maxPlayers: 12,
    _0_15: 9830 / 65_536,
    UpstreamPull: -0.625,
    CargoKindValues: { Paper: 0, Wax: 5, Silk: 6, Jade: 40 },
    RiggingValues: { Pole: 1, Sail: 2, Towline: 4 },
    GatesValues: { Upper: 1, Lower: 2, Sluice: 4 },
    DamageValues: { Sound: 0, Scraped: 1, Holed: 2, Scorched: 8 },
    DyeValues: { Indigo: 16, Ochre: 47 },
  });
});

test('fields start at zero, inherit from their base and merge across files', () => {
  const { world, thing } = spawn(game.Barge, game.Buoy);
  expect(thing.read(game.Barge)).toMatchObject({
    Bilge: { Level: 0, Ceiling: 0, DripPerTick: 0 },
    Load: null,
    Scars: { Scraped: false, Holed: false, Scorched: false },
    Skiffs: [null, null],
    Berth: {},
  });
  expect(thing.read(game.Barge).Deck).toEqual(Array(3).fill({ Kind: 'Paper', Grams: 0, Sheet: '' }));
  expect(thing.read(game.Buoy)).toMatchObject({ Slack: null, BrightnessByHeat: [0, 0, 0] });
  expect(world.single(game.LockKeeper).read(game.LockKeeper).Side).toBe('Middle');
  expect(Object.keys(game.GlobalsFields)).toEqual(['Leader', 'Standings', 'SplitTimes', 'Ready', 'FinishOrder']);
  expect(Object.keys(game.Input)).toEqual(['Tiller', 'Shove', '_whistle', 'Lean']);
});

test('a number past its type is refused, and never wraps or rounds', () => {
  const logbook = spawn(game.Logbook).thing.get(game.Logbook);
  const largest = { Laps: 255, Trim: 127, Depth: 32_767, Strokes: 65_535, Coins: 2 ** 31 - 1, Wake: 2 ** 32 - 1 };
  for (const [name, value] of Object.entries({ ...largest, Distance: 2 ** 53 - 1, Serial: 2 ** 53 - 1 })) {
    logbook[name] = value;
    expect(() => (logbook[name] = value + 1)).toThrow(`Logbook.${name} must be from`);
  }
  expect(() => (logbook.Serial = -1)).toThrow('must be from 0');
});

test('a string holds all that it does in Quantum', () => {
  const barge = spawn(game.Barge).thing.get(game.Barge);
  barge.Title = '運'.repeat(15);
  barge.Motto = 'x'.repeat(22);
  expect(() => (barge.Title += '運')).toThrow('at most 45 bytes');
  expect(() => (barge.Motto += 'x')).toThrow('at most 22 bytes');
});

test('attributes decide what a prototype has', () => {
  const { world, thing } = spawn(game.BuoyPrototype.with({ EditorScale: 2 }));
  expect(thing.read(game.Buoy)).not.toHaveProperty('EditorScale');
  expect(world.findPrototype(game.BuoyPrototype.with({ EditorScale: 2 })).EditorScale).toBe(2);
  expect(() => game.BargePrototype.with({ Load: null })).toThrow('excludeFromPrototype');
});

test('a component without fields is replicated as a tag', () => {
  const { net, thing } = spawn(game.Moored.optional());
  const client = net.join();
  thing.add(game.Moored);
  net.settle();
  expect(client.world.byId(thing.id)!.has(game.Moored)).toBe(true);
});

test('the input block is the fields of a simulation', () => {
  const Boat = prefab('Boat', { components: [Replicated, game.Barge] });
  const pole = simulation(Boat, game.Input, (boat, { Lean }) => void (boat.get(game.Barge).Drift = Lean));
  const net = new TestNet(protocol({ name: 'regatta', prefabs: [Boat], simulations: [pole] }));
  const client = net.join();
  const boat = net.server.world.spawn(Boat, { owner: net.connectionOf(client) });
  client.input(pole, () => ({ Tiller: {}, Lean: { x: 0.5, y: -1 } }));
  net.step(30);
  expect(boat.read(game.Barge).Drift).toEqual({ x: 0.5, y: -1 });
});

test("a signal calls its own world's listeners in order, and they can change what it passes by reference", () => {
  const [{ world, thing }, other] = [spawn(game.Barge), spawn()];
  const calls: string[] = [];
  game.SignalBeforeToll.on(other.world, () => calls.push('other'));
  game.SignalBeforeToll.on(world, (_quay, barge, waived) => {
    calls.push('first');
    barge.Lit = waived.value = true;
    stopThird();
  });
  game.SignalBeforeToll.on(world, () => calls.push('second'));
  const stopThird = game.SignalBeforeToll.on(world, () => calls.push('third'));
  const waived = { value: false };
  game.SignalBeforeToll.emit(world, null, thing.get(game.Barge), waived);
  expect([calls, waived.value, thing.get(game.Barge).Lit]).toEqual([['first', 'second'], true, true]);
});
