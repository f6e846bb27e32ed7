import { bind, Transform3D } from 'replicore';
import { expect, test } from 'vitest';
import { Car, drive, Health, pair, TICK_MS } from './game.js';

const DEGREE = Math.PI / 180;

/** Changes a key on the server, and records what a client's setter gets at each drawn moment. */
function watch(options: object, first: unknown, setting?: object) {
  const { net, client, entity, sending, showing, errors } = pair(setting);
  let value = first;
  const calls: { ms: number; value: unknown }[] = [];
  sending.register('p', { ...options, get: () => value });
  showing.register('p', { ...options, set: (shown: unknown) => calls.push({ ms: client.drawnMs, value: shown }) });
  net.step(30);
  expect(calls.splice(0).map((call) => call.value)).toEqual([first]);
  /** @returns The moment of the tick before, where the change begins. */
  const change = (next: unknown) => {
    value = next;
    net.step();
    return net.server.world.nowMs - TICK_MS;
  };
  return { net, client, entity, calls, change, errors };
}

test.for([
  [undefined, 200],
  [500, 500],
  [0, TICK_MS],
])('with an intervalMs of %s a change of 4 units glides for %i ms', ([intervalMs, spanMs]) => {
  const { net, calls, change } = watch({ type: 'float', intervalMs }, 1);
  const startMs = change(5);
  net.step(60);
  for (const { ms, value } of calls) expect(value).toBeCloseTo(1 + 4 * Math.min(1, (ms - startMs) / spanMs!), 6);
  expect(calls.length).toBeGreaterThanOrEqual(spanMs! / TICK_MS);
  expect(calls.length).toBeLessThanOrEqual(spanMs! / TICK_MS + 2);
  expect(calls.at(-1)!.value).toBe(5);
});

test.for([
  ['float', 0, 6],
  ['vec2', { x: 0, y: 0 }, { x: 4, y: 4 }],
])('a %s that changes by more than 5 units snaps', ([type, from, to]) => {
  const { net, calls, change } = watch({ type }, from);
  change(to);
  net.step(30);
  expect(calls.map(({ value }) => value)).toEqual([to]);
});

test('a snap ends the glide before it', () => {
  const { net, calls, change } = watch({ type: 'float' }, 0);
  change(4);
  change(50);
  net.step(30);
  expect(calls.map(({ value }) => value).filter((value) => value > 4)).toEqual([50]);
});

test('an angle from 350° to 10° turns through 0°', () => {
  const { net, calls, change } = watch({ type: 'float', isAngle: true }, 350 * DEGREE);
  change(10 * DEGREE);
  net.step(30);
  const sines = calls.map(({ value }) => Math.sin(value));
  expect(sines.length).toBeGreaterThan(8);
  expect(sines).toEqual(sines.toSorted((a, b) => a - b));
  for (const { value } of calls) expect(Math.cos(value)).toBeGreaterThanOrEqual(Math.cos(10.001 * DEGREE));
  expect(calls.at(-1)!.value).toBe(10 * DEGREE);
});

test('a quaternion takes the short way and keeps its length', () => {
  const about = (degrees: number) => ({
    x: 0,
    y: Math.sin((degrees * DEGREE) / 2),
    z: 0,
    w: Math.cos((degrees * DEGREE) / 2),
  });
  const { net, calls, change } = watch({ type: 'quat' }, about(10));
  change(about(350));
  net.step(30);
  expect(calls.length).toBeGreaterThan(8);
  for (const { value } of calls) {
    expect(Math.hypot(value.y, value.w)).toBeCloseTo(1, 9);
    expect(Math.abs(value.w)).toBeGreaterThanOrEqual(about(10.001).w);
  }
});

test('a colour fades', () => {
  const { net, calls, change } = watch({ type: 'color' }, { r: 1, g: 0, b: 0, a: 1 });
  change({ r: 0, g: 0, b: 1 });
  net.step(30);
  expect(calls.length).toBeGreaterThan(8);
  for (const { value } of calls) expect(value.r + value.b).toBeCloseTo(1, 9);
  expect(calls.at(-1)!.value).toEqual({ r: 0, g: 0, b: 1, a: 1 });
});

test.for([
  [{ type: 'float', interpolate: false }, [4]],
  [{ type: 'int' }, [4]],
  [{ type: 'int', interpolate: true }, [1, 2, 3, 4]],
])('%j goes from 0 through %j', ([options, values]) => {
  const { net, calls, change } = watch(options, 0);
  change(4);
  net.step(30);
  expect(calls.map(({ value }) => value)).toEqual(values);
});

test('a steady run is drawn at a steady speed though frames come in bunches', () => {
  const { calls, change } = watch({ type: 'float' }, 0, { link: { latencyMs: 75, jitterMs: 30 } });
  for (let i = 1; i <= 200; i++) change(3 * i);
  const steady = calls.slice(30);
  expect(steady.length).toBeGreaterThan(140);
  const speeds = steady.slice(1).map(({ ms, value }, i) => (value - steady[i].value) / (ms - steady[i].ms));
  for (const speed of speeds) expect(speed).toBeCloseTo(3 / TICK_MS, 6);
});

test('a key glides on a node that is predicted and rolled back', () => {
  const { net, client, entity, calls, change } = watch({ type: 'vec2' }, { x: 0, y: 0 }, { kind: Car, owned: true });
  client.input(drive, () => ({ speed: 0.1 }));
  net.step(10);
  change({ x: 4, y: 0 });
  for (let i = 0; i < 30; i++) {
    entity.get(Transform3D).position.y += 0.1;
    net.step();
  }
  expect(client.stats.rollbacks).toBeGreaterThan(10);
  expect(calls.length).toBeGreaterThan(8);
  expect(calls.at(-1)!.value).toEqual({ x: 4, y: 0 });
});

test('a teleport does not smear', () => {
  const { net, entity, calls, change } = watch({ type: 'float' }, 0);
  entity.teleport();
  change(4);
  net.step(30);
  expect(calls.map(({ value }) => value)).toEqual([4]);
});

test("a declared field's setter gets the drawn value, or the newest where the entry says not to interpolate", () => {
  const { net, client, entity, proxy, showing, copy } = pair();
  const shown = { heat: 0 };
  showing.register(Health, 'heat', { set: (heat) => (shown.heat = heat) });
  bind(proxy, copy.turret, { config: { entries: [{ property: 'yaw', field: 'Health.heat', interpolate: false }] } });
  const rows: number[][] = [];
  client.onUpdate(() => rows.push([shown.heat, proxy.drawn(Health).heat, copy.turret.yaw, proxy.read(Health).heat]));
  for (let i = 1; i <= 20; i++) {
    entity.get(Health).heat = i / 10;
    net.step();
  }
  for (const [smooth, drawn, raw, newest] of rows) expect([smooth, raw]).toEqual([drawn, newest]);
  expect(rows.at(-1)![0]).toBeLessThan(2);
});
