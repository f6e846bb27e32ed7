/** Random matches on bad links: each recording is played through and sought in, and compared with what was live. */
import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import { type Client, Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { Director } from '../properties/director.js';
import { portable } from '../properties/plain.js';
import { batches, type Random } from '../properties/random.js';
import { factsOf } from '../properties/sight.js';
import { SMALL_SNAPSHOTS, Squeeze } from '../properties/squeeze.js';
import { RECONNECT_MS, Weather } from '../properties/weather.js';
import { Aim, COMPONENTS, Note, Tag } from '../properties/yard.js';
import { open, stateOf, tape } from './rig.js';

const TICKS = 70;
const SEEKS = 10;

/** Logs a client's signals and calls. It can also check that the signals alone add up to its world. */
function listen(client: Client) {
  const { world } = client;
  const log = { signals: [] as string[], calls: [] as number[] };
  const told = new Map<number, Map<object, object>>();
  const note = (...parts: unknown[]) => void log.signals.push(inspect(portable(parts), { depth: 4 }));
  world.onSpawn(Tag, (entity) => {
    note('spawn', entity.id);
    told.set(entity.id, told.get(entity.id) ?? new Map());
  });
  world.onDespawn(Tag, ({ id }) => (note('despawn', id), told.delete(id)));
  world.onParentChange((entity, parent) => note('parent', entity.id, parent?.id));
  world.onOwnerChange((entity, owner) => note('owner', entity.id, owner?.id));
  for (const component of [Transform2D, ...COMPONENTS]) {
    world.onAdd(component, (entity) => {
      if (entity.name === 'axle') return undefined;
      const values = told.get(entity.id) ?? new Map();
      note('add', entity.id, component.name);
      told.set(entity.id, values.set(component, portable({ ...entity.read(component) })));
      return () => (note('remove', entity.id, component.name), values.delete(component));
    });
    for (const { name } of component.fields) {
      world.onChange(component, name, (entity, value) => {
        note('change', entity.id, name, value);
        if (entity.name !== 'axle') told.get(entity.id).get(component)[name] = portable(value);
      });
    }
  }
  for (const rpc of [Tag.rpcs.shout, Tag.rpcs.whisper]) client.handle(rpc, (_, { serial }) => log.calls.push(serial));
  client.handle(Note, ({ serial }) => log.calls.push(serial));
  return {
    take: () => ({ signals: log.signals.splice(0).sort(), calls: log.calls.splice(0) }),
    checkTold() {
      assert.equal(told.size, world.query(Tag).length, 'spawns and despawns do not add up');
      for (const entity of world.query(Tag)) {
        const has = [Transform2D, ...COMPONENTS].filter((component) => entity.has(component));
        const values = new Map(has.map((component) => [component, portable({ ...entity.read(component) })]));
        assert.deepEqual(told.get(entity.id), values, `a change of #${entity.id} was not signalled`);
      }
    },
  };
}

function playMatch(seed: number) {
  const [isRough, isSqueezed] = [seed % 2 === 0, seed % 3 === 0];
  const director = new Director(seed, isRough ? RECONNECT_MS : 0, isSqueezed ? SMALL_SNAPSHOTS : {});
  const { random, net, watch } = director;
  const { server } = net;
  const weather = isRough ? new Weather(net, random) : undefined;
  const squeeze = isSqueezed ? new Squeeze(net, random) : undefined;
  const clients = [0, 1].map(() => director.join(weather?.link()).client);
  const [client] = clients;
  const heard = listen(client);
  const [live, facts, shouts] = [new Map(), new Map(), new Set()];
  watch.frames(client, (tick) => live.set(tick, { state: stateOf(client, COMPONENTS), ...heard.take() }));
  clients[1].onError(() => {});
  const pace = random.pick([2, 6, 14]);
  server.onTick(({ tick }) => {
    director.play(pace);
    const known = facts.get(tick - 1) ?? new Map();
    facts.set(tick, factsOf(server.world));
    for (const { serial, id, to } of director.calls.splice(0)) if (!to && known.has(id)) shouts.add([tick, serial]);
  });
  const start = random.pick([0, random.int(1, 25)]);
  const options = { keyFrameMs: random.pick([0, 400, 1000]) };
  let tapes;
  for (let tick = 0; tick < TICKS; tick++) {
    if (tick === start) {
      const player = net.connectionOf(client);
      tapes = [tape(client, options), tape(server, { ...options, player }), tape(server, options)];
    }
    // The last ticks are calm, so that every recording has begun.
    if (tick < TICKS - 15) weather?.change(clients);
    else weather?.calm(clients);
    squeeze?.change(clients);
    watch.step();
  }
  const [ofClient, ofPlayer, ofServer] = tapes.map(({ stop }) => stop());
  return { random, protocol: server.world.core.protocol, live, facts, shouts, ofClient, ofPlayer, ofServer, isRough };
}

/** Plays a recording through, and then seeks about in it. @returns How many ticks were compared. */
async function checkReplay(protocol, bytes, random: Random, check, components = COMPONENTS as never): Promise<number> {
  // A player whose join or catch-up never ended was sent no whole state.
  const replay = await open(protocol, bytes).catch((error) => assert.match(error.message, /is empty/));
  if (!replay) return 0;
  const heard = listen(replay);
  const states = new Map();
  const at = (what: string, run: () => void) => {
    try {
      assert.deepEqual([...replay.errors, replay.closeReason], [undefined]);
      run();
      heard.checkTold();
    } catch (error) {
      throw Object.assign(error, { message: `${what} at tick ${replay.tick}: ${error.message}` });
    }
  };
  replay.step(0);
  heard.take();
  for (let isFirst = true; isFirst || replay.tick < replay.lastTick; isFirst = false) {
    replay.step(isFirst ? 0 : 1);
    states.set(replay.tick, stateOf(replay, components));
    if (replay.world.tick === replay.tick) at('playing', () => check(replay, isFirst ? undefined : heard.take()));
  }
  for (let i = 0; i < SEEKS; i++) {
    const before = new Map(replay.world.query(Tag).map((entity) => [entity.id, entity]));
    const [from, to] = [replay.tick, random.int(replay.firstTick, replay.lastTick)];
    heard.take();
    replay.seek(to);
    at(`seeking from ${from}`, () => {
      assert.equal(replay.tick, to);
      assert.deepEqual(stateOf(replay, components), states.get(to));
      assert.deepEqual(heard.take().calls, []);
      for (const [id, entity] of before) assert.equal(replay.world.byId(id), entity.alive ? entity : undefined);
      for (const id of Object.keys(states.get(to))) assert.notEqual(before.get(Number(id))?.alive, false);
    });
    for (let left = random.pick([0, 2, 8]); left > 0; left--) {
      replay.step();
      at(`playing from ${to}`, () => assert.deepEqual(stateOf(replay, components), states.get(replay.tick)));
    }
  }
  return states.size;
}

async function checkSeed(seed: number): Promise<number[]> {
  const { random, protocol, live, facts, shouts, ofClient, ofPlayer, ofServer, isRough } = playMatch(seed);
  const likeClient = (replay, heard) => {
    const { state, ...told } = live.get(replay.tick);
    assert.deepEqual(stateOf(replay, COMPONENTS), state);
    if (heard) assert.deepEqual(heard, told);
  };
  // Only the client knows what it was holding back for a `wait` reference.
  const unheld = COMPONENTS.filter((component) => component !== Aim);
  const likePlayer = (replay, heard) => {
    const { state, calls } = live.get(replay.tick) ?? {};
    if (!state) return;
    const withoutAim = Object.entries(state).map(([id, one]) => [id, { ...one, values: one.values.slice(0, -1) }]);
    assert.deepEqual(stateOf(replay, unheld), Object.fromEntries(withoutAim));
    if (heard && !isRough) assert.deepEqual(heard.calls, calls);
  };
  const likeServer = (replay, heard) => {
    const [got, wanted] = [factsOf(replay.world), facts.get(replay.tick)];
    assert.deepEqual(new Set(got.keys()), new Set(wanted.keys()));
    for (const [id, { name, parent, owner, values, streamsAlone, local, world }] of wanted) {
      const fact = got.get(id);
      const known = (value) => (typeof value === 'string' && !wanted.has(Number(value.slice(1))) ? null : value);
      const resolved = [...values].map(([component, fields]) => [
        component,
        Object.fromEntries(
          Object.entries(fields).map(([key, one]) => [
            key,
            one instanceof Set ? new Set([...one].filter(known)) : known(one),
          ]),
        ),
      ]);
      assert.deepEqual([fact.name, fact.parent, fact.owner, fact.values], [name, parent, owner, new Map(resolved)]);
      const [a, b] = streamsAlone ? [fact.world, world] : [fact.local, local];
      if (b)
        assert.ok(Math.hypot(a.position.x - b.position.x, a.position.y - b.position.y) < 0.0071, `#${id} is elsewhere`);
    }
    for (const [tick, serial] of heard ? shouts : [])
      if (tick === replay.tick) assert.ok(heard.calls.includes(serial), `call ${serial} is missing`);
  };
  return [
    await checkReplay(protocol, ofClient, random, likeClient),
    await checkReplay(protocol, ofPlayer, random, likePlayer, unheld),
    await checkReplay(protocol, ofServer, random, likeServer),
  ];
}

test.each(batches(6))(
  'a replay equals what was live at every tick, and after any seek (seeds %i to %i)',
  async (first, last) => {
    const totals = [0, 0, 0];
    for (let seed = first; seed <= last; seed++) {
      const ticks = await checkSeed(seed).catch((error) => {
        throw Object.assign(error, { message: `SEED=${seed}: ${error.message}` });
      });
      ticks.forEach((count, i) => (totals[i] += count));
    }
    for (const total of totals) expect(total).toBeGreaterThan(20 * (last - first));
  },
);
