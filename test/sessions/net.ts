/** Nets whose server may report no error that the test does not take. */
import type { Protocol, Room } from 'replicore';
import { TestNet, type TestNetOptions } from 'replicore/testing';
import { errorsOf } from './game.js';

export function start<Auth, Join>(game: Room<Auth, Join> | Protocol<Join>, options?: TestNetOptions) {
  const net = new TestNet(game, options);
  return { net, server: net.server, errors: errorsOf(net.server) };
}
