/** The CPU time of the page's main thread, in each view. */
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';

const SCROLL_EVERY_MS = 200;

export async function* pageCosts(program: string, url: string, seconds: number): AsyncGenerator<[string, number]> {
  const browser = await chromium.launch({ executablePath: program, args: ['--disable-background-networking'] });
  try {
    const page = await browser.newPage();
    const session = await page.context().newCDPSession(page);
    await session.send('Performance.enable', { timeDomain: 'threadTicks' });
    const busyMs = async (): Promise<number> =>
      1000 * (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration')!.value;
    const cost = async (): Promise<number> => {
      await sleep(1000);
      const [before, fromMs] = [await busyMs(), performance.now()];
      await sleep(1000 * seconds);
      return (1000 * ((await busyMs()) - before)) / (performance.now() - fromMs);
    };
    await page.goto(`${url}#view=entities`);
    await page.getByRole('treeitem').first().click();
    const jump = `const list = document.querySelector('.virtual'); list.scrollTop = Math.random() * list.scrollHeight`;
    const timer = await page.evaluate(`setInterval(() => { ${jump} }, ${SCROLL_EVERY_MS})`);
    yield ['Entities, jumping about the tree five times a second', await cost()];
    await page.evaluate(`clearInterval(${timer})`);
    for (const name of ['Map', 'Bytes']) {
      await page.getByRole('button', { name, exact: true }).click();
      yield [name, await cost()];
    }
  } finally {
    await browser.close();
  }
}
