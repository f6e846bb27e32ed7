import type { Client } from 'replicore';
import { TestNet } from 'replicore/testing';
import { expect, onTestFinished, test } from 'vitest';
import { chooseMove, THINK_MS } from './server/bot.js';
import { RECONNECT_MS, tableRoom } from './server/room.js';
import { game, Player, Table } from './shared/game.js';
import { type Card, DECK, fits, HAND_SIZE, TURN_MS } from './shared/rules.js';

const ticks = (ms: number) => (ms * game.tickRate) / 1000;
const own = (client: Client) => client.world.query(Player).find((player) => player.node!.isOwner)!;
const tableOf = (client: Client) => client.world.single(Table).read(Table);
const card = (text: string) => DECK.find(({ rank, suit }) => rank + suit[0] === text)!;

function seeded(seed: number) {
  return (below: number) => (seed = (seed * 48_271) % 2_147_483_647) % below;
}

/** Seats the people and deals. The first of them has the turn. */
function dealTo(names: string[], pick = seeded(1), link = {}) {
  const net = new TestNet(tableRoom(pick), { link });
  const errors: unknown[] = [];
  net.server.onError((error) => errors.push(error));
  onTestFinished(() => expect(errors).toEqual([]));
  const clients = names.map((name) => net.join({ join: { name } }));
  net.settle();
  own(clients[0]).call(Player.rpcs.deal, {});
  net.settle();
  const table = net.server.world.single(Table).get(Table);
  const players = net.server.world.query(Player).toSorted((a, b) => a.get(Player).place - b.get(Player).place);
  function arrange(top: string, ...hands: string[]) {
    table.top = card(top);
    table.suit = table.top.suit;
    hands.forEach((hand, i) => (players[i].get(Player).hand = hand.split(' ').map(card)));
  }
  function play(client: Client, played: Card, suit = played.suit) {
    own(client).call(Player.rpcs.play, { card: played, suit });
    net.settle();
  }
  return { net, clients, table, players, arrange, play };
}

test('a card fits by suit or by rank, and an eight always', () => {
  const pile = { top: card('5h'), suit: 'hearts' } as const;
  expect(['Kh', '5c', '8s', '6c'].map((text) => fits(card(text), pile))).toEqual([true, true, true, false]);
});

test('a move out of turn, with a card that is not held or does not fit, or for another chair changes nothing', () => {
  const { net, clients, table, players, arrange, play } = dealTo(['Ada', 'Bob']);
  const [ada, bob] = clients;
  arrange('5h', '6c Kh', '2h 3h');
  const state = () => [net.server.world.single(Table).read(Table), ...players.map((player) => player.read(Player))];
  const before = state();
  play(bob, card('2h'));
  play(ada, card('6c'));
  play(ada, card('Ah'));
  own(bob).call(Player.rpcs.draw, {});
  own(bob).call(Player.rpcs.deal, {});
  bob.world.byId(players[0].id)!.call(Player.rpcs.draw, {});
  net.settle();
  state().forEach((snapshot, i) => expect(snapshot).toBe(before[i]));

  play(ada, card('Kh'), 'clubs');
  expect(tableOf(bob)).toMatchObject({ top: card('Kh'), suit: 'hearts' });
  expect(table.turn).toBe(players[1]);
});

test('an eight names the suit to follow, and the last card wins', () => {
  const { net, clients, arrange, play } = dealTo(['Ada', 'Bob']);
  const [ada, bob] = clients;
  arrange('5h', '8s 2c', '3d');
  play(ada, card('8s'), 'diamonds');
  expect(net.server.locked).toBe(true);
  play(bob, card('3d'));
  expect(tableOf(ada).winner?.get(Player)).toMatchObject({ name: 'Bob', wins: 1 });
  expect([tableOf(ada).playing, net.server.locked]).toEqual([false, false]);
});

test('a player who lets the time run out draws a card', () => {
  const { net, clients } = dealTo(['Ada', 'Bob']);
  const [ada] = clients;
  net.step(Math.round(ticks(tableOf(ada).turnEndsAt - ada.world.nowMs)) - 1);
  expect(tableOf(ada).turn).toBe(own(ada));
  net.step();
  expect(own(ada).get(Player).hand).toHaveLength(HAND_SIZE + 1);
  expect(tableOf(ada).turn?.get(Player).name).toBe('Bob');
  expect(tableOf(ada).turnEndsAt - ada.world.nowMs).toBe(TURN_MS);
});

test('when all the cards are in hands, a player passes', () => {
  const { net, players, table } = dealTo(['Ada', 'Bob', 'Cy', 'Di']);
  net.step(ticks(33 * TURN_MS));
  expect(table.deckSize).toBe(0);
  expect(players.flatMap((player) => player.read(Player).hand)).toHaveLength(DECK.length - 1);
  expect(players.map((player) => player.get(Player).lastMove)).toContain('passed');
});

test.each([1, 2, 3])('two people and two bots finish a round, and see only their own cards (seed %i)', (seed) => {
  const { net, clients, table, players } = dealTo(['Ada', 'Bob'], seeded(seed), { latencyMs: 60, loss: 0.1 });
  for (let turn = 0; table.playing && turn < 1000; turn++) {
    const held = [table.top, ...players.flatMap((player) => player.read(Player).hand)];
    expect(new Set(held.map(({ rank, suit }) => rank + suit)).size + table.deckSize).toBe(DECK.length);
    for (const client of clients) {
      const me = own(client);
      for (const other of client.world.query(Player)) {
        const { hand, handSize } = other.get(Player);
        expect(hand).toHaveLength(other === me ? handSize : 0);
      }
      if (tableOf(client).turn !== me) continue;
      const move = chooseMove(me.read(Player).hand, tableOf(client));
      if (move) me.call(Player.rpcs.play, move);
      else me.call(Player.rpcs.draw, {});
    }
    net.step(10);
  }
  expect(table.winner?.get(Player).wins).toBe(1);
});

test("the others' cards have no effect on the bytes that a player gets", () => {
  function watch(seed: number) {
    // The top card and Ada's hand are the same in every deal, and the rest is not.
    let taken = 0;
    const rest = seeded(seed);
    const net = new TestNet(tableRoom((below) => (taken++ <= HAND_SIZE ? 0 : rest(below))));
    const clients = ['Ada', 'Bob', 'Cy', 'Di'].map((name) => net.join({ join: { name } }));
    const bytes = clients.map((): number[] => []);
    net.onPacket((packet) => packet.to === 'client' && bytes[clients.indexOf(packet.client)].push(...packet.bytes));
    net.settle();
    own(clients[0]).call(Player.rpcs.deal, {});
    net.settle();
    own(clients[0]).call(Player.rpcs.play, { card: card('3c'), suit: 'clubs' });
    for (const client of clients.slice(1)) {
      net.settle();
      own(client).call(Player.rpcs.draw, {});
    }
    net.settle();
    expect(own(clients[3]).get(Player).hand).toHaveLength(HAND_SIZE + 1);
    return bytes;
  }
  const [first, second] = [watch(1), watch(2)];
  expect(first[0]).toEqual(second[0]);
  expect(first[1]).not.toEqual(second[1]);
});

test('a reloaded page has its chair, its hand and its deadline', () => {
  const { net, clients } = dealTo(['Ada', 'Bob']);
  const [ada, bob] = clients;
  const [{ hand }, { turnEndsAt }] = [own(ada).read(Player), tableOf(ada)];
  net.drop(ada, { clientMs: Infinity });
  net.step(20);
  expect(tableOf(bob).turn?.get(Player).presence).toBe('away');

  const reloaded = net.join({ resume: ada.resumeToken });
  net.settle();
  expect(own(reloaded).read(Player)).toMatchObject({ name: 'Ada', presence: 'here', hand });
  expect(tableOf(reloaded).turnEndsAt).toBe(turnEndsAt);
});

test('a bot takes over from a player who leaves, or who stays away', () => {
  const { net, clients, table, players, arrange } = dealTo(['Ada', 'Bob', 'Cy']);
  arrange('5h', 'Kh 2c 3c 4c 6c');
  clients[0].close();
  net.step(ticks(THINK_MS) + 2);
  expect({ ...table.top }).toEqual(card('Kh'));
  expect(net.server.metadata).toEqual({ names: ['Bob', 'Cy'] });

  net.setLink(clients[1], { cut: 'both' });
  net.drop(clients[1]);
  net.step(ticks(RECONNECT_MS) + 2);
  expect(players.map((player) => player.get(Player).presence)).toEqual(['bot', 'bot', 'here', 'bot']);
});
