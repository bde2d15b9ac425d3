// What the console's operator can see from where they are on the page.
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ability, object } from '../support/abilities.js';
import { project, serve, stopLater, write } from '../support/cli.js';
import { signInToConsole } from '../support/console.js';
import { photograph } from '../support/host.js';
import { startBrowser, startRedis } from '../support/programs.js';
import { startProxy } from '../support/proxy.js';
import { ADMIN, generateShop, type Shop } from '../support/shop.js';

let shop: Shop, browser: Browser;
beforeAll(async () => {
  [shop, browser] = await Promise.all([generateShop({ orders: 20 }), startBrowser()]);
});
afterAll(() => browser.close());

/** The database is 20 ms away. */
async function open(more: object = {}, files: object = {}, width?: number) {
  const link = Object.assign(await startProxy(shop.port), { delayMs: 10 });
  const database = { url: shop.url.replace(`:${shop.port}/`, `:${link.port}/`) };
  const server = stopLater(await serve(project({ 'config.yaml': shop.config({ database, ...more }), ...files })));
  const opened = await signInToConsole(browser, server.origin, ADMIN, width);
  await opened.text('#facts').toContain('Connected');
  return { ...opened, server, link };
}

const isInSight = (page: Page, selector: string) =>
  page.locator(selector).evaluate((element) => {
    const { top, height } = element.getBoundingClientRect();
    return height > 0 && top >= 0 && top + Math.min(height, 100) <= innerHeight;
  });

test('Redis, state_dir and the database each show their outage from the log, until it is over', async () => {
  const redis = stopLater(await startRedis());
  const toRedis = await startProxy(redis.port);
  const { page, text, server, link } = await open({ redis_url: `redis://127.0.0.1:${toRedis.port}` });
  const state = join(server.folder, '.flavor-mcp');
  const cut = (proxy: typeof link) => (isDown: boolean) => Object.assign(proxy, { isDown }).cut(() => isDown);
  function block(isDown: boolean) {
    if (!isDown) return rmSync(state);
    renameSync(state, `${state}.old`);
    writeFileSync(state, 'a file in its place');
  }
  for (const [setDown, notice] of [
    [cut(toRedis), /Every call fails.*Redis/],
    [block, /Every call fails.*\.flavor-mcp/],
    [cut(link), /database.*out of date/],
  ] as const) {
    await page.locator('#log-state').scrollIntoViewIfNeeded();
    setDown(true);
    await text('#notice').toMatch(notice);
    expect([await isInSight(page, '#notice'), await page.locator('#facts .bad').count()]).toEqual([true, 1]);
    await photograph(page, 'console-outage');
    setDown(false);
    await text('#notice').toBe('');
    expect(await page.locator('#facts .bad').count()).toBe(0);
  }
  await page.close();
});

test('after Enter in the first field of a long form, the answer is in sight', async () => {
  const { page } = await open({}, {}, 375);
  await page.locator('#tool').selectOption('flavor-sales-report');
  await page.locator('#fields input').first().press('Enter');
  await page.waitForSelector('#raw');
  expect(await isInSight(page, '#answer')).toBe(true);
  await page.close();
});

test('an edit that withdraws the chosen tool, or changes it, keeps what was typed', async () => {
  const echo = (more: object = {}) =>
    ability('echo', '(input) => input', { input_schema: object({ word: { type: 'string' } }), ...more });
  const { page, server, text } = await open({}, echo());
  const [word, chosen] = [page.locator('#fields [name=word]'), () => text('#tool option:checked')];
  await page.locator('#tool').selectOption('t-echo');
  await word.fill('kept');
  write(server.folder, echo({ requires: { plugins: ['absent'] } }));
  await chosen().toBe('t-echo (not offered now)');
  write(server.folder, echo({ description: 'It has been edited.' }));
  await text('#description').toBe('It has been edited.');
  await chosen().toBe('t-echo');
  await page.keyboard.press('Enter');
  await expect.poll(() => page.locator('#json').textContent()).toContain('"word": "kept"');
  await page.close();
});

test("the log is found by part of a login, and by a tool's own name", async () => {
  const { page, call, text } = await open();
  await call('flavor-site-info');
  await page.getByLabel('User').fill('DMI');
  await page.getByLabel('Containing').fill('flavor-site-info');
  await text('#log-state').toMatch(/^1 entry/);
  await text('#log').toMatch(/success\s+admin\s+flavor\/site-info/);
  await page.close();
});
