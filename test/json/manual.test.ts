/** The examples of docs/json-protocol.md are what a server sends and takes. They are also the sample of version 1. */
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { room, type Server, t, Transform2D } from 'replicore';
import { expect, onTestFinished, test } from 'vitest';
import { root } from '../docs/pages.js';
import { hosted, until } from '../hosts/loopback.js';
import type { Message } from './model.js';
import { joinedPeer } from './peer.js';

const page = readFileSync(join(root, 'docs/json-protocol.md'), 'utf8');
const blocks = (language: string): string[] =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, 'gms'))].map(([, text]) => text);

async function loadGame() {
  mkdirSync(join(root, '.cache'), { recursive: true });
  const folder = mkdtempSync(join(root, '.cache/json-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'game.ts'), blocks('ts')[0]);
  return import(join(folder, 'game.ts'));
}

test('every example is a message of one real session', async () => {
  const { game, Hero, Hut, Door, Burning, Look, Chat } = await loadGame();
  const examples: Message[] = blocks('json').map((text) => JSON.parse(text));
  const take = (type: string): Message =>
    examples.splice(
      examples.findIndex((one) => one.type === type),
      1,
    )[0];
  let server!: Server;
  let [hut, hero] = [];
  const host = await hosted(
    room(game, { permanent: true, authenticate: (token) => token === 'token-of-ada' }, (made) => {
      server = made as never;
      hut = server.world.spawn(Hut);
      server.onJoin((owner) => (hero = server.world.spawn(Hero, { owner })));
    }),
  );
  server.handle(Door.rpcs.unlock, ((door, _: unknown, from) => {
    hero.setParent(hut);
    hut.node.give(from);
    hero.add(Burning, { heat: 4 });
    hero.teleport({ position: { x: 2.5 } });
    door.get(Door).open = true;
    door.call(Door.rpcs.creak, {});
    server.send(Chat, { text: 'hello' } as never);
    return true;
  }) as never);
  const said: unknown[] = [];
  server.handle(Chat, ((args: unknown) => said.push(args)) as never);

  const hello = take('hello');
  const peer = await joinedPeer(host.url, hello);
  const welcome = take('welcome');
  expect(peer.welcome).toEqual({
    ...welcome,
    roomId: server.id,
    definitions: { ...welcome.definitions, hash: game.hash },
  });
  expect(peer.all('ready')).toEqual([take('ready')]);
  const news = (): Message[] => peer.all('tick').filter((tick) => Object.keys(tick).length > 2);
  const acts = [() => {}, () => peer.send(take('call')), () => hero.remove(Burning)];
  for (const [i, act] of acts.entries()) {
    act();
    await until(() => news().length > i);
    expect(news()[i]).toEqual({ ...take('tick'), tick: expect.any(Number) });
  }

  for (const type of ['send', 'write', 'input', 'ping']) peer.send(take(type));
  await until(() => hero.get(Look).aim === 1.5 && hero.get(Transform2D).position.x > 2.5 && said.length > 0);
  await until(() => peer.all('pong').length > 0);
  expect(peer.all('pong')).toEqual([take('pong')]);
  expect(await peer.answer({ type: 'send', message: 'Chat', args: { text: 5 } })).toEqual(take('error'));
  hut.despawn();
  await until(() => peer.model.entities.size === 0);
  expect(news().at(-1)).toMatchObject({ ...take('tick'), tick: expect.any(Number) });

  const leaver = await joinedPeer(host.url, hello);
  leaver.send(take('leave'));
  expect((await leaver.closed).last!.type).not.toBe('close');
  await host.close();
  expect((await peer.closed).last).toEqual(take('close'));
  expect(examples).toEqual([]);
});

test('every field type has a row', () => {
  const rows = page
    .slice(page.indexOf('## Values'))
    .match(/^\| `[^|]+/gm)!
    .join();
  expect(Object.keys(t).filter((name) => !rows.includes(`\`${name}\``))).toEqual(['local']);
});
