import { bind, parseReplicationConfig, Properties, Transform3D, World } from 'replicore';
import { describe, expect, test, vi } from 'vitest';
import { Aim, Cursor, failure, game, Health, pair, Rock, sample, Shield, Tank, TankObject, Vector } from './game.js';

describe('P1', () => {
  test('every entry of a config reaches a client, and one that joins late', () => {
    const config = parseReplicationConfig(sample);
    const { net, original, copy, entity, errors } = pair({ config });
    Object.assign(original.position, { x: 1, y: 2, z: 3 });
    Object.assign(original, { hp: 40, label: 'Ada', cargo: [{ shells: 3 }] });
    original.turret.yaw = 1.25;
    original.lamp.material = { color: { r: 1, g: 0, b: 0.2 } };
    original.lock(true);
    net.step();
    expect(entity.read(Health).hp).toBe(40);
    expect(entity.read(Properties).values.get('turret:yaw')).toEqual({ type: 'float', value: 1.25 });
    const late = new TankObject();
    net.join().world.onSpawn(Tank, (tank) => void bind(tank, late, { config }));
    net.step(30);
    for (const object of [copy, late]) {
      expect(object).toEqual(original);
      expect(object.position).toStrictEqual(new Vector(1, 2, 3));
      expect(object.isLocked()).toBe(true);
    }
    expect(errors).toEqual([]);
  });

  test('a getter is asked after onTick and before that tick is sent', () => {
    const { net, sending, proxy } = pair();
    let hp = 0;
    net.server.onTick(() => hp++);
    sending.register(Health, 'hp', { get: () => hp });
    net.step(3);
    expect(proxy.read(Health).hp).toBe(3);
  });

  test('a setter runs once for each change, with a value that it may edit', () => {
    const { net, sending, showing } = pair();
    const bag = { coins: [1] };
    const seen: unknown[] = [];
    sending.register('bag', { get: () => bag });
    showing.register('bag', { set: (value: typeof bag) => seen.push(value.coins.splice(0)) });
    net.step(5);
    bag.coins.push(2);
    net.step(5);
    expect(seen).toEqual([[1], [1, 2]]);
  });

  test('a collection that is edited in place feeds a declared list', () => {
    const { net, sending, proxy } = pair();
    const items = ['rope'];
    sending.register(Health, 'items', { get: () => items });
    net.step();
    items.push('lamp');
    net.step();
    expect(proxy.read(Health).items).toEqual(['rope', 'lamp']);
  });

  test('only the keys that change travel', () => {
    const { net, sending } = pair();
    const values = Array.from({ length: 100 }, (_, i) => `the value number ${i}`);
    values.forEach((_, i) => sending.register(`key ${i}`, { type: 'string', get: () => values[i] }));
    let sent = '';
    net.onPacket(({ to, bytes }) => void (to === 'client' && (sent += String.fromCharCode(...bytes))));
    const bytesOfStep = () => ((sent = ''), net.step(), sent.length);
    expect(bytesOfStep()).toBeGreaterThan(2000);
    expect(bytesOfStep()).toBeLessThan(20);
    values[50] = 'new';
    expect(bytesOfStep()).toBeLessThan(40);
  });

  test("on the server the object's first value wins, and a later write to the field reaches the object", () => {
    const { net, sending, entity, original } = pair();
    original.hp = 70;
    sending.config = { entries: [{ property: 'hp', field: 'Health.hp' }] };
    net.step();
    expect(entity.read(Health).hp).toBe(70);
    entity.get(Health).hp = 5;
    net.step(2);
    expect([original.hp, entity.read(Health).hp]).toEqual([5, 5]);
  });

  test('an object that rounds what it is given does not change the field', () => {
    const { net, sending, entity } = pair();
    let heat = 0;
    sending.register(Health, 'heat', { get: () => heat, set: (value) => (heat = Math.fround(value)) });
    net.step();
    entity.get(Health).heat = 0.1;
    net.step(2);
    expect([heat, entity.read(Health).heat]).toEqual([Math.fround(0.1), 0.1]);
  });

  test("a client's own entity starts from its values, not from the object's", () => {
    const { net, client } = pair();
    const local = client.world.spawn(Tank, { with: { Transform3D: { position: { x: 4 } } } });
    const object = new TankObject();
    bind(local, object, { config: { entries: [{ property: 'position', field: 'Transform3D.position' }] } });
    net.step();
    expect(object.position.x).toBe(4);
    object.position.y = 2;
    net.step();
    expect(local.read(Transform3D).position).toEqual({ x: 4, y: 2, z: 0 });
  });

  test('an optional component is bound while it is there', () => {
    const { net, sending, showing, entity, errors } = pair();
    const set = vi.fn();
    sending.register(Shield, 'charge', { get: () => 9 });
    showing.register(Shield, 'charge', { set });
    for (let i = 0; i < 2; i++) {
      net.step(2);
      entity.add(Shield);
      net.step(2);
      entity.remove(Shield);
    }
    expect(set.mock.calls).toEqual([[9], [9]]);
    expect(errors).toEqual([]);
  });

  test('a vector behind a getter that copies is assigned back', () => {
    const { net, entity, proxy } = pair();
    let kept = new Vector();
    const object = {
      get at() {
        return new Vector(kept.x, kept.y, kept.z);
      },
      set at(value) {
        kept = value;
      },
    };
    bind(proxy, object, { config: { entries: [{ property: 'at', field: 'Transform3D.position' }] } });
    entity.get(Transform3D).position.z = 3;
    net.step(30);
    expect(kept).toStrictEqual(new Vector(0, 0, 3));
  });

  test('an engine can say how to find its children', () => {
    const { net, entity } = pair();
    const object = { parts: new Map([['door', { open: true }]]) };
    const config = { entries: [{ path: 'door', property: 'open', type: 'bool' as const }] };
    bind(entity, object, { config, child: (parent: typeof object, name) => parent.parts.get(name) });
    net.step();
    expect(entity.read(Properties).values.get('door:open')?.value).toBe(true);
  });
});

test('P2: setters run inside update, however early their packets and their binding came', () => {
  const { net, client, sending, showing } = pair();
  const log: string[] = [];
  sending.register('n', { type: 'int', get: () => 4 });
  net.step();
  showing.register('n', { type: 'int', set: (n) => log.push(`set ${n}`) });
  client.onUpdate(() => log.push('updated'));
  const update = vi.spyOn(client, 'update').mockImplementation(() => {});
  net.step(3);
  expect(log).toEqual([]);
  update.mockRestore();
  client.update();
  expect(log).toEqual(['set 4', 'updated']);
});

describe('owner-written fields', () => {
  const link = { latencyMs: 60 };

  test("the owner's object feeds the field, is never pulled back by an echo, and moves the server's", () => {
    const { net, sending, showing, entity, errors } = pair({ owned: true, link });
    const [server, owner] = [{ yaw: 0 }, { yaw: 0 }];
    const ownerSet = vi.fn((yaw) => (owner.yaw = yaw));
    sending.register(Aim, 'yaw', { get: () => server.yaw, set: (yaw) => (server.yaw = yaw) });
    showing.register(Aim, 'yaw', { get: () => owner.yaw, set: ownerSet });
    net.step();
    for (let i = 1; i <= 16; i++) {
      owner.yaw = i / 16;
      net.step();
    }
    net.step(20);
    expect([owner.yaw, server.yaw, entity.read(Aim).yaw]).toEqual([1, 1, 1]);
    expect(ownerSet.mock.calls).toEqual([[0]]);
    server.yaw = 2;
    net.step(20);
    expect(owner.yaw).toBe(2);
    expect(errors).toEqual([]);
  });

  test("the server's object has the owner's write by the time onTick runs", () => {
    const { net, sending, entity, proxy } = pair({ owned: true });
    let yaw = 0;
    sending.register(Aim, 'yaw', { set: (value) => (yaw = value) });
    const rows = new Set<string>();
    net.server.onTick(() => rows.add(`${yaw} ${entity.read(Aim).yaw}`));
    net.step();
    proxy.get(Aim).yaw = 1;
    net.step(20);
    expect([...rows]).toEqual(['0 0', '1 1']);
  });

  test('an object that loses its entity follows it again', () => {
    const { net, showing, entity, errors } = pair({ owned: true, link });
    const owner = { yaw: 0 };
    showing.register(Aim, 'yaw', { get: () => owner.yaw, set: (yaw) => (owner.yaw = yaw) });
    net.step();
    owner.yaw = 1;
    net.step(20);
    entity.node!.give(null);
    for (let i = 0; i < 4; i++) {
      owner.yaw += 0.25;
      net.step();
    }
    net.step(40);
    expect([owner.yaw, entity.read(Aim).yaw]).toEqual([1, 1]);
    expect(errors).toEqual([]);
  });

  test('keys of Properties go from their owner to other clients', () => {
    const config = { entries: [{ property: 'label', type: 'string' as const }] };
    const { net, copy, original, errors } = pair({ config, kind: Cursor, owned: true, link });
    const other = new TankObject();
    net.join().world.onSpawn(Cursor, (cursor) => void bind(cursor, other, { config }));
    copy.label = 'mine';
    net.step(30);
    expect([copy.label, original.label, other.label]).toEqual(['mine', 'mine', 'mine']);
    expect(errors).toEqual([]);
  });
});

describe('endings', () => {
  test('a despawn, unbind and the function that register returns each end the calls', () => {
    const { net, sending, entity, errors } = pair();
    const [a, b, c] = [vi.fn(() => 1), vi.fn(() => 2), vi.fn(() => 3)];
    const other = bind(entity, {});
    const stop = sending.register('a', { get: a });
    other.register('b', { get: b });
    sending.register('c', { get: c });
    net.step();
    stop();
    other.unbind();
    net.step();
    expect([...entity.read(Properties).values.keys()].sort()).toEqual(['b', 'c']);
    entity.despawn();
    net.step();
    expect([a, b, c].map(({ mock }) => mock.calls.length)).toEqual([1, 1, 2]);
    expect(failure(() => other.register('d', { get: a })).code).toBe('DEAD_HANDLE');
    expect(errors).toEqual([]);
  });

  test('a getter may despawn its entity', () => {
    const { net, sending, entity, proxy, errors } = pair();
    sending.register('a', { get: () => (entity.despawn(), 1) });
    sending.register('b', { get: () => 1 });
    net.step();
    expect(proxy.alive).toBe(false);
    expect(errors).toEqual([]);
  });
});

describe('faults', () => {
  test('a bad value is reported once by name, and the old one stays while other properties go on', () => {
    const { net, original, proxy, errors } = pair({ config: parseReplicationConfig(sample) });
    Object.assign(original, { hp: 101, label: 'on' });
    net.step(5);
    expect(errors).toMatchObject([
      { code: 'OUT_OF_RANGE', message: expect.stringContaining('entry 2 ("hp") of Tank') },
    ]);
    expect(proxy.read(Health).hp).toBe(100);
    expect(proxy.read(Properties).values.get('indicatif d’équipe')?.value).toBe('on');
    original.hp = 3;
    net.step();
    expect(proxy.read(Health).hp).toBe(3);
    original.hp = NaN;
    net.step(5);
    expect(errors).toHaveLength(2);
  });

  test('a setter that throws is reported, and the session goes on', () => {
    const { net, client, showing, errors } = pair();
    showing.register(Health, 'hp', { set: () => JSON.parse('{') });
    net.step(5);
    expect(errors).toMatchObject([{ code: 'HANDLER_FAILED', message: expect.stringContaining('Health.hp') }]);
    expect(client.status).toBe('connected');
  });

  test('a setter that throws on the server does not cost the field its value', () => {
    const { net, sending, entity, errors } = pair();
    sending.register(Health, 'hp', { get: () => 50, set: () => JSON.parse('{') });
    net.step();
    entity.get(Health).hp = 7;
    net.step(3);
    expect([entity.read(Health).hp, errors.length]).toEqual([7, 1]);
  });

  test('a key of another type than was sent is reported, and its setter is not called', () => {
    const { net, sending, showing, errors } = pair();
    const set = vi.fn();
    sending.register('n', { type: 'string', get: () => 'four' });
    showing.register('n', { type: 'float', set });
    net.step(5);
    expect(errors).toMatchObject([{ message: expect.stringContaining('bound as float here, but was sent as string') }]);
    expect(set).not.toHaveBeenCalled();
  });

  test('wrong arguments are refused', () => {
    const { net, entity, sending } = pair();
    const get = () => 1;
    const rock = bind(net.server.world.spawn(Rock), {});
    sending.register('taken', { get });
    const cases: [() => unknown, RegExp][] = [
      [() => bind({} as never, {}), /needs an entity/],
      [() => bind(entity, null as never), /needs an object/],
      [() => bind(entity, {}, { confg: {} } as never), /no option "confg"/],
      [() => bind(new World(game).spawn(Tank), {}), /stands alone/],
      [() => sending.register('taken', { get }), /"taken" a second time/],
      [() => sending.register('', { get }), /needs a name/],
      [() => sending.register('a', {}), /neither get nor set/],
      [() => sending.register('a', { get: 1 } as never), /get needs a function/],
      [() => sending.register('a', { type: 'flaot', get } as never), /Did you mean "float"/],
      [() => sending.register(Health, 'hq' as never, { get }), /no field "hq"/],
      [() => rock.register(Aim, 'yaw', { get }), /Rock has no "Aim.yaw"/],
      [() => rock.register('a', { get }), /Add Properties/],
    ];
    for (const [work, message] of cases) expect(work).toThrow(message);
  });
});
