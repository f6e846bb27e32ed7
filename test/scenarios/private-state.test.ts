import { Client, component, condition, prefab, protocol, Replicated, rpc, Server, t } from 'replicore';
import { describe, expect, test } from 'vitest';
import { carries, LINKS, packetsTo, proxyOf, WatchedNet } from '../calls/watched-net.js';

const [seatA, seatB, dealer] = [condition('seatA'), condition('seatB'), condition('dealer')];
const Cards = component('Cards', {
  handA: t.list(t.int(), { condition: seatA }),
  handB: t.list(t.int(), { condition: seatB }),
  deck: t.list(t.int(), { condition: dealer }),
});
const Table = prefab('Table', { components: [Replicated, Cards] });
const poker = protocol({ name: 'poker', prefabs: [Table] });

const Gun = component('Gun', { ammo: t.int({ condition: 'ownerOnly' }) });
const Turret = prefab('Turret', { components: [Replicated, Gun] });
const siege = protocol({ name: 'siege', prefabs: [Turret] });

describe.each(LINKS)('on %s', (_, options) => {
  test('S6: granting one private thing grants nothing else', () => {
    const play = (handB: number[], deck: number[]): Uint8Array[] => {
      const net = new WatchedNet(poker, options);
      const { server } = net;
      const [a, b] = [net.seat(), net.seat()];
      const packets = packetsTo(net, a.client);
      server.condition(seatA, (_, connection) => connection === a.connection);
      server.condition(seatB, (_, connection) => connection === b.connection);
      server.condition(dealer, () => false);
      const table = server.world.spawn(Table, { with: { Cards: { handA: [3, 9], handB, deck } } });
      net.step(20);
      // Whether a secret changes at all is a secret too.
      if (deck[0] === 6) table.get(Cards).handB.push(table.get(Cards).deck.pop()!);
      net.step(40);
      const seen = proxyOf(a.client, table);
      expect(seen.read(Cards)).toEqual({ handA: [3, 9], handB: [], deck: [] });
      expect([seen.sees(Cards, 'handA'), seen.sees(Cards, 'handB'), seen.sees(Cards, 'deck')]).toEqual([
        true,
        false,
        false,
      ]);
      expect(proxyOf(b.client, table).read(Cards).handB).toEqual(table.read(Cards).handB);
      return packets;
    };
    expect(play([4, 4], [7, 1, 5])).toEqual(play([2, 8], [6, 6, 6]));
  });

  test('S12: owner-only state follows the owner', () => {
    const play = (lastAmmo: number): Uint8Array[] => {
      const net = new WatchedNet(siege, options);
      const [a, b] = [net.seat(), net.seat()];
      const packets = packetsTo(net, a.client);
      const turret = net.server.world.spawn(Turret, { owner: a.connection });
      net.server.onTick(({ tick }) => {
        if (tick === 2) turret.get(Gun).ammo = 17;
        if (tick === 10) turret.node!.give(b.connection);
        if (tick === 12) turret.get(Gun).ammo = lastAmmo;
      });
      const ammoOn = (client: Client): number | undefined =>
        proxyOf(client, turret).sees(Gun, 'ammo') ? proxyOf(client, turret).get(Gun).ammo : undefined;
      const inCallbacks: unknown[] = [];
      b.world.onOwnerChange(() => inCallbacks.push(ammoOn(b.client)));
      for (let step = 0; step < 60; step++) {
        net.step();
        const [onA, onB] = [a.world.tick, b.world.tick];
        if (onA >= 2) expect(ammoOn(a.client)).toBe(onA < 10 ? 17 : undefined);
        if (onB >= 2) expect(ammoOn(b.client)).toBe(onB < 10 ? undefined : onB < 12 ? 17 : lastAmmo);
      }
      expect([inCallbacks, ammoOn(b.client), proxyOf(a.client, turret).get(Gun).ammo]).toEqual([[17], lastAmmo, 0]);
      return packets;
    };
    expect(play(16)).toEqual(play(17));
  });
});

test("S7: one client's bytes never show up in another's packet", () => {
  const rpcs = { text: rpc({ text: t.string() }, { to: 'owner' }), count: rpc({ n: t.int() }, { to: 'owner' }) };
  const Pager = component('Pager', {}, { rpcs });
  const Clerk = prefab('Clerk', { components: [Replicated, Pager] });
  const office = protocol({ name: 'office', prefabs: [Clerk] });
  const server = new Server(office);
  server.onJoin((owner) => void server.world.spawn(Clerk, { owner }));
  const inFlight: { tick: number; read: () => void }[] = [];
  const join = () => {
    const seat = { got: [] as unknown[], packets: [] as Uint8Array[] };
    const send = (bytes: Uint8Array): void => {
      const copy = bytes.slice();
      const read = (): void => {
        expect(bytes).toEqual(copy);
        seat.packets.push(bytes);
        client.receive(bytes, 0);
        client.update(0);
        expect(client.closeReason).toBeUndefined();
      };
      inFlight.push({ tick: server.tick + 2, read });
    };
    const endpoint = server.accept({ send, close() {} });
    const client = new Client(office, { send: (bytes) => endpoint.receive(bytes, 0), close() {} });
    client.handle(Pager.rpcs.text, (_, { text }) => seat.got.push(text));
    client.handle(Pager.rpcs.count, (_, { n }) => seat.got.push(n));
    return { ...seat, client };
  };
  const run = (ticks: number): void => {
    for (let i = 0; i < ticks; i++) {
      server.step(0);
      while (inFlight[0]?.tick <= server.tick) inFlight.shift()!.read();
    }
  };
  const seats = [join(), join()];
  run(4);
  const [ofA, ofB] = server.world.query(Pager);
  ofA.call(Pager.rpcs.text, { text: 'pin-4821' });
  ofB.call(Pager.rpcs.count, { n: 1 });
  seats.push(join());
  run(6);
  expect(seats.map(({ got }) => got)).toEqual([['pin-4821'], [1], []]);
  expect(seats.map(({ packets }) => carries(packets, 'pin-4821'))).toEqual([true, false, false]);
  expect(seats[2].client.world.query(Pager)).toHaveLength(3);
});
