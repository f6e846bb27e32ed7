/** Replays a recorded match to a new server and to new clients, with some of its packets damaged. */
import assert from 'node:assert/strict';
import { Client, type ReplicationError, Transform2D } from 'replicore';
import { Sessions } from '../../src/server/sessions.js';
import * as wire from '../../src/wire/packets.js';
import { Random } from '../properties/random.js';
import { arena } from './arena.js';
import { Host } from './host.js';
import { mutateBytes } from './mutate.js';
import { Player } from './player.js';
import { type Event, nowhere, record, type Recording } from './recording.js';

/** At least this many are damaged for each seed. Each that a client refuses costs a new client. */
const [TO_SERVER, TO_CLIENT] = [420, 80];

type Packet = Extract<Event, { type: 'packet' }>;

const kindOf = ({ bytes: [kind] }: Packet): number => (kind & wire.FRAME && kind !== wire.PARTS ? wire.FRAME : kind);
const packetsOf = (events: readonly Event[]): Packet[] => events.filter((event) => event.type === 'packet');

class Vandal {
  count = 0;
  /** The kinds of packet that it has damaged. */
  readonly kinds = new Set<number>();
  private targets = 0;
  private readonly byKind = new Map<number, Packet[]>();
  private readonly all: Uint8Array[];

  constructor(
    private readonly random: Random,
    events: readonly Event[],
  ) {
    const packets = packetsOf(events);
    this.all = packets.map(({ bytes }) => bytes);
    for (const kind of new Set(packets.map(kindOf)))
      this.byKind.set(
        kind,
        packets.filter((one) => kindOf(one) === kind),
      );
  }

  /** Every kind once, however rare. Then mostly long packets, which have the most to get wrong. */
  target(): Packet {
    const { random, byKind } = this;
    const kinds = [...byKind.keys()];
    const kind = kinds[this.targets++] ?? (random.chance(0.3) ? random.pick(kinds) : undefined);
    if (kind !== undefined) return random.pick(byKind.get(kind)!);
    return random.pick(
      byKind.get(
        random.pick([wire.FRAME, wire.FRAME, wire.PARTS, wire.INPUT, wire.CALL].filter((one) => byKind.has(one))),
      )!,
    );
  }

  damage(packet: Packet): Uint8Array {
    this.count++;
    this.kinds.add(kindOf(packet));
    return mutateBytes(this.random, packet.bytes, this.all);
  }
}

/** A check that is missing shows as one of the language's own errors, which the session would only wrap. */
function checkRefusal(reason: ReplicationError | undefined): void {
  if (reason?.cause instanceof TypeError || reason?.cause instanceof RangeError) throw reason.cause;
}

/** Runs this with sessions that outlive a refusal, so that one replay can try many packets in the same real state. */
function forgiving(run: () => void): void {
  const { end } = Sessions.prototype;
  Sessions.prototype.end = (_, reason) => checkRefusal(reason);
  try {
    run();
  } finally {
    Sessions.prototype.end = end;
  }
}

function replayToServer(seed: number, { server: events }: Recording, vandal: Vandal, random: Random): void {
  const host = new Host(seed);
  const { server } = host.net;
  const ports: ReturnType<typeof server.acceptConnection>[] = [];
  const targets = new Set(random.several(40, 60, () => vandal.target()));
  let bystander: Client | undefined;
  let nowMs = 0;

  function step(atMs: number): void {
    // It joins last, so that the others keep their ids.
    if (!bystander) {
      const endpoint = server.accept({ send: (bytes) => client.receive(bytes, nowMs), close: () => client.closed() });
      const transport = { send: (bytes: Uint8Array) => endpoint.receive(bytes, nowMs), close() {} };
      const client: Client = new Client(arena, transport, { join: { name: 'Bystander' } });
      bystander = client;
    }
    server.step((nowMs = atMs));
    const client = bystander;
    client.update(nowMs);
    if (client.closeReason ?? host.errors[0]) throw client.closeReason ?? host.errors[0];
    assert.equal(client.world.tick, server.tick, 'a bystander missed a tick');
  }

  for (const event of events) {
    if (event.type === 'open') ports.push(server.acceptConnection(nowhere()));
    else if (event.type === 'step') step(event.nowMs);
    else if (event.type === 'close') ports[event.port].endpoint.closed();
    else if (event.type === 'packet') {
      const { endpoint, connection } = ports[event.port];
      const { state } = connection.heir ?? connection;
      if (state === 'closed' || state === 'left') continue;
      const strike = () => endpoint.receive(vandal.damage(event), event.nowMs);
      // A greeting that passes uses its port up, so it is tried on new ones.
      const greet = () => server.accept(nowhere()).receive(vandal.damage(event), event.nowMs);
      if (targets.has(event) && event.bytes[0] === wire.HELLO) random.several(4, 8, greet);
      else if (targets.has(event) && random.chance(0.04)) strike();
      else if (targets.has(event)) forgiving(() => random.several(4, 8, strike));
      endpoint.receive(event.bytes, event.nowMs);
    }
  }
  step(nowMs + 100);
  for (const { connection } of ports) checkRefusal((connection.heir ?? connection).closeReason);
}

function replayToClient(seed: number, { clients }: Recording, vandal: Vandal, random: Random): void {
  const target = vandal.target();
  const { events, seed: playerSeed } = clients.find(({ events }) => events.includes(target))!;
  const firstCount = seed % 2 === 0 ? 2 ** 24 - 5 : 0;
  let nowMs = 0;
  const client = new Client(arena, nowhere(), { join: { name: 'Ada' }, host: { firstCount, clock: () => nowMs } });
  const player = new Player(client, playerSeed);
  let [isStruck, isWaiting] = [false, false];
  client.greet();
  client.onUpdate(() => client.world.query(Transform2D).forEach((entity) => entity.drawn(Transform2D)));
  for (const event of events) {
    if (client.closeReason) break;
    if (event.type === 'step') client.update((nowMs = event.nowMs));
    else if (event.type === 'close') client.closed();
    else if (event.type === 'act' && !isStruck) player.act();
    else if (event.type === 'packet') {
      // One in an update, so that each that is counted is also read.
      const strikes: boolean = event === target || (isStruck && !isWaiting && random.chance(0.7));
      client.receive(strikes ? vandal.damage(event) : event.bytes, event.nowMs);
      isStruck ||= strikes;
      isWaiting ||= strikes;
    }
    if (event.type === 'step') isWaiting = false;
  }
  client.update(nowMs);
  assert.ok(isStruck, `the replay ended before its damage: ${client.closeReason?.message}`);
  checkRefusal(client.closeReason);
}

/** @returns How many packets were damaged, and of which kinds. */
export function fuzzPackets(seed: number): Record<'toServer' | 'toClient', Pick<Vandal, 'count' | 'kinds'>> {
  const random = new Random(seed);
  const recording = record(seed);
  const toServer = new Vandal(random, recording.server);
  const toClient = new Vandal(
    random,
    recording.clients.flatMap(({ events }) => events),
  );
  while (toServer.count < TO_SERVER) replayToServer(seed, recording, toServer, random);
  while (toClient.count < TO_CLIENT) replayToClient(seed, recording, toClient, random);
  return { toServer, toClient };
}
