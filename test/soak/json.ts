/** One session of a JSON peer with a real server, in which the messages are damaged. */
import assert from 'node:assert/strict';
import { type ReplicationError, room, Server } from 'replicore';
import { JsonSession } from '../../src/json/session.js';
import { resolveLimits } from '../../src/limits.js';
import { game, ODD, setUp } from '../json/game.js';
import type { Random } from '../properties/random.js';
import { mutateText } from './mutate.js';

const HELLO = JSON.stringify({ type: 'hello', version: 1, token: 'a', join: { name: 'Ada' } });
const MESSAGES = [
  { type: 'input', simulation: 'Hero', input: { go: 1, slot: 2, fire: true, at: 1 }, drawnTick: 1.5 },
  { type: 'call', id: 1, rpc: 'Pocket.double', args: { n: 2 }, request: 1, drawnTick: 1 },
  { type: 'call', id: 1, rpc: 'Pocket.wave', args: { to: 1 } },
  { type: 'write', id: 1, components: { Look: { aim: 1, hat: 'cap' } }, tick: 1, teleport: true },
  { type: 'ping', id: 1 },
  ...Array<object>(4).fill({ type: 'send', message: 'Odd', args: ODD }),
].map((message) => JSON.stringify(message));
const kind = room(game, {}, setUp);

/** Throws the first refusal that would have ended the session. It plays on past that, to try more. */
export function speakDamagedJson(random: Random): void {
  const server = new Server(kind);
  const [refusals, faults]: ReplicationError[][] = [[], []];
  server.onError((error) => faults.push(error));
  server.onLeave((_, reason) => faults.push(reason));
  const packets: Uint8Array[] = [];
  const endpoint = server.accept({ send: (packet) => packets.push(packet), close() {} });
  let nowMs = 0;
  const session = new JsonSession(game as never, 0, {
    limits: resolveLimits(),
    now: () => nowMs,
    roundTripMs: () => 0,
    toPeer: (text) => void JSON.parse(text),
    toServer: (packet) => endpoint.receive(packet, nowMs),
    countCall() {},
    fail: (error) => refusals.push(error),
  });
  const say = (text: string): void => {
    session.receive(text);
    server.step((nowMs += 10));
    for (const packet of packets.splice(0)) {
      session.apply(packet);
      session.flush();
    }
  };
  say(random.chance(0.2) ? mutateText(random, HELLO) : HELLO);
  for (let i = 0; i < 4; i++) say(mutateText(random, random.pick(MESSAGES)));
  assert.deepEqual(faults, []);
  // A check that is missing shows as one of the language's own errors, which the session would only wrap.
  for (const { cause, message } of refusals) {
    assert.ifError(cause);
    assert.doesNotMatch(message, /Cannot (read|convert)|is not (a function|iterable)|call stack/);
  }
  if (refusals.length > 0) throw refusals[0];
}
