import { component, message, rpc, t } from 'replicore';
import { expect, test } from 'vitest';
import { withCode } from '../calls/watched-net.js';

const pulled = t.ref({ pull: true });

test.each([
  ['The RPC Gun.aim', () => component('Gun', {}, { rpcs: { aim: rpc({ at: pulled }, { to: 'broadcast' }) } })],
  ['The message Team', () => message('Team', { all: t.list(t.struct({ who: pulled })) }, { to: 'client' })],
  ['The message Find', () => message('Find', {}, { to: 'server', returns: pulled })],
])('F4: %s cannot pull', (place, define) => {
  expect(define).toThrow(withCode('BAD_DEFINITION', `${place} has a reference with pull`));
});
