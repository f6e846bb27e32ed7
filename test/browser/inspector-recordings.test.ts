/** The inspector's Recordings view. */
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join as joinPath } from 'node:path';
import { prefab, protocol, Replicated, room, Transform2D } from 'replicore';
import { afterAll, expect, test, vi } from 'vitest';
import { Count, Counter, countingRoom, countOf, recordCounting } from '../recordings/counting.js';
import { PATIENCE, useInspector } from './inspector.js';

const inspect = useInspector();
const scratch = mkdtempSync(joinPath(tmpdir(), 'replicore-replays-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const shownTick = async (page) => Number((await page.getByText(/^Tick \d+$/).textContent()).slice(5));
const shows = (page, label: string, value) =>
  expect.poll(() => page.getByLabel(label, { exact: true }).inputValue(), PATIENCE).toBe(String(value));

test('a room and a connection are recorded, played, sought in, downloaded and opened again', async () => {
  const Sheep = prefab('Sheep', { components: [Replicated, Transform2D] });
  const Shepherd = prefab('Shepherd', { components: [Replicated, Transform2D] });
  const game = protocol({ name: 'meadow', prefabs: [Counter, Sheep, Shepherd] });
  // One sheep comes at each tick, so the trees say which tick they show.
  const meadow = room(game, {}, (server) => {
    const count = server.world.spawn(Counter).get(Count);
    count.secret = 77;
    server.onJoin((owner) => (server.world.spawn(Shepherd, { owner }).get(Transform2D).position.x = 12));
    server.onTick(({ tick }) => {
      count.n = tick;
      server.world.spawn(Sheep).get(Transform2D).position = { x: (tick * 37) % 90, y: ((tick * 11) % 23) - 11 };
    });
  });
  const root = mkdtempSync(joinPath(scratch, 'project-'));
  const { page, join } = await inspect(meadow, { view: 'recordings', root });
  const client = await join(game);
  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
  await button('Record').click();
  await page.getByLabel('What to record').selectOption(String(client.identity));
  await button('Record').click();
  await button('Stop').nth(1).waitFor();
  const startTick = countOf(client);
  await expect.poll(() => countOf(client), PATIENCE).toBeGreaterThan(startTick + 45);

  await button('Stop').nth(1).click();
  await page.getByText(`What connection ${client.identity} got`).waitFor();
  const tree = page.getByRole('region', { name: 'Entities' });
  await tree.getByText('Counter').click();
  await shows(page, 'Count.secret', 0);

  await button('Stop').nth(1).waitFor({ state: 'detached' });
  await button('Stop').click();
  await page.getByRole('region', { name: 'Replay' }).getByText('The whole room').waitFor();
  await tree.getByText('Counter').click();
  await shows(page, 'Count.secret', 77);
  expect(await page.getByLabel('Count.secret').isEditable()).toBe(false);
  expect(readdirSync(root)).toEqual([]);

  const timeline = page.getByLabel('Timeline');
  const [first, last] = [Number(await timeline.getAttribute('min')), Number(await timeline.getAttribute('max'))];
  const isAt = (wanted?: number) =>
    vi.waitFor(async () => {
      // The timeline may take one more step after a pause.
      const tick = wanted ?? Number(await timeline.inputValue());
      expect(await shownTick(page)).toBe(tick);
      expect(await page.getByLabel('Count.n', { exact: true }).inputValue()).toBe(String(tick));
      const sheep = await tree.getByRole('treeitem').filter({ hasText: 'Sheep' }).textContent();
      expect(sheep).toMatch(tick > 1 ? `Sheep${tick}` : 'Sheep');
    }, PATIENCE);
  await isAt(first);
  await page.getByLabel('Speed').selectOption('16');
  await button('Play').click();
  await isAt(last);
  await page.getByLabel('Speed').selectOption('0.1');
  await button('Play').click();
  await expect.poll(() => shownTick(page), PATIENCE).toBeLessThan(last);
  await button('Pause').click();
  await isAt();
  await timeline.fill(String(first + 30));
  await isAt(first + 30);
  await button('−1').click();
  await isAt(first + 29);

  await expect.poll(() => page.url(), PATIENCE).toContain(`tick=${first + 29}`);
  await page.reload();
  await isAt(first + 29);
  const isDrawn = (canvas) =>
    canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
  await expect.poll(() => page.locator('canvas.map').evaluate(isDrawn), PATIENCE).toBe(true);

  const [saved] = await Promise.all([page.waitForEvent('download'), button('Download').click()]);
  expect(saved.suggestedFilename()).toMatch(/-\d{6}\.replay$/);
  const buffer = readFileSync(await saved.path());
  await button('Discard').click();
  await page.getByText('Choose a recording').waitFor();
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button('Open a file…').click()]);
  await chooser.setFiles({ name: 'saved.replay', mimeType: 'application/octet-stream', buffer });
  await timeline.fill(String(last));
  await tree.getByText('Counter').click();
  await isAt(last);
  expect(await page.getByRole('note').count()).toBe(0);
});

test('a damaged recording gets its error, and one that is cut off plays and says so', async () => {
  const root = mkdtempSync(joinPath(scratch, 'project-'));
  const bytes = recordCounting();
  const write = (name: string, content) => writeFileSync(joinPath(root, 'recordings', name), content);
  mkdirSync(joinPath(root, 'recordings'));
  write('cut.replay', bytes.subarray(0, -40));
  write('<img src=x>.replay', bytes.with(-30, bytes.at(-30)! ^ 1));
  const { page } = await inspect(countingRoom, { view: 'recordings', root });
  await page.getByRole('button', { name: '<img src=x>' }).click();
  expect(await page.getByRole('alert').textContent()).toMatch(/^<img src=x>\.replay is damaged at byte \d+/);

  await page.getByRole('button', { name: 'cut' }).click();
  const last = await page.getByLabel('Timeline').getAttribute('max');
  expect(await page.getByRole('note').textContent()).toContain(`cut off after tick ${last}:`);
  await page.getByLabel('Timeline').fill(last!);
  await page.getByRole('region', { name: 'Entities' }).getByText('Counter').click();
  await shows(page, 'Count.n', last);

  write('cut.replay', bytes);
  await page.getByRole('button', { name: 'Open again' }).click();
  await page.getByRole('note').waitFor({ state: 'detached' });
  expect(await page.getByLabel('Timeline').getAttribute('max')).toBe('42');
});
