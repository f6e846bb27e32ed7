import { prefab, protocol, Replicated, room, Transform2D } from 'replicore';
import { TestNet } from 'replicore/testing';
import { describe, expect, test } from 'vitest';
import { held, xOf } from '../motion/game.js';
import { LANES } from './game.js';

const Avatar = prefab('Avatar', { components: [Replicated, Transform2D], ownerWrites: [Transform2D] });
const party = room(protocol({ name: 'party', prefabs: [Avatar] }), { reconnectMs: 20_000 }, () => {});

describe.each(LANES)('on %s', (_, lane) => {
  function walked() {
    const net = new TestNet(party, { link: { ...lane, latencyMs: 40 } });
    const client = net.join();
    const avatar = net.server.world.spawn(Avatar, { owner: net.connectionOf(client) });
    net.step(60);
    const mine = held(client, avatar);
    mine.get(Transform2D).position.x = 5;
    net.step(30);
    return { net, client, avatar, mine };
  }

  test.each([0, 1, 10])("the server's last word stands when its frame is lost %i ticks before a drop", (ticks) => {
    const { net, client, avatar, mine } = walked();
    net.setLink(client, { cut: 'toClient' });
    avatar.teleport({ position: { x: -100, y: 0 } });
    net.step(ticks);
    net.drop(client);
    net.setLink(client, { cut: 'none' });
    net.step(60);
    expect([client.status, xOf(avatar), xOf(mine)]).toEqual(['connected', -100, -100]);
    mine.get(Transform2D).position.x = -99;
    net.step(30);
    expect(xOf(avatar)).toBe(-99);
  });

  test('a write that answers a last word is not taken back by a resume', () => {
    const { net, client, avatar, mine } = walked();
    avatar.teleport({ position: { x: -100, y: 0 } });
    net.step(30);
    mine.get(Transform2D).position.x = -99;
    net.drop(client);
    net.step(60);
    expect([xOf(avatar), xOf(mine)]).toEqual([-99, -99]);
  });

  test('a reloaded page writes on from where the old one stood', () => {
    const { net, client, avatar } = walked();
    net.setLink(client, { cut: 'both' });
    const page = net.join({ resume: client.resumeToken });
    net.step(30);
    held(page, avatar).get(Transform2D).position.x += 1;
    net.step(30);
    expect([xOf(avatar), xOf(held(page, avatar))]).toEqual([6, 6]);
  });
});
