/** One player's tab of the town, driven through the keyboard. It waits for conditions, because frames may be slow. */
import { type Browser, chromium, type Page } from 'playwright-core';
import { expect, vi } from 'vitest';
import { distance, type Point } from '../../examples/town/shared/space.js';

export function launchBrowser(flags: readonly string[] = []): Promise<Browser> {
  const args = ['--disable-background-networking', ...flags];
  return chromium.launch({ executablePath: process.env.CHROMIUM, args });
}

/** For the town. The last two let WebRTC use loopback, and keep it from announcing names to the network. */
export const FLAGS = [
  '--use-angle=swiftshader',
  '--enable-unsafe-swiftshader',
  '--disable-quic',
  '--disable-features=WebRtcHideLocalIpsWithMdns',
  '--allow-loopback-in-peer-connection',
];

export const PATIENCE = { timeout: 60_000, interval: 100 };

/** A key is held for less than the walk would take, since a busy machine lets go late. */
const HOLD_MS_PER_METRE = 140;

/** Runs in the page. Drawing in software at full rate would starve the server and the other tab. */
function drawSeldom(): void {
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (callback) => window.setTimeout(() => request(callback), 200);
}

export class Tab {
  private constructor(
    readonly page: Page,
    readonly name: string,
  ) {}

  /** Each has a context of its own, so that neither is in the background. */
  static async open(browser: Browser, url: string, name: string, errors: string[]): Promise<Tab> {
    const page = await browser.newPage({ viewport: { width: 320, height: 240 } });
    page.setDefaultTimeout(PATIENCE.timeout);
    page.on('pageerror', (error) => errors.push(`${name}: ${error.stack}`));
    page.on('console', (line) => line.type() === 'error' && errors.push(`${name}: ${line.text()}`));
    await page.addInitScript(drawSeldom);
    await page.goto(`${url}/?name=${encodeURIComponent(name)}`);
    const tab = new Tab(page, name);
    await vi.waitFor(async () => expect(await tab.text('#status')).toBe(''), PATIENCE);
    return tab;
  }

  async text(selector: string): Promise<string> {
    return (await this.page.textContent(selector)) ?? '';
  }

  bag(): Promise<(string | null)[]> {
    return this.page.$$eval('#inventory [data-kind]', (cells) => cells.map((cell) => cell.getAttribute('data-kind')));
  }

  /** Where this tab draws a player. */
  async placeOf({ name }: Tab): Promise<Point> {
    const at = await this.page.locator('.tag[data-at]', { hasText: name }).getAttribute('data-at');
    const [x, z] = at!.split(' ').map(Number);
    return { x, z };
  }

  /** Sets a slider of the link's panel. */
  async slide(id: string, value: number): Promise<void> {
    const slider = this.page.locator(`#${id}`);
    await slider.fill(String(value));
    await slider.blur();
  }

  async offers(label: string): Promise<void> {
    await expect.poll(() => this.text('#prompt'), PATIENCE).toContain(label);
  }

  async press(key: string, label: string): Promise<void> {
    await this.offers(label);
    await this.page.keyboard.press(key);
  }

  /** Walks in bursts along each axis in turn, until it stands within a metre of the goal. */
  async walkTo(goal: Point): Promise<void> {
    for (let at = await this.restingPlace(); distance(at, goal) > 1; at = await this.restingPlace()) {
      await this.walk(goal.x - at.x, 'a', 'd');
      await this.walk(goal.z - at.z, 'ArrowUp', 'ArrowDown');
    }
  }

  private async walk(metres: number, back: string, forth: string): Promise<void> {
    const delay = Math.abs(metres) * HOLD_MS_PER_METRE;
    if (Math.abs(metres) > 0.5) await this.page.keyboard.press(metres < 0 ? back : forth, { delay });
  }

  private async restingPlace(): Promise<Point> {
    for (let before = await this.placeOf(this); ;) {
      await this.page.evaluate(
        () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))),
      );
      const now = await this.placeOf(this);
      if (distance(before, now) < 0.05) return now;
      before = now;
    }
  }
}
