import { room } from 'replicore';
import { TestNet } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { fly, frames, game, held, Pilot, Ship, Shot, STEADY_LANES, xOf } from '../motion/game.js';
import { errorsOf } from '../sessions/game.js';

type Interruption = (net: TestNet, client: ReturnType<TestNet['join']>, isOn: boolean) => unknown;

const INTERRUPTIONS: [string, Interruption][] = [
  ['a stall', (net, client, full) => net.setLink(client, { full })],
  ['a hidden tab', (net, client, isOn) => net.setHidden(client, isOn)],
  ['a drop', (net, client, isOn) => (net.setLink(client, { cut: isOn ? 'both' : 'none' }), isOn && net.drop(client))],
];

describe.each(STEADY_LANES)('on %s', (_, link) => {
  test.each(INTERRUPTIONS)('a predicted ship goes on after %s, with no more corrections', (_, interrupt) => {
    const net = new TestNet(
      room(game, { reconnectMs: 30_000 }, () => {}),
      { link },
    );
    const { world } = net.server;
    const client = net.join();
    [net.server, client].forEach(errorsOf);
    const ship = world.spawn(Ship, { owner: net.connectionOf(client) });
    let [x, samples] = [1, 0];
    let isFiring = true;
    client.input(fly, () => ({ move: { x, y: 0 }, fire: isFiring && ++samples % 10 === 0 }));
    frames(net, 120);
    const mine = held(client, ship);
    interrupt(net, client, true);
    frames(net, 300);
    interrupt(net, client, false);
    frames(net, 240);
    isFiring = false;
    frames(net, 60);
    const [{ rollbacks }, from] = [client.stats, xOf(ship)];
    frames(net, 120);
    expect([client.stats.rollbacks, xOf(mine) > xOf(ship), Math.round(xOf(ship) - from)]).toEqual([
      rollbacks,
      true,
      10,
    ]);
    x = 0;
    frames(net, 120);
    expect(held(client, ship)).toBe(mine);
    expect([xOf(mine), mine.get(Pilot).shots]).toEqual([xOf(ship), ship.get(Pilot).shots]);
    expect(client.world.query(Shot)).toEqual([]);
  });
});
