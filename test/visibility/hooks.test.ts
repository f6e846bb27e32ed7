import { component, type Entity, prefab, protocol, Replicated, t, Transform2D } from 'replicore';
import type { TestNetOptions } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { LINKS, proxyOf, WatchedNet, withCode } from '../calls/watched-net.js';

function start(options?: TestNetOptions) {
  const log: string[] = [];
  const engine = { speed: 0, story: 'old', friend: null as Entity | null, failing: '' };
  const check = (hook: string): void => {
    if (engine.failing === hook) throw new Error('oops');
  };
  const Body = component(
    'Body',
    { speed: t.int(), spin: t.int(), loaded: t.local<{ story: string; friend: Entity | null }>() },
    {
      beforeExtract(body, entity) {
        check('beforeExtract');
        expect(entity.node!.role).toBe('authority');
        body.speed = engine.speed;
      },
      beforeInject(body, entity) {
        check('beforeInject');
        log.push(`inject into ${entity.node!.role} at ${body.speed}`);
      },
      save(_, writer) {
        writer.writeString(engine.story);
        writer.writeRef(engine.friend);
      },
      load(body, reader) {
        check('load');
        log.push('load');
        body.loaded = { story: reader.readString(), friend: reader.readRef() };
      },
    },
  );
  const Ball = prefab('Ball', { components: [Replicated, Transform2D, Body] });
  const net = new WatchedNet(protocol({ name: 'hooks', space: { cell: 4 }, prefabs: [Ball] }), options);
  const a = net.seat();
  const ball = net.server.world.spawn(Ball);
  a.view.follow(ball, { radius: 50 });
  return { net, a, ball, Ball, Body, engine, log };
}

describe.each(LINKS)('on %s', (_, options) => {
  test('C3: onChange runs on proxies only, once a tick, with both values and the whole tick applied', () => {
    const { net, a, ball, Ball, Body } = start(options);
    const other = net.server.world.spawn(Ball);
    net.settle();
    const seen: unknown[] = [];
    net.server.world.onChange(Body, 'spin', () => seen.push('server'));
    const spins = (): number[] => a.world.query(Body).map((one) => one.get(Body).spin);
    proxyOf(a.client, ball).onChange(Body, 'spin', (spin, previous) => seen.push([previous, spin, spins()]));
    for (const values of [[1, 2], [7, 2], [3]]) {
      for (const spin of values) ball.get(Body).spin = other.get(Body).spin = spin;
      net.step();
    }
    net.settle();
    expect(seen).toEqual([
      [0, 2, [2, 2]],
      [2, 3, [3, 3]],
    ]);
  });

  test('C3: what beforeExtract writes goes out in that tick, and beforeInject sees the old state, once', () => {
    const { net, a, ball, Body, engine, log } = start(options);
    net.settle();
    expect(log.splice(0)).toEqual(['inject into proxy at 0', 'load']);
    a.world.onChange(Body, 'speed', (_, speed) => log.push(`${speed} in tick ${a.world.tick}`));
    engine.speed = ball.get(Body).spin = 5;
    const tick = net.server.tick + 1;
    net.step(4);
    net.settle();
    expect(log).toEqual(['inject into proxy at 0', `5 in tick ${tick}`]);
  });

  test('C3: save and load carry data and references once for each stream-in, before the spawn is signalled', () => {
    const { net, a, ball, Ball, Body, engine } = start(options);
    const other = net.server.world.spawn(Ball);
    engine.friend = ball;
    const stories: unknown[] = [];
    a.world.onSpawn(Ball, (one) => {
      const { story, friend } = one.get(Body).loaded!;
      if (one.id === other.id) stories.push([story, friend === proxyOf(a.client, ball)]);
    });
    for (const x of [0, 20, 900, 10]) {
      engine.story = `at ${x}`;
      other.get(Transform2D).position.x = x;
      net.settle();
    }
    expect(stories).toEqual([
      ['at 0', true],
      ['at 10', true],
    ]);
  });
});

test.each(['beforeExtract', 'beforeInject'])('C3: a %s that throws is reported, and state still arrives', (hook) => {
  const { net, a, ball, Body, engine } = start();
  net.step();
  engine.failing = hook;
  ball.get(Body).spin = 2;
  net.step();
  expect(proxyOf(a.client, ball).get(Body).spin).toBe(2);
  expect(net.takeErrors()).toEqual([withCode('HANDLER_FAILED', `Body's ${hook}`)]);
});

test('C3: a load that throws ends the session with CREATION_FAILURE', () => {
  const { net, a, engine } = start();
  engine.failing = 'load';
  net.mayClose(a.client);
  net.step();
  expect(a.client.closeReason).toEqual(withCode('CREATION_FAILURE', "Body's load"));
});
