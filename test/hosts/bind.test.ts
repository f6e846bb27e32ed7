import { createServer } from 'node:http';
import { serve } from 'replicore/node';
import { expect, test } from 'vitest';
import { failure } from '../sessions/game.js';
import { echoRoom, hosted, listening } from './loopback.js';

const host = '127.0.0.1';

test('a host is refused where serve does not do the listening', async () => {
  const server = createServer();
  await expect(serve(echoRoom(), { server, host })).rejects.toEqual(failure('BAD_ARGUMENT', 'without port'));
  const port = await listening(server);
  await expect(serve(echoRoom(), { server, host, port })).rejects.toEqual(failure('BAD_ARGUMENT', 'already listening'));
});

test('a host binds a server of your own that serve listens on', async () => {
  const server = createServer();
  await hosted(echoRoom(), { server, host, port: 0 });
  expect(server.address()).toMatchObject({ address: host });
});
