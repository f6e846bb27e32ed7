// @vitest-environment happy-dom
import { act, createElement, Fragment, StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { renderToString } from 'react-dom/server';
import { component, prefab, protocol, Replicated, t } from 'replicore';
import { useComponent, useQuery, useStatus } from 'replicore/react';
import { TestNet } from 'replicore/testing';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';

Object.assign(globalThis, { IS_REACT_ACT_ENVIRONMENT: true });

const Health = component('Health', { hp: t.int({ default: 10 }), items: t.list(t.string()) });
const Score = component('Score', { points: t.int() });
const Crown = component('Crown', {});
const Player = prefab('Player', { components: [Replicated, Health, Score, Crown.optional()] });
const game = protocol({ name: 'hud', prefabs: [Player] });

// React warns there of a snapshot that is not stable.
beforeEach(() => void vi.spyOn(console, 'error').mockClear());
afterEach(() => expect(console.error).not.toHaveBeenCalled());

function session() {
  const net = new TestNet(game);
  const client = net.join();
  const players = [net.server.world.spawn(Player), net.server.world.spawn(Player)];
  const proxyOf = (index: number) => client.world.byId(players[index].id);
  return { net, client, players, proxyOf, step: (ticks = 1) => act(() => net.step(ticks)) };
}

describe.for([
  ['plainly', Fragment, 1],
  ['in StrictMode', StrictMode, 2],
] as const)('rendered %s', ([, Wrapper, callsPerRender]) => {
  function mount<P>(useText: (prop: P) => unknown, first?: P) {
    const element = document.createElement('div');
    const root = createRoot(element);
    let calls = 0;
    const Probe = ({ prop }: { prop: P }) => (calls++, String(useText(prop)));
    const render = (prop: P) => act(() => root.render(createElement(Wrapper, null, createElement(Probe, { prop }))));
    const unmount = () => act(() => root.unmount());
    onTestFinished(unmount);
    render(first as P);
    return { render, unmount, state: () => [element.textContent, calls / callsPerRender] };
  }

  test('useComponent renders for a change of its own component, and for no other', () => {
    const { players, proxyOf, step } = session();
    step();
    const proxy = proxyOf(0);
    const view = mount(() => JSON.stringify(useComponent(proxy, Health)));
    players[0].get(Score).points = 3;
    players[1].get(Health).hp = 1;
    step(5);
    expect(view.state()).toEqual(['{"hp":10,"items":[]}', 1]);
    players[0].get(Health).items.push('rope');
    step(5);
    expect(view.state()).toEqual(['{"hp":10,"items":["rope"]}', 2]);
    players[0].despawn();
    step(5);
    expect(view.state()).toEqual(['undefined', 3]);
  });

  test('useComponent follows its arguments, and an optional component', () => {
    const { players, proxyOf, step } = session();
    step();
    const view = mount((entity) => useComponent(entity, Crown) !== undefined, null);
    view.render(proxyOf(0));
    players[1].add(Crown);
    step();
    expect(view.state()).toEqual(['false', 2]);
    view.render(proxyOf(1));
    expect(view.state()).toEqual(['true', 3]);
    players[1].remove(Crown);
    step();
    expect(view.state()).toEqual(['false', 4]);
  });

  test('useQuery renders when its entities change, and not when their values or other entities do', () => {
    const { net, client, players, step } = session();
    const view = mount((world) => useQuery(world, Health, Crown).map(({ id }) => id), undefined);
    view.render(client.world);
    step();
    expect(view.state()).toEqual(['', 2]);
    players[1].add(Crown);
    step();
    expect(view.state()).toEqual([`${players[1].id}`, 3]);
    players[1].get(Health).hp = 2;
    players[0].despawn();
    net.server.world.spawn(Player);
    step(3);
    expect(view.state()).toEqual([`${players[1].id}`, 3]);
    players[1].despawn();
    step();
    expect(view.state()).toEqual(['', 4]);
  });

  test("the hooks read a server's world too", () => {
    const { net, players, step } = session();
    const view = mount(() => useComponent(useQuery(net.server.world, Score)[0], Score)?.points);
    players[0].get(Score).points = 4;
    step(3);
    expect(view.state()).toEqual(['4', 2]);
  });

  test('useStatus follows the session', () => {
    const { client, step } = session();
    const view = mount(useStatus, null);
    view.render(client);
    expect(view.state()).toEqual(['connecting', 2]);
    step(5);
    expect(view.state()).toEqual(['connected', 3]);
    act(() => client.close());
    expect(view.state()).toEqual(['closed', 4]);
  });

  test('the state that comes with the end of the session is shown', () => {
    const { net, client, players, proxyOf, step } = session();
    step();
    const proxy = proxyOf(0);
    const view = mount(() => useComponent(proxy, Score)?.points);
    players[0].get(Score).points = 9;
    net.server.step(net.nowMs);
    net.server.stop();
    step();
    expect([client.status, ...view.state()]).toEqual(['closed', '9', 2]);
  });

  test('after unmounting, nothing is read', () => {
    const { client, proxyOf, step } = session();
    step();
    const proxy = proxyOf(0)!;
    const view = mount(() => [useComponent(proxy, Health), useQuery(client.world, Health)]);
    const reads = [vi.spyOn(proxy, 'read'), vi.spyOn(client.world, 'query')];
    step();
    expect(reads.map(({ mock }) => mock.calls.length)).toEqual([1, 1]);
    view.unmount();
    step();
    expect(reads.map(({ mock }) => mock.calls.length)).toEqual([1, 1]);
  });
});

test('the hooks render to a string, and refuse wrong arguments', () => {
  const { client, proxyOf, step } = session();
  step();
  const text = (use: () => unknown) => renderToString(createElement(() => String(use())));
  const useAll = () => [useStatus(client), useQuery(client.world, Health).length, useComponent(proxyOf(0), Health)?.hp];
  expect(text(useAll)).toBe('connected,2,10');
  expect(() => text(() => useQuery(client as never, Health))).toThrow('such as client.world');
  expect(() => text(() => useComponent(Health as never, Health))).toThrow('needs an entity');
  expect(() => text(() => useStatus(client.world as never))).toThrow('needs a client');
});
