// The console's log and counts, over more than one page, one step of a search, and one file.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { project, serve, type Server } from '../support/cli.js';
import { basic, post, rawCall } from '../support/client.js';
import { signInToConsole } from '../support/console.js';
import { photograph } from '../support/host.js';
import { startBrowser } from '../support/programs.js';
import { ADMIN, DPO, generateShop } from '../support/shop.js';

const CUSTOMER = { id: 900, login: 'a-customer' };
const ago = (minutes: number) => new Date(Date.now() - minutes * 60_000).toISOString();
const lines = (count: number, minutes: number, more: object = {}) =>
  Array.from({ length: count }, (_, index) => {
    const call = { user_id: 1, slug: 'flavor/site-info', request_id: `r${index}`, via: 'http', outcome: 'success' };
    return `${JSON.stringify({ time: ago(minutes), level: 'info', channel: 'core.mcp.execute', ...call, ...more })}\n`;
  }).join('');
const FAILED = { level: 'warn', user_id: 2, slug: 'flavor/order-get', outcome: 'error', code: 'timeout' };

let server: Server, browser: Browser;

beforeAll(async () => {
  const shop = await generateShop({ orders: 5 });
  await shop.sql('INSERT INTO wp_users (ID, user_login) VALUES (?, ?)', [CUSTOMER.id, CUSTOMER.login]);
  const rotated = `.flavor-mcp/audit-${ago(40).replaceAll(/[:.]/g, '-')}.jsonl`;
  const folder = project({
    'config.yaml': shop.config(),
    [rotated]: lines(1, 50, { slug: 'acme/oldest', user_id: CUSTOMER.id, outcome: 'denied' }) + lines(60_000, 40),
    '.flavor-mcp/audit.jsonl':
      lines(1, 31, FAILED) +
      lines(3, 20, FAILED) +
      lines(1, 20, { level: 'warn', channel: 'core.mcp.pii_unmask', user_id: 2, outcome: undefined }) +
      'not JSON\n' +
      lines(3000, 10),
  });
  [server, browser] = await Promise.all([serve(folder), startBrowser()]);
});
afterAll(() => Promise.all([browser.close(), server.stop()]));

const rowsOn = (page: Page) => page.locator('#log li').allInnerTexts();

/** The rows once the whole log has been searched. */
async function found(page: Page, filter: Record<string, string>) {
  await page.locator('#filters').evaluate((form: HTMLFormElement, values) => {
    for (const field of form.querySelectorAll('input, select') as any) field.value = values[field.name] ?? '';
    form.dispatchEvent(new Event('input'));
  }, filter);
  await page.getByText(/No matches|no older ones/).waitFor();
  return (await rowsOn(page)).map((row) => row.replaceAll(/\s+/g, ' ').slice(20));
}

test('the counts are those of the last 30 minutes, however many calls came after', async () => {
  const { page, text } = await signInToConsole(browser, server.origin, ADMIN);
  const counts = (successes: number) =>
    new RegExp(
      `^${successes}\\s*success\\s+0\\s*invalid_input\\s+0\\s*rate_limited\\s+0\\s*denied\\s+3\\s*error\\s+1\\s*unmasked$`,
    );
  await text('#legend').toMatch(counts(3000));
  await rawCall(server.url, ADMIN, 'flavor-site-info');
  await text('#legend').toMatch(counts(3001));
  await page.close();
});

test('the filters and the search reach the whole log, by login and by the words shown', async () => {
  const { page } = await signInToConsole(browser, server.origin, DPO);
  const failures = Array(4).fill(expect.stringMatching(/^error dpo flavor\/order-get .*code=timeout/));
  const [unmasking, oldest] = [/^UNMASKED dpo /, /^denied a-customer acme\/oldest/].map((row) =>
    expect.stringMatching(row),
  );
  expect(await found(page, { outcome: 'failed' })).toEqual([...failures, oldest]);
  expect(await page.locator('#log li.failed').count()).toBe(5);
  expect(await found(page, { user: 'DPO' })).toEqual([unmasking, ...failures]);
  await photograph(page, 'console-log');
  expect(await found(page, { user: '2', outcome: 'error' })).toEqual(failures);
  expect(await found(page, { slug: 'flavor/order-get' })).toEqual([expect.stringMatching(/^loaded /), ...failures]);
  expect(await found(page, { text: 'unmasked dpo' })).toEqual([unmasking]);
  expect(await found(page, { text: 'a-customer' })).toEqual([oldest]);
  expect(await found(page, { text: 'nothing like it' })).toEqual([]);
  expect(await page.locator('#log-state').innerText()).toBe('No matches in the whole log.');
  await page.close();
});

test("a masked operator can neither see nor search for a customer's login", async () => {
  const { page } = await signInToConsole(browser, server.origin, ADMIN);
  expect(await found(page, { outcome: 'denied' })).toEqual([expect.stringMatching(/^denied user 900 /)]);
  expect(await found(page, { user: CUSTOMER.login })).toEqual([]);
  await page.close();
});

test('older entries follow with no gap, and new ones wait while the rows are being read', async () => {
  const { page, text } = await signInToConsole(browser, server.origin, ADMIN);
  await page.getByLabel('Containing').fill('request_id=r');
  await text('#log-state').toBe('The newest 100 entries.');
  await page.getByRole('button', { name: 'Show older' }).click();
  await text('#log-state').toBe('The newest 200 entries.');
  const before = await rowsOn(page);
  expect(before.map((row) => Number(/request_id=r(\d+)/.exec(row)![1]))).toEqual(
    before.map((_, index) => 2999 - index),
  );

  await page.locator('#log').evaluate((list) => list.scrollTo(0, 300));
  const top = async () => (await page.locator('#log li').nth(20).boundingBox())!.y;
  const place = await top();
  appendFileSync(join(server.folder, '.flavor-mcp/audit.jsonl'), lines(2, 0, { slug: 'acme/newest' }));
  await text('#newer').toBe('Show 2 new');
  expect([await rowsOn(page), await top()]).toEqual([before, place]);
  await page.locator('#newer').click();
  await text('#log li >> nth=1').toContain('acme/newest');
  await page.close();
});

test('POST /console/api/log still gives raw entries and a cursor, and no route of the log is open', async () => {
  const ask = (route: string, body: object) => post(`${server.origin}/console/api/${route}`, ADMIN, body);
  const { entries, cursor }: any = await (await ask('log', {})).json();
  expect(entries).toContainEqual(expect.objectContaining({ channel: 'core.mcp.execute', request_id: 'r2999' }));
  await rawCall(server.url, ADMIN, 'flavor-coupons-query');
  expect(await (await ask('log', cursor)).json()).toMatchObject({ entries: [{ slug: 'flavor/coupons-query' }] });

  expect((await ask('search', { user: 2 })).status).toBe(400);
  const headers = { Authorization: basic({ ...ADMIN, password: 'wrong' }) };
  const refused = [
    await fetch(`${server.origin}/console/api/counts`, { headers }),
    await post(`${server.origin}/console/api/search`, undefined, {}),
  ];
  expect(refused.map(({ status }) => status)).toEqual([401, 401]);
});
