/** Each view of the inspector, as a developer uses it. */
import { Transform2D } from 'replicore';
import { expect, test } from 'vitest';
import { askHost } from '../inspector/ask.js';
import { arena, Chat, game, Hero, MARKUP, post, Sign } from '../inspector/game.js';
import { PATIENCE, useInspector } from './inspector.js';

const inspect = useInspector();

async function open(view: string, { options = {}, more = undefined, ...rest } = {}) {
  const { def, servers } = arena(options, more);
  const { page, host, join } = await inspect({ arena: def }, { view, ...rest });
  const client = await join(game, { join: { name: MARKUP } });
  const panel = (name: string) => page.getByRole('region', { name, exact: true });
  const shows = (name: string, text: string | RegExp) =>
    expect.poll(() => panel(name).innerText(), PATIENCE).toMatch(text);
  const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
  const hasNoMarkup = async () => expect(await page.locator('img, b').count()).toBe(0);
  return { page, host, join, client, server: servers[0], panel, shows, press, hasNoMarkup };
}

const until = (look: () => unknown) => expect.poll(look, PATIENCE);

test('rooms: connections, load, link conditions, a drop, a kick, a lock and a stop', async () => {
  const { page, join, client, server, panel, shows, press, hasNoMarkup } = await open('rooms', {
    options: { permanent: false, reconnectMs: 30_000 },
  });
  const other = await join(game, { join: { name: 'Bo' } });
  await shows('Connections', MARKUP);
  await shows('Connection 1', 'within 20');
  await shows('Mean tick', /ms of 50 ms/);
  await hasNoMarkup();

  await panel('Connection 1').getByLabel('Latency').fill('150');
  await shows('Connections', 'bad link');
  const fromMs = performance.now();
  expect(
    await client.world
      .query(Hero)
      .find((one) => one.node.isOwner)
      .call(Hero.rpcs.heal, { by: 1 }),
  ).toBe(11);
  expect(performance.now() - fromMs).toBeGreaterThan(290);

  let resumes = 0;
  server.onResume(() => resumes++);
  await press('Drop');
  await until(() => [resumes, client.status]).toEqual([1, 'connected']);
  expect(await page.getByLabel('Latency').inputValue()).toBe('150');
  await press('Clear');
  await until(() => panel('Connections').innerText()).not.toContain('bad link');

  await page.getByRole('row', { name: /\bBo\b/ }).click();
  await panel('Connection 2').getByRole('button', { name: 'Kick' }).click();
  await until(() => other.status).toBe('closed');
  await press('Lock');
  await shows('Rooms', 'locked');
  expect(server.locked).toBe(true);
  page.on('dialog', (dialog) => dialog.accept());
  await press('Stop');
  await shows('Rooms', 'No room is running');
  await until(() => client.status).toBe('closed');
});

test('entities: both trees, live values, edits that a client gets, and why it does not see something', async () => {
  const { page, client, server, panel, shows, press, hasNoMarkup } = await open('entities');
  const [hero, far] = [server.world.single(Hero), post(server, 500)];
  await panel('Entities').getByRole('treeitem', { name: 'Player' }).click();
  const hp = page.getByLabel('Hero.hp');
  expect(await page.getByLabel('Hero.name').inputValue()).toBe(MARKUP);
  hero.get(Hero).hp = 33;
  await until(() => hp.inputValue()).toBe('33');
  await hp.fill('77');
  await hp.press('Enter');
  await press('Add to Hero.bag');
  await until(() => client.world.single(Hero).read(Hero)).toMatchObject({ hp: 77, bag: [''] });
  await hp.fill('101');
  await hp.press('Enter');
  expect(await page.getByRole('alert').innerText()).toMatch(/Hero\.hp.*100/);
  expect(hero.get(Hero).hp).toBe(77);
  await hasNoMarkup();

  // The hat is an entity of the player's node, so it is in one tree only.
  await panel('Entities').getByRole('tree').press('ArrowRight');
  await panel('Entities').getByRole('treeitem', { name: 'hat' }).click();
  await shows('Values', /hat[^]*Node\s+Player/);
  expect(await panel('Nodes').getByRole('treeitem', { selected: true }).innerText()).toContain('Player');
  expect(await panel('Nodes').innerText()).not.toContain('hat');

  await panel('Nodes').getByRole('treeitem', { name: 'Post' }).click();
  await shows('Who sees it, and why', 'does not hold Post: it is 495 from Player');
  await page.getByLabel('Transform2D.position.x').fill('8');
  await page.keyboard.press('Enter');
  await shows('Who sees it, and why', 'Connection 1 holds Post');
  await until(() => client.world.byId(far.id)?.get(Transform2D).position.x).toBe(8);
  far.despawn();
  await shows('Values', 'despawned');
});

test('entities: of 100,000, the page has only the rows in sight', async () => {
  let last;
  const { page, panel, shows } = await open('entities', {
    more: (server) => {
      for (let i = 0; i < 100_000; i++) last = post(server, 100 + (i % 400), Math.floor(i / 400));
    },
  });
  await panel('Entities').getByRole('treeitem', { name: 'Post 100,000' }).click();
  await shows('Entities', 'Post\n#');
  await panel('Entities')
    .locator('.virtual')
    .evaluate((list) => (list.scrollTop = list.scrollHeight));
  await shows('Entities', `#${last.id}`);
  expect(await page.getByRole('treeitem').count()).toBeLessThan(100);
  await page.getByLabel('Filter').fill('#54321');
  await until(() => page.getByRole('treeitem').allInnerTexts()).toEqual(
    Array(2).fill(expect.stringContaining('#54321')),
  );
});

test('map: cells, named containers, zooming, and a click on an entity', async () => {
  const { page, server, shows, press } = await open('map');
  // These make the map's middle the point (45, 5).
  const [middle] = [post(server, 45), post(server, 85)];
  post(server, 5).node.container = MARKUP;
  await shows('Named containers', MARKUP);
  await shows('Key', /Player[^]*Post/);
  const canvas = page.locator('canvas');
  await canvas.hover();
  await shows('Map', `cell:4,0 · entities: 1 · views: 0 · Post #${middle.id}`);
  const middlePixel = (element) =>
    element.getContext('2d').getImageData(element.width / 2, element.height / 2, 1, 1).data[3];
  // Nothing is pale until the page has heard of the connection, which it asks for apart from the map.
  await until(() => canvas.evaluate(middlePixel)).toBeLessThan(200);
  await canvas.click();
  await shows('Who sees it, and why', 'does not hold Post: it is 40 from Player');
  server.connections[0].view.show(middle);
  await until(() => canvas.evaluate(middlePixel)).toBe(255);

  await press('Go to view');
  await canvas.hover();
  await shows('Map', 'cell:0,0 · entities: 2 · views: 1');
  await page.mouse.wheel(0, -1500);
  // Before the zoom, this point was four cells away.
  const { width, height } = await canvas.boundingBox();
  await canvas.hover({ position: { x: width / 2 + 300, y: height / 2 } });
  await shows('Map', /\b6\.\d, 5\.0 · cell:0,0/);
  await press(`Open #${middle.id}`);
  await shows('Values', 'Sign');
});

test('bytes: by component and by field, in a chart and a table', async () => {
  const { page, server, shows, hasNoMarkup } = await open('bytes');
  const sign = post(server, 5);
  server.onTick(({ tick }) => (sign.get(Sign).text = String(tick).padEnd(200, tick % 2 ? 'a' : 'b')));
  // 200 characters of 7 bits and their length, 20 times a second.
  await shows('Bytes to the client', /Total[^]*Sign\s+9\d(\.\d)?%\s+3\.5 kB\/s.*\s+text\s/);
  const paintedShare = (canvas) => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((value, i) => i % 4 === 2 && value === 246 && data[i - 2] === 59).length / (data.length / 4);
  };
  await until(() => page.locator('canvas').evaluate(paintedShare)).toBeGreaterThan(0.01);
  const field = page.getByRole('row', { name: /^text/ });
  const swatch = () => field.locator('.swatch').evaluate(({ style }) => style.background);
  expect(await swatch()).toBe('none');
  await field.click();
  await until(swatch).toContain('rgb');
  await hasNoMarkup();
});

test('calls: those made, those dropped, the waitlist, and calls made by hand', async () => {
  const { page, client, server, panel, shows, press, hasNoMarkup } = await open('calls');
  const [hero, far] = [server.world.single(Hero), post(server, 500)];
  const heard = [];
  client.handle(Hero.rpcs.point, () => {});
  client.handle(Chat, ({ text }) => heard.push(text));
  client.onError(() => {});
  // The server notes calls only once the page has asked for them.
  await shows('RPCs and messages', 'Chat');
  await shows('Waitlist', 'Nothing waits');
  client.send(Chat, { text: MARKUP });
  await shows('Calls', MARKUP);
  await shows('Dropped calls', /Chat\s+@1\s+the server has no handler/);
  await hasNoMarkup();
  hero.call(Hero.rpcs.point, { at: far });
  await shows('Waitlist', new RegExp(`Hero.point[^]*#${far.id}|gave up`));
  await shows('Calls', /Hero\.point\s+to @1/);

  await panel('RPCs and messages').getByText('Hero.heal').click();
  await page.getByLabel('Hero.heal.by').fill('7');
  await press('Call');
  await shows('Try Hero.heal', 'Result: 17');
  await shows('Calls', 'from @1, by hand');
  expect(await panel('Calls').innerText()).not.toContain('Chat');
  await panel('RPCs and messages').getByText('Chat').click();
  await page.getByLabel('Chat.text').fill('hello');
  await press('Send');
  await until(() => heard).toEqual(['hello']);
});

test("the page shows a room's text as text, and outlasts its room and then its server", async () => {
  const { page, host, join, press, shows, hasNoMarkup } = await open('rooms', {
    options: { permanent: false },
    more: (server) => {
      server.metadata = { title: MARKUP };
      server.onJoin((connection) => connection.view.subscribe(MARKUP));
    },
  });
  const main = () => page.locator('main').innerText();
  await until(main).toContain(`title: '${MARKUP}'`);
  for (const view of ['Map', 'Bytes']) {
    const client = await join(game, { join: { name: MARKUP } });
    await until(() => page.getByLabel('Room', { exact: true }).inputValue()).toBe(client.roomId);
    await press(view);
    await page.waitForResponse(/rooms\.list/);
    await hasNoMarkup();
    await askHost(host, 'rooms.stop', { room: client.roomId });
    await until(main).toContain('No room is running');
  }
  await join(game, { join: {} });
  await press('Rooms');
  await shows('Connections', 'open');
  await host.close();
  for (const view of ['Entities', 'Map', 'Bytes', 'Calls', 'Assets', 'Recordings']) await press(view);
  await until(() => page.getByRole('status').first().innerText()).toBe('Reconnecting');
});

test('with a token, the page is locked until it has that, and keeps it out of its address', async () => {
  const token = 'a-token-of-some-length';
  const { page, host, shows, press } = await open('rooms', { token });
  await page.getByLabel('Token').fill(token);
  await press('Open');
  await shows('Rooms', 'arena');
  await page.evaluate(() => sessionStorage.clear());
  await shows('Locked', 'needs the token');
  await page.goto(`${host.inspectorUrl}#token=${token}`);
  await shows('Rooms', 'arena');
  expect(page.url()).not.toContain(token);
  await host.close();
  await until(() => page.getByRole('status').innerText()).toBe('Reconnecting');
});
