import { describe, expect, test } from 'vitest';
import { failure } from '../sessions/game.js';
import { Count, countsOf, LANES, start, stateOf } from './game.js';

/** A session in a world that takes two seconds to send. */
function inLargeWorld(link: object) {
  const started = start({ link: { ...link, latencyMs: 20 }, limits: { snapshotEntities: 16 } }, 20_000);
  started.crowd(1000);
  const client = started.net.join();
  started.net.step(90);
  expect(client.status).toBe('connected');
  return { ...started, client, saved: client.resumeToken };
}

describe.each(LANES)('on %s, the token that a page saved when it was last connected', (_, lane) => {
  test('works after a second reload, made while the first was loading', () => {
    const { net, server, world, client, saved } = inLargeWorld(lane);
    net.setLink(client, { cut: 'both' });
    const first = net.join({ resume: saved });
    net.step(20);
    expect([first.status, first.progress > 0]).toEqual(['connecting', true]);
    net.setLink(first, { cut: 'both' });
    server.send(Count, { n: 1 });
    const second = net.join({ resume: saved, link: { latencyMs: 0 } });
    const counts = countsOf(second);
    net.step(90);
    expect([second.status, second.identity, counts]).toEqual(['connected', 1, [1]]);
    expect(stateOf(second)).toEqual(stateOf({ world }));
  });

  test('works after its hidden tab has resumed twice, and been discarded', () => {
    const { net, client, saved, sessions } = inLargeWorld(lane);
    net.setHidden(client, true);
    for (let drops = 0; drops < 2; drops++, net.step(30)) net.drop(client);
    expect([sessions.filter((line) => line === 'resume 1').length, client.resumeToken]).toEqual([2, saved]);
    net.setLink(client, { cut: 'both' });
    const page = net.join({ resume: saved });
    net.step(90);
    expect([page.status, page.identity]).toEqual(['connected', 1]);
  });

  test('is replaced by the time it is connected again, and then refused', () => {
    const { net, client, saved } = inLargeWorld(lane);
    const tokens: unknown[] = [];
    client.onStatus(() => tokens.push(client.resumeToken));
    net.drop(client);
    net.step(90);
    expect([tokens, client.resumeToken === saved]).toEqual([[saved, client.resumeToken], false]);
    const late = net.join({ resume: saved });
    net.step(5);
    expect(late.closeReason).toEqual(failure('CONNECTION_FAILURE', 'token has been used'));
  });
});

test.each(LANES)('on %s, a reloaded page that is hidden while it loads goes on when it is shown', (_, lane) => {
  const { net, client, saved } = inLargeWorld(lane);
  net.setLink(client, { cut: 'both' });
  const page = net.join({ resume: saved });
  net.setHidden(page, true);
  net.step(45);
  net.setHidden(page, false);
  net.step(120);
  expect(page.status).toBe('connected');
});
