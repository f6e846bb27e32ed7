import { component, condition, prefab, protocol, Replicated, rpc, t } from 'replicore';
import { describe, expect, test } from 'vitest';
import { LINKS, proxyOf, WatchedNet } from './watched-net.js';

const chosen = condition('chosen');
const CONDITIONS = { none: 'none', ownerOnly: 'ownerOnly', noOwner: 'noOwner', yes: chosen, no: chosen } as const;

type Outcomes = Record<keyof typeof CONDITIONS, string>;
const always = (where: string): Outcomes => ({ none: where, ownerOnly: where, noOwner: where, yes: where, no: where });

/**
 * Caller, owner, receiver, and where the call runs under each condition. `yes` and `no` are a custom condition that
 * holds for A only, and one that holds for B only. It is known only to the server, so it cannot stop a client's own call.
 */
const TABLE: [string, string, 'server' | 'anyone' | 'owner' | 'broadcast', Outcomes][] = [
  ['server', 'server', 'server', always('server')],
  ['server', 'server', 'owner', { ...always('server'), noOwner: 'dropped' }],
  ['server', 'server', 'broadcast', { none: 'A B', ownerOnly: '', noOwner: 'A B', yes: 'A', no: 'B' }],
  ['server', 'A', 'server', always('server')],
  ['server', 'A', 'owner', { ...always('A'), noOwner: 'dropped', no: 'dropped' }],
  ['server', 'A', 'broadcast', { none: 'A B', ownerOnly: 'A', noOwner: 'B', yes: 'A', no: 'B' }],
  ['A', 'A', 'server', { ...always('server'), noOwner: 'dropped', no: 'dropped' }],
  ['A', 'A', 'anyone', { ...always('server'), noOwner: 'dropped', no: 'dropped' }],
  ['A', 'A', 'owner', { ...always('A'), noOwner: 'dropped' }],
  ['A', 'A', 'broadcast', { ...always('A'), noOwner: 'dropped' }],
  ...['B', 'server'].flatMap((owner): typeof TABLE => [
    ['A', owner, 'server', always('dropped')],
    ['A', owner, 'anyone', { ...always('server'), ownerOnly: 'dropped', no: 'dropped' }],
    ['A', owner, 'owner', always('dropped')],
    ['A', owner, 'broadcast', { ...always('A'), ownerOnly: 'dropped' }],
  ]),
];

describe.each(LINKS)('on %s', (_, options) => {
  describe.each(['reliable', 'unreliable'] as const)('over the %s channel', (channel) => {
    test.each(TABLE)('R1: %s calls on a node of %s, to %s', (caller, owner, receiver, expected) => {
      const outcome = (name: keyof Outcomes): string => {
        const to = receiver === 'anyone' ? 'server' : receiver;
        const from = receiver === 'anyone' ? receiver : undefined;
        const ring = rpc({ n: t.int() }, { to, from, channel, condition: CONDITIONS[name] });
        const Bell = component('Bell', {}, { rpcs: { ring } });
        const Tower = prefab('Tower', { components: [Replicated, Bell] });
        const net = new WatchedNet(protocol({ name: 'bells', prefabs: [Tower] }), options);
        const [a, b] = [net.seat(), net.seat()];
        net.server.condition(chosen, (_, connection) => connection === (name === 'yes' ? a : b).connection);
        const tower = net.server.world.spawn(Tower, { owner: { A: a.connection, B: b.connection }[owner] });
        const ran: unknown[][] = [];
        if (to !== 'broadcast') {
          const sender = caller === 'A' ? a.connection : null;
          net.server.handle(Bell.rpcs.ring, (at, { n }, by) => ran.push(['server', at === tower && by === sender, n]));
        }
        for (const [label, { client }] of to === 'server' ? [] : Object.entries({ A: a, B: b }))
          client.handle(Bell.rpcs.ring, (at, { n }) => ran.push([label, at === proxyOf(client, tower), n]));
        net.settle();
        (caller === 'A' ? proxyOf(a.client, tower) : tower).call(Bell.rpcs.ring, { n: 3 });
        const ranAtOnce = ran.length;
        net.settle();
        for (const call of ran) expect(call.slice(1)).toEqual([true, 3]);
        expect(ranAtOnce).toBe(ran.filter(([where]) => where === caller).length);
        expect(net.server.stats.droppedCalls + a.client.stats.droppedCalls).toBe(net.dropped.length);
        return [...ran.map(([where]) => where).sort(), ...net.dropped.map(() => 'dropped')].join(' ');
      };
      const names = Object.keys(CONDITIONS) as (keyof Outcomes)[];
      expect(Object.fromEntries(names.map((name) => [name, outcome(name)]))).toEqual(expected);
    });
  });
});
